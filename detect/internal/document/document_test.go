package document

import (
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/detect/internal/words"
)

func TestPassagesNeedDistinctTermsCloseTogether(t *testing.T) {
	far := strings.Repeat(" and so on", maxGap)
	for text, want := range map[string]int{
		"asthma asthma asthma":        0,
		"asthma" + far + " metformin": 0,
		"gross pay and net pay":       0,
		"asthma, 1200 net pay":        0,
		"account summary for 123456789012, version 2012-10-17, statement 0.99924": 0,
		"X-Ray, xray":                              0,
		"Glucose 132, AST 48":                      1,
		"asthma and metformin":                     1,
		"gross pay 1200, net pay 900":              1,
		"asthma, fever" + far + " cough, diabetes": 2,
	} {
		got := 0
		words.Embedded().Scan(text, func(w *words.Window) {
			for range passages(w) {
				got++
			}
		})
		if got != want {
			t.Errorf("%.40q: got %d passages, want %d", text, got, want)
		}
	}
}
