package engine

import (
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/internal/config"
)

func TestTheFindingsOfAPastedMailLieInTheCheckedText(t *testing.T) {
	c, err := config.Load(config.Sources{Flags: map[string]string{"redact.key": "k"}})
	if err != nil {
		t.Fatal(err)
	}
	e, err := New(c, NewProcessState())
	if err != nil {
		t.Fatal(err)
	}
	const text = "Please forward this to ana.ruiz@ruiz.example:\n\nContent-Transfer-Encoding: quoted-printable\n\nAsk priya=2Enair=40nair=2Eexample\n"
	r, err := e.ReportText(t.Context(), text)
	if err != nil || len(r.Findings) != 2 {
		t.Fatal(r.Findings, err)
	}
	if first, second := r.Findings[0], r.Findings[1]; first.End > second.Start || !strings.Contains(text[second.Start:second.End], "priya=2Enair") {
		t.Error(r.Findings)
	}
	if !strings.Contains(r.Redacted, "Ask [REDACTED:EMAIL:") {
		t.Error(r.Redacted)
	}
}
