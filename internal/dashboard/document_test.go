package dashboard

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/sluice-proxy/sluice/internal/seeded"
)

func TestSetChangesOnlyTheKeysLines(t *testing.T) {
	const text = "privacy:\n  history: local # new\n"
	for name, c := range map[string]struct{ before, block, after string }{
		"alone":             {"\n", "privacy: {}", ""},
		"between":           {"a: 1\n\n# about privacy\n", "privacy:\n  x: 1 # y\n\n  # z\n", "\n# about b\n  # more\nb: 2\n"},
		"comment at margin": {"", "privacy:\n  x: 1\n# y\n  z: 2\n", "b: 2"},
		"list at margin":    {"", "privacy:\n- a\n- b\n", "b: 2\n"},
		"flow":              {"", "privacy: {\n  x: 1\n}\n", "b: 2\n"},
		"capitals, quotes":  {"", "\"Privacy\" :\n  x: 1\n", ""},
		"nested namesake":   {"a:\n  privacy: 1\nb: |\n  privacy: 2\n", "privacy:\n  x: 1\n", ""},
		"BOM":               {bom, "privacy: {}\n", "b: 2\n"},
		"markers":           {"---\n", "privacy: {}\n", "...\n"},
		"Latin-1 comment":   {"# caf\xe9\n", "privacy: {}\n", ""},
		"aliases elsewhere": {"a: &k 1\n", "privacy:\n", "b: *k\n"},
		"only comments":     {"# nothing yet\n", "privacy:\n", ""},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			spell := func(text string) document { return document(strings.ReplaceAll(text, "\n", newline)) }
			d := spell(c.before + c.block + c.after)
			if got, err := d.get("privacy"); got != c.block || err != nil {
				t.Errorf("%s: get gives %q, %v", name, got, err)
			}
			if got, err := d.set("privacy", text); got != spell(c.before+text+c.after) || err != nil {
				t.Errorf("%s: set gives %q, %v", name, got, err)
			}
		}
	}
}

func TestSetAddsAndRemovesAKey(t *testing.T) {
	for _, c := range [][3]document{
		{"", "routers: []", "routers: []\n"},
		{"# hello\n", "routers: []", "# hello\n\nrouters: []\n"},
		{"a: 1", "routers: []", "a: 1\nrouters: []\n"},
		{"a: 1\nrouters: []\nb: 2\n", " \n", "a: 1\nb: 2\n"},
	} {
		if got, err := c[0].set("routers", string(c[1])); got != c[2] || err != nil {
			t.Errorf("%q gives %q, %v", c[0], got, err)
		}
	}
}

func TestTangledFilesAreNotEdited(t *testing.T) {
	for _, d := range []document{
		`{"privacy": {}, "redact": {"key": "hush"}}`,
		"{\nprivacy: {}, redact: {key: hush}\n}",
		"{redact: {key: hush}}",
		"  privacy: {}\n  redact: {key: hush}\n",
		"redact: {key: &k hush}\nprivacy: {allow: [*k]}\n",
		"privacy: {allow: [&k word]}\nredact: {key: *k}\n",
		"redact: {key: hush\n",
		"\xff\xfea\x00:\x00 \x001\x00",
	} {
		shown, _ := d.get("privacy")
		if got, err := d.set("privacy", "privacy: {}"); err == nil || strings.Contains(shown+err.Error(), "hush") {
			t.Errorf("%q shows %q and gives %q, %v", d, shown, got, err)
		}
	}
}

func TestNoEditReachesAnotherKey(t *testing.T) {
	const head, tail = "redact: {key: &k hush}\n", "admin:\n  token: *k\n"
	pieces := []string{"privacy:", "privacy: |", "\n", "\n", "\r", "  ", "- ", "a: b", "audit: {path: x}", "*k", "&k x", "<<: ", "---", "...", "#", `"`, "{", "}", ","}
	rapid.Check(t, func(t *rapid.T) {
		text := "privacy:" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "pieces"), "")
		next, err := document(head+"privacy: {}\n"+tail).set("privacy", text)
		if err != nil {
			return
		}
		values, _ := parse(string(next))
		admin, _ := values["admin"].(map[string]any)
		if len(values) != 3 || admin["token"] != "hush" || strings.Contains(fmt.Sprint(values["privacy"]), "hush") {
			t.Fatalf("%q gives %q", text, next)
		}
	})
}

