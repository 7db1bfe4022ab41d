package e2e

import (
	"net/http"
	"path/filepath"
	"testing"
)

func TestRealPresidio(t *testing.T) {
	analyzer := launch(t, command(t, nil, need(t, "SLUICETEST_PYTHON"), filepath.Join("testdata", "analyzer.py"), need(t, "SLUICETEST_SPACY_MODEL")))
	url := analyzer.await(t, `analyzing on (\S+)`)[1]
	// Without the rules, whatever is hidden was found by Presidio.
	with := func(language string) *sluice {
		return start(t, setup{set: settings{
			"privacy.detectors.presidio.url": url, "privacy.detectors.presidio.language": language,
			"privacy.checkpoints.user_message": []string{"presidio"},
		}})
	}
	const text = "😀 Größe 42: ask Margaret Johnson in Paris tomorrow, at " + email

	s := with("en")
	s.expect(t, "gpt-4.1", text, http.StatusOK)
	holds(t, "the cloud", s.Recording(), "Größe 42: ask [REDACTED:PERSON:", "] in Paris tomorrow, at [REDACTED:EMAIL:")
	lacks(t, "the cloud", s.Recording(), "Margaret", "Johnson", email)
	holds(t, "doctor", string(output(t, command(t, []string{"SLUICE_LOCAL__MODEL="}, binary, "doctor", "--config", s.config))), "ok    detector presidio")

	s = with("de")
	s.expect(t, "gpt-4.1", text, http.StatusServiceUnavailable, "a language that it has not loaded")
	s.cloudHeardNothing(t)
}
