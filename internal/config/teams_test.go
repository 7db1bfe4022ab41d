package config

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func loadText(content string, env ...string) (*Config, error) {
	return Load(Sources{File: filepath.Join("etc", "sluice.yaml"), Content: []byte(content), Env: env})
}

func TestATeamIsOneMoreLayer(t *testing.T) {
	c, err := loadText(`
store: {url: " SQLite://data/sluice.db"}
privacy: {allow: [top], custom: {badge: {keywords: [b]}}}
redact: {key: secret}
routers: [{when: "true", block: true}]
teams:
  HR:
    privacy: {kinds: {badge: s3}, detectors: {p: {url: "http://d.example?key=hunter2"}}}
    redact: {hint: off}
    routing: {bias: -1, tiers: {simple: OpenAI/m}}
    routers: []
  plain:`, "SLUICE_PRIVACY__HISTORY=placeholder", "SLUICE_TEAMS__HR__GOVERNOR__TRIM=yes")
	if err != nil {
		t.Fatal(err)
	}
	show := func(c *Config) string {
		return fmt.Sprintln(c.Privacy.Allow, c.Privacy.Kinds["BADGE"], c.Privacy.Kinds["EMAIL"], c.Privacy.History, c.Redact.Key, c.Redact.Hint, c.Routing.Bias, c.Routing.Tiers, len(c.Routers), c.Governor.Trim)
	}
	const top = "[top]  S2 placeholder secret true 0 map[] 1 false\n"
	for _, pair := range [][2]string{
		{show(c), top}, {show(c.ForTeam("plain")), top}, {show(c.ForTeam("hr")), "[top] S3 S2 placeholder secret false -1 map[SIMPLE:[openai/m]] 0 true\n"},
		{filepath.ToSlash(string(c.Store.URL)), "sqlite:etc/data/sluice.db"},
	} {
		if pair[0] != pair[1] {
			t.Errorf("got %q, want %q", pair[0], pair[1])
		}
	}
	if printed, _ := c.YAML(); strings.Contains(string(printed), "hunter2") || strings.Contains(string(printed), "key: secret") {
		t.Errorf("a team's secret is printed:\n%s", printed)
	}
}

func TestMistakesInTeamsAndSignInAreNamed(t *testing.T) {
	for content, want := range map[string]string{
		"teams: {hr: {privcy: {}}}":                              `did you mean "teams.hr.privacy"`,
		"teams: {hr: {privacy: {kinds: {EMIAL: S3}}}}":           `teams.hr: unknown key "privacy.kinds.EMIAL"`,
		"teams: {hr: {routing: {tiers: {SIMPLE: x/y}}}}":         "teams.hr: routing.tiers.SIMPLE",
		"teams: {hr: {}, HR: {}}":                                "set twice",
		"teams: {'a b': {}}":                                     "a team's name",
		"{teams: {hr: {}}, auth: {keys: [{key: k, team: h}]}}":   `no team "h"; the teams are: hr`,
		"{teams: {a: {}}, auth: {keys: [{key: k, team: a}, k]}}": "the same key, in different teams",
		"auth: {keys: [{key_hash: abc}]}":                        "64 hex digits",
		"auth: {keys: [{key_hash: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855}]}": "an empty key",
		"auth: {keys: [{key: k, expires: 30.06.2027}]}":                                                "write a day",
		"auth: {keys: [{key_file: missing}]}":                                                          "auth.keys[0].key_file",
		"auth: {oidc: {issuer: 'https://id.example'}}":                                                 "audience is not set",
		"auth: {oidc: {issuer: 'http://id.example', audience: a}}":                                     "must be an https URL",
		"auth: {oidc: {audience: a}}":                                                                  "auth.oidc.issuer",
		"store: {url: 'mysql://u:hunter2@db/x'}":                                                       "store.url must be",
		"store: {url: 'sqlite:'}":                                                                      "store.url must be",
	} {
		if _, err := loadText(content); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", content, err, want)
		}
	}
}

func TestAFileCutShortWeakensItsTeams(t *testing.T) {
	old, _ := loadText("privacy: {unscannable: block}\nteams: {hr: {models: [m], daily_budget: 1, privacy: {kinds: {EMAIL: S3}}}}")
	cut, _ := loadText("teams: {hr: }")
	if got, want := fmt.Sprint(cut.WeakerThan(old)), "[privacy.unscannable teams.hr.daily_budget teams.hr.models teams.hr.privacy.kinds.EMAIL]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
