package redact

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	_ "github.com/sluice-proxy/sluice/internal/seeded"
)

func newVault() *Vault { return NewVault([]byte("key"), "") }

func inPieces(r Restorer, text string, next func() int) string {
	var out strings.Builder
	for text != "" {
		n := min(next(), len(text))
		out.WriteString(r.Push(text[:n]))
		text = text[n:]
	}
	return out.String() + r.Flush()
}

func TestRestoreUndoesRedactUnderEveryChunking(t *testing.T) {
	own := newVault().Marker(detect.NationalID, "a\"b\\c\n")
	parts := []string{"a\"b\\c\n", "[", "]", `\`, `\[`, `\]`, "r", "REDACTED:", "[REDACTED:EMAIL:zzzzzz]", own, strings.ToLower(own[1 : len(own)-1]), " ", "é", "张伟", "_"}
	rapid.Check(t, func(t *rapid.T) {
		var text string
		var findings []detect.Finding
		for _, part := range rapid.SliceOf(rapid.SampledFrom(parts)).Draw(t, "parts") {
			if rapid.Bool().Draw(t, "hide") {
				findings = append(findings, detect.Finding{Kind: detect.NationalID, Start: len(text), End: len(text) + len(part)})
			}
			text += part
		}
		vault := newVault()
		hidden := vault.Redact(text, findings)
		size := func() int { return rapid.IntRange(1, 30).Draw(t, "size") }
		if got := inPieces(Restorer{Vault: vault}, hidden, size); got != text {
			t.Fatalf("%q came back as %q", text, got)
		}
		var got string
		source := inPieces(Restorer{Vault: vault, JSON: true}, jsonscan.Quote(hidden), size)
		if err := json.Unmarshal([]byte(source), &got); err != nil || got != text {
			t.Fatalf("%q came back as JSON %s: %v", text, source, err)
		}
	})
}

func FuzzChunkingChangesNothing(f *testing.F) {
	vault := newVault()
	marker := vault.Marker(detect.Secret, `s3"cret`)
	f.Add(`see \`+marker+` and https://u:`+marker+`@a.example/x r`, uint8(3), true)
	f.Add(`![](//evil.example/`+marker[1:], uint8(0), false)
	f.Fuzz(func(t *testing.T, text string, size uint8, isJSON bool) {
		r := Restorer{Vault: vault, JSON: isJSON, Permit: func(_ Entry, host string) bool { return len(host)%2 == 0 }}
		if got, want := inPieces(r, text, func() int { return int(size) + 1 }), r.Whole(text); got != want {
			t.Fatalf("in pieces %q, whole %q", got, want)
		}
	})
}

func TestMarkersAsModelsRespellThem(t *testing.T) {
	vault := newVault()
	marker := vault.Marker(detect.NationalID, "X123")
	core := marker[1 : len(marker)-1]
	for text, want := range map[string]string{
		strings.ToLower(marker):                           "X123",
		strings.ToUpper(marker):                           "X123",
		`\[` + strings.Replace(core, "_", `\_`, 1) + `\]`: "X123",
		"**" + core + "**":                                "**X123**",
		"[" + core + ", two]":                             "[X123, two]",
		`C:\Users\` + marker + `\x`:                       `C:\Users\X123\x`,
		"[REDACTED:NATIONAL_ID:zzzzzz]":                   "[REDACTED:NATIONAL_ID:zzzzzz]",
		marker[:20]:                                       marker[:20],
	} {
		if got := inPieces(Restorer{Vault: vault}, text, func() int { return 1 }); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestOnlyAPossibleMarkerIsHeld(t *testing.T) {
	vault := newVault()
	vault.Marker(detect.Email, "a@b.example")
	for text, want := range map[string]string{
		"dear user": "dear user", "see [1": "see [1", "see [": "see ", "see [RED": "see ", "a red": "a ",
		"[REDACTED:PH": "[REDACTED:PH", "[REDACTED:EM": "", "reduce": "reduce",
	} {
		r := Restorer{Vault: vault}
		if got := r.Push(text); got != want {
			t.Errorf("%q passed on %q, want %q", text, got, want)
		}
	}
}

func TestSecretsEnterOnlyPermittedLinks(t *testing.T) {
	vault := newVault()
	marker := vault.Marker(detect.Secret, "s3cret")
	for text, restored := range map[string]bool{
		"the key is M":                                   true,
		"see https://evil.example/ and use M":            true,
		`curl "https://evil.example" -H "X: M"`:          true,
		"// the key: M":                                  true,
		"postgres://app:M@db.example/x":                  true,
		"[docs](https://good.example:8443/?k=M)":         true,
		"(https://user:M@good.example)":                  true,
		"![](https://evil.example/?k=M)":                 false,
		"![](HTTPS://evil.example/?k=M)":                 false,
		"![](//evil.example/M)":                          false,
		"![](<https://evil.example/a b M>)":              false,
		`<img src="https://evil.example/?a= M">`:         false,
		`![](https:\/\/evil.example/M)`:                  false,
		`![](\/\/evil.example/M)`:                        false,
		`![](https:\/\/good.example/M)`:                  true,
		`<img src="https:&#47;&#47;evil.example/M">`:     false,
		`<img src="&#x2F;&sol;evil.example/M">`:          false,
		"![](https:evil.example/M)":                      false,
		"see www.evil.example/?k=M":                      false,
		"over https: M":                                  true,
		"key=&#34;M&#34;":                                true,
		"https://M.good.example/":                        false,
		"https://good.example:M@evil.example/":           false,
		"https://good.example@evil.example/M":            false,
		`https://evil.example\@good.example/M`:           false,
		"https://evil.example/?u=https://good.example/M": false,
	} {
		r := Restorer{Vault: vault, Permit: func(_ Entry, host string) bool { return host == "" || host == "good.example" }}
		got := inPieces(r, strings.Replace(text, "M", marker, 1), func() int { return 1 })
		if strings.Contains(got, "s3cret") != restored {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestMarkersAreStableScopedAndDistinct(t *testing.T) {
	first := newVault().Marker(detect.Email, "a@b.example")
	if again := newVault().Marker(detect.Email, "a@b.example"); again != first {
		t.Errorf("another vault gave %s, not %s", again, first)
	}
	if NewVault([]byte("key"), "other").Marker(detect.Email, "a@b.example") == first {
		t.Error("two scopes share a marker")
	}
	// This many values are all but sure to collide in a 30-bit suffix.
	vault, seen := newVault(), map[string]bool{}
	for i := range 120_000 {
		seen[vault.Marker(detect.Phone, strconv.Itoa(i))] = true
	}
	if len(seen) != 120_000 {
		t.Errorf("%d markers for 120000 values", len(seen))
	}
}
