package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/presets"
)

func load(t *testing.T, content string, env ...string) *Config {
	t.Helper()
	c, err := Load(Sources{File: "sluice.yaml", Content: []byte(content), Env: env})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestLaterLayersWin(t *testing.T) {
	c, err := Load(Sources{
		Presets: []string{"openai", "coding"}, File: "dir/sluice.yaml",
		Content: []byte("listen: :1\nlocal: {model: ollama/a}\nrouting: {tiers: {simple: openai/gpt-4.1}}\naudit: {path: log}\nproviders: {openai: {api_key_env: OTHER}}"),
		Env: []string{
			"SLUICE_LISTEN=:2", "SLUICE_LOCAL__MODEL=ollama/b", "SLUICE_PRIVACY__KINDS__IP=s1", "SLUICE_AUTH__KEYS=a, b", "SLUICE_ADMIN__LISTEN=", "OTHER=k\n",
			"SLUICE_PORT=tcp://10.0.0.1:8402", "SLUICE_SERVICE_HOST=10.0.0.1", "SLUICE_ADMIN_PORT=tcp://10.0.0.1:8403",
		},
		Flags: map[string]string{"listen": ":3"},
	})
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprintln(c.Listen, c.Local.Model, c.Routing.Tiers["SIMPLE"], len(c.Routing.Tiers), c.Privacy.Kinds["IP"], c.Privacy.Kinds["PASSWORD"],
		len(c.Auth.Keys), c.Admin.Listen == "", c.Providers["openai"].APIKey, filepath.ToSlash(c.Audit.Path))
	if want := ":3 ollama/b [openai/gpt-4.1] 5 S1 S2 2 true k dir/log\n"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := "routing:\n  rewrite: always\nprivacy:\n  allow: [a]\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00"
	for _, content := range []string{
		"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), utf16, "---\n" + clean + "\n\nauth:\n",
		"# caf\xe9\n" + clean, "%YAML 1.2\n---\n" + clean + "...\n", "routing: {<<: &r {rewrite: !!str always}}\nprivacy: {allow: [a]}\n---\n",
		"Routing:\n  Rewrite: ALWAYS\nPRIVACY:\n  allow: a\n", "routing: {rewrite: always}\nprivacy:\n  allow:\n    - a\n    -\n",
	} {
		if !reflect.DeepEqual(load(t, content), load(t, clean)) {
			t.Errorf("%q reads differently", content)
		}
	}
}

func TestErrorsNameTheKeyAndTheFix(t *testing.T) {
	for content, want := range map[string]string{
		"privacy: {histroy: local}":             `unknown key "privacy.histroy"; did you mean "privacy.history"?`,
		"privacy: {kinds: {EMIAL: S1}}":         `did you mean "privacy.kinds.EMAIL"?`,
		"routing: {tiers: {SIMPEL: openai/x}}":  `did you mean "routing.tiers.SIMPLE"?`,
		"local.model: ollama/x":                 `did you mean "model" under "local"`,
		"routing: {rewrite: up}":                "routing.rewrite is \"up\"; write one of: down, always, auto",
		"limits: {idle_timeout: 30}":            "such as 30s",
		"limits: {max_body_bytes: 32MB}":        "limits.max_body_bytes",
		"local: {model: openai/gpt-4o}":         "not local",
		"local: {model: 'ollama/x:120b-Cloud'}": "in its cloud",
		"local: {model: qwen3}":                 "write provider/model",
		"providers: {x: {api_key: k}}":          "providers.x.base_url",
		"auth: {keys: ['']}":                    "auth.keys[0] has no key",
		"local: {queue: 1.5}":                   "write a whole number",
		"local: {queue: -1}":                    "not negative",
		"routing: {bias: .nan}":                 "write a plain number",
		"listen: ':99999'":                      "write host:port",
		"admin: {listen: 'localhost:'}":         "write host:port",
		"privacy: {allow: [M\xfcller]}":         "privacy.allow[0] is not UTF-8",
		"privacy:\n  allow: [“a b”]":            "line 2: YAML does not take curly quotes",
		"log: {}\n---\nlog: {}":                 "more than one YAML document",
		"listen: a\nlisten: b":                  "not valid YAML",
		"```yaml\nlisten: a\n```":               "remove the ``` lines",
		"listen:\u00a0a\nlog: {}":               "non-breaking spaces",
		"log:\n\tlevel: info":                   "indent with spaces",
		"routers: [{name: x, when: 'true'}]":    "routers[0] needs",
	} {
		if _, err := Load(Sources{File: "f", Content: []byte(content)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", content, err, want)
		}
	}
	if _, err := Load(Sources{Env: []string{"SLUICE_LOCAL_MODEL=x"}}); err == nil || !strings.Contains(err.Error(), "SLUICE_LOCAL__MODEL") {
		t.Errorf("one underscore gave %v", err)
	}
}

func TestEveryPresetLoads(t *testing.T) {
	for _, p := range presets.List() {
		c, err := Load(Sources{Presets: []string{p.Name, "strict", "coding"}})
		if err != nil {
			t.Fatalf("%s: %v", p.Name, err)
		}
		for name, provider := range c.Providers {
			if strings.HasPrefix(p.Description, "Fully local") && !provider.Local || p.Name == "openrouter" && name == "openai" {
				t.Errorf("%s leaves %s configured", p.Name, name)
			}
		}
	}
}

func TestPrintedConfigHidesSecrets(t *testing.T) {
	shown, err := load(t, `
providers: {x: {base_url: "https://me:hush@x.example/v1?key=hush", headers: {X-Token: hush}}}
auth: {keys: [hush]}
redact: {key: hush}
admin: {token: hush}`, "OPENAI_API_KEY=hush").YAML()
	if err != nil || strings.Contains(string(shown), "hush") {
		t.Fatalf("%v\n%s", err, shown)
	}
	if _, err := Load(Sources{File: "f", Content: shown}); err == nil || !strings.Contains(err.Error(), "is (hidden)") {
		t.Errorf("a hidden secret was taken for a real one: %v", err)
	}
}

func TestPrintedConfigLoadsAgain(t *testing.T) {
	c := load(t, "routing: {bias: -0.5}\nprivacy: {allow: [007, '*.a', '!b', 'null']}")
	shown, _ := c.YAML()
	if again, _ := load(t, string(shown)).YAML(); string(again) != string(shown) {
		t.Errorf("read back as:\n%s", again)
	}
}

func TestValuesStayAsTyped(t *testing.T) {
	c := load(t, `
providers: {openai: {api_key: 0x1F, headers: {X-Version: 1.10, X-Token: "t\n"}}}
admin: {token: 12345678901234567890123456}
local: {queue: 010, max_context: 8_192}
privacy: {allow: &words [007, True], rules: {keywords: {S2: *words}}}`,
		"SLUICE_AUTH__KEYS=[0123]", "SLUICE_LISTEN=:1\r", `SLUICE_PRIVACY__RULES__PATTERNS__S2=['\d{4,6}']`, `SLUICE_PRIVACY__RULES__PATTERNS__S3=[A-Z]{2}\d, b`)
	p, rules := c.Providers["openai"], c.Privacy.Rules
	got := fmt.Sprintln(p.APIKey, p.Headers, c.Admin.Token, c.Local.Queue, c.Local.MaxContext, rules.Keywords, c.Auth.Keys[0].Key, c.Listen, rules.Patterns)
	if want := `0x1F map[X-Token:t X-Version:1.10] 12345678901234567890123456 10 8192 map[S2:[007 True]] 0123 :1 map[S2:[\d{4,6}] S3:[[A-Z]{2}\d b]]` + "\n"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if _, err := Load(Sources{Env: []string{`SLUICE_PRIVACY__RULES__PATTERNS__S2=EMP-\d{4,6}`}}); err == nil || !strings.Contains(err.Error(), "comma inside brackets") {
		t.Errorf("a pattern with a comma gave %v", err)
	}
}

func TestMistypedSecretsAreRefusedAndNotQuoted(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{"empty": "\n", "two": "# ours\nhush\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for content, want := range map[string]string{
		"admin:\n  token: !hush":                            "begins with ! in quotes",
		"admin:\n  token: !secret hush":                     "no YAML tags",
		"admin:\n  token: *hush":                            "begins with * in quotes",
		"admin:\n  token: ${hush}":                          "admin.token names a variable",
		"admin: {token=hush}":                               `a colon and a space after "admin.token"`,
		"auth: {keys: [$HUSH]}":                             "auth.keys[0].key names a variable",
		"providers: {openai: {headers: {A: Bearer $HUSH}}}": "names a variable",
		"providers: {openai: {api_key_env: sk-hush}}":       "api_key_env must be a variable's name",
		"providers: {openai: {api_key_env: $HUSH}}":         "with no $",
		"providers: {openai: {api_key_file: empty}}":        "is empty",
		"providers: {openai: {api_key_file: two}}":          "api_key_file gives more than one line",
	} {
		_, err := Load(Sources{File: filepath.Join(dir, "f"), Content: []byte(content)})
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(strings.ToLower(got), "hush") {
			t.Errorf("%q gave %s, want %s", content, got, want)
		}
	}
}

func TestAnOpenListenerNeedsClientKeys(t *testing.T) {
	for content, refused := range map[string]bool{"": true, "auth: {keys: [k]}": false, "auth: {allow_open: true}": false} {
		c := load(t, content, "OPENAI_API_KEY=k")
		if (c.CheckExposure(":8402") != nil) != refused || c.CheckExposure("[::1]:8402") != nil {
			t.Errorf("%q: refused should be %v", content, refused)
		}
	}
}

func TestTheMarkerKeyIsMadeOnce(t *testing.T) {
	for _, name := range []string{"XDG_CONFIG_HOME", "HOME", "AppData"} {
		t.Setenv(name, t.TempDir())
	}
	first, err := StoredMarkerKey()
	again, _ := StoredMarkerKey()
	dir, _ := os.UserConfigDir()
	files, _ := os.ReadDir(filepath.Join(dir, "sluice"))
	if err != nil || len(first) < 32 || again != first || len(files) != 1 {
		t.Errorf("%v: keys of %d and %d bytes in %d files", err, len(first), len(again), len(files))
	}
}
