package config_test

import (
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/internal/config"
)

func TestWarnings(t *testing.T) {
	keywords := func(value string) string { return "privacy:\n  rules:\n    keywords:\n      S3: " + value }
	inTeam := func(value string) string {
		return keywords("[Falcon]") + "\nteams: {hr: {privacy: {rules: {keywords: {S3: " + value + "}}}}}"
	}
	for yaml, want := range map[string]string{
		inTeam("[Merlin]"):                                              "teams.hr: privacy.rules.keywords.S3 replaces the top level's list",
		inTeam("[Merlin, Falcon]"):                                      "",
		inTeam("[]"):                                                    "",
		keywords("Project Falcon, Bluebird"):                            "privacy.rules.keywords.S3: keyword 1 holds a comma",
		keywords("[Merlin, 猎鹰，蓝鸟]"):                                     "keyword 2 holds a comma",
		keywords("猎鹰、蓝鸟"):                                               "holds a comma",
		keywords("صقر، نسر"):                                            "holds a comma",
		keywords("[Project Falcon, Bluebird]"):                          "",
		keywords(`["Acme, Inc.", "10,000 shares"]`):                     "",
		"teams: {hr: {privacy: {custom: {X: {keywords: 'Falcon,B'}}}}}": "teams.hr: privacy.custom.X.keywords",
		"privacy: {mode: observe}\nteams: {hr: {rate_limit: 1}}":        "nothing is protected",
		"privacy: {allow: ['*']}":                                       "privacy.allow: entry 1",
	} {
		c, err := config.Load(config.Sources{Content: []byte(yaml)})
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(c.Warnings(), "\n"); !strings.Contains(got, want) || (got == "") != (want == "") || strings.ContainsAny(got, "\n猎") || strings.Contains(got, "Falcon") {
			t.Errorf("%s: got %q, want %q", yaml, got, want)
		}
	}
}
