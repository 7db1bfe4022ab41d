package detect_test

import (
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/detect"
)

func TestListedNamesNeedNoContext(t *testing.T) {
	for text, want := range map[string]string{
		"okafor refund":                          "okafor",
		"SMITH":                                  "SMITH",
		"what did margaret brown order":          "margaret brown",
		"What did Brown want?":                   "Brown",
		"margaret thatcher biography":            "",
		"brown shoes for French people in Paris": "",
		"kafka and jenkins on kubernetes":        "",
		"un petit écran, der Mann":               "",
	} {
		found, err := detect.ListedNames().Detect(t.Context(), text)
		var got []string
		for _, f := range found {
			got = append(got, text[f.Start:f.End])
		}
		if strings.Join(got, " ") != want || err != nil {
			t.Errorf("%s: found %q, %v", text, got, err)
		}
	}
}
