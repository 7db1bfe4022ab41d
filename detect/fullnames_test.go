package detect_test

import (
	"testing"

	"github.com/sluice-proxy/sluice/detect"
)

func TestFullNamesGoByTheNameAlone(t *testing.T) {
	for text, want := range map[string]string{
		"What happened with Stephen Oshodi?":    "Stephen Oshodi",
		"Was ist mit Albrecht Zimmer passiert?": "Albrecht Zimmer",
		"Did Mr. or Ms. Holland call?":          "Holland",
		"Who was Margaret Thatcher?":            "",
		"You are Claude Opus, in San Francisco": "",
		"Will Python Replace Java In March?":    "",
		"Thanks, Anna. Orders ship on Monday":   "",
	} {
		found, err := detect.FullNames().Detect(t.Context(), text)
		got := ""
		for _, f := range found {
			got += text[f.Start:f.End]
		}
		if got != want || err != nil {
			t.Errorf("%s: found %q, %v", text, got, err)
		}
	}
}