func TestWithPrompt(t *testing.T) {
	for d, want := range map[document]document{
		"a: 1\n":                            "a: 1\n\nprompts:\n  judge: \"j.md\"\n",
		"prompts: # {ours}\n":               "prompts: # {ours}\n  judge: \"j.md\"\n",
		"prompts:\n    guard: g.md # why\n": "prompts:\n    judge: \"j.md\"\n    guard: g.md # why\n",
		"prompts:\n  judge: '' # none\n":    "prompts:\n  judge: \"j.md\" # none\n",
		"prompts:\n  judge: # none\n":       "prompts:\n  judge: \"j.md\" # none\n",
		"prompts: {guard: g.md}\n":          "prompts: {judge: \"j.md\", guard: g.md}\n",
		"prompts: {guard: g, judge: ~}\n":   "prompts: {guard: g, judge: \"j.md\"}\n",
	} {
		if got, err := d.withPrompt("judge", "j.md"); got != want || err != nil {
			t.Errorf("%q gives %q, %v", d, got, err)
		}
	}
}

func TestWhatWasSavedIsShownAgain(t *testing.T) {
	lines := []string{"privacy:\n", "  history: local\n", "#  allow: [a]\n", "# privacy:\n", "  # note\n", "\n"}
	rapid.Check(t, func(t *rapid.T) {
		newline := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline")
		d := document(strings.ReplaceAll("a: 1\nprivacy: {}\n# api_key: hush\nb: 2\n", "\n", newline))
		for range 3 {
			text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(lines), 1, 5).Draw(t, "lines"), "")
			next, err := d.set("privacy", text)
			if err != nil {
				continue
			}
			if shown, err := next.get("privacy"); err != nil || !sameText(shown, text) || strings.Count(string(next), "begins") > 1 {
				t.Fatalf("%q gives %q, and shows %q, %v", text, next, shown, err)
			}
			d = next
		}
	})
}

func TestFencesAroundAnotherKeyAreIgnored(t *testing.T) {
	opening, closing := fences("privacy")
	if shown, err := document(opening + "privacy: {}\nredact: {key: hush}\n" + closing).get("privacy"); shown != "privacy: {}\n" || err != nil {
		t.Errorf("got %q, %v", shown, err)
	}
}

func TestWithListItem(t *testing.T) {
	for d, want := range map[document]document{
		"a: 1\n":                                   "a: 1\n\nprivacy:\n  allow: [\"new\", \"old\"]\n",
		"privacy: # ours\n":                        "privacy: {allow: [\"new\", \"old\"]} # ours\n",
		"privacy: {}\n":                            "privacy: {allow: [\"new\", \"old\"]}\n",
		"privacy: {history: local}\n":              "privacy: {allow: [\"new\", \"old\"], history: local}\n",
		"privacy:\n    history: local # why\n":     "privacy:\n    allow: [\"new\", \"old\"]\n    history: local # why\n",
		"privacy:\n  allow:\n  history: local\n":   "privacy:\n  allow: [\"new\", \"old\"]\n  history: local\n",
		"privacy:\n  Allow: []\n":                  "privacy:\n  Allow: [\"new\"]\n",
		"privacy: {x: 'é日本', allow: [a]} # b\n":    "privacy: {x: 'é日本', allow: [\"new\", a]} # b\n",
		"privacy:\r\n  allow:\r\n  - a # mine\r\n": "privacy:\r\n  allow:\r\n  - \"new\"\r\n  - a # mine\r\n",
	} {
		if got, err := d.withListItem([]string{"privacy", "allow"}, "new", []string{"old"}); got != want || err != nil {
			t.Errorf("%q gives %q, %v", d, got, err)
		}
	}
}
