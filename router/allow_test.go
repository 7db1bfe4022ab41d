package router_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/router"
)

type finds detect.Finding

func (f finds) Detect(context.Context, string) ([]detect.Finding, error) {
	return []detect.Finding{detect.Finding(f)}, nil
}

func TestAllowedValueIsAllowedWhateverStandsNextToIt(t *testing.T) {
	for _, c := range []struct {
		kind        detect.Kind
		text, found string
		hidden      []string
	}{
		{detect.Person, "Summarize NORA VEGA features.", "NORA VEGA", nil},
		{detect.Person, "Summarize Nora Vega features.", "Vega", nil},
		{detect.Person, "cc Nora Vega Ana Ruiz", "Nora Vega Ana Ruiz", []string{"Ana Ruiz"}},
		{detect.Person, "cc Nora Vega Ana Ruiz", "Vega Ana Ruiz", []string{"Ana Ruiz"}},
		{detect.Person, "cc Leonora Vega", "Leonora Vega", []string{"Leonora Vega"}},
		{detect.Person, "请问李宁王小明在吗", "李宁王小明", []string{"王小明"}},
		{detect.Address, "Flat 2, Nora Vega, 9 Elm St.", "Flat 2, Nora Vega, 9 Elm St", []string{"Flat 2", "9 Elm St"}},
		{detect.Password, "it is nora vega 77!", "nora vega 77!", []string{"nora vega 77!"}},
	} {
		start := strings.Index(c.text, c.found)
		privacy := router.Privacy{
			Allow:     []string{"Nora Vega", "李宁", ""},
			Detectors: map[router.Source]detect.Detector{router.UserMessage: finds{Kind: c.kind, Start: start, End: start + len(c.found)}},
		}
		decision, err := privacy.Route(t.Context(), &router.Request{Texts: []router.Text{{Source: router.UserMessage, Value: c.text}}})
		var hidden []string
		for _, f := range decision.Findings {
			hidden = append(hidden, c.text[f.Start:f.End])
		}
		if err != nil || !slices.Equal(hidden, c.hidden) {
			t.Errorf("%q: hidden are %q, want %q (%v)", c.text, hidden, c.hidden, err)
		}
	}
}

func TestAllowPatterns(t *testing.T) {
	privacy := router.Privacy{
		Allow:     []string{"*@ACME.example", "10.20.*", "Nora *", "*", "*.*"},
		Detectors: map[router.Source]detect.Detector{router.UserMessage: detect.Builtin()},
	}
	for text, hidden := range map[string][]string{
		"Write to jane.doe@acme.example.":                 nil,
		"password: hunter2Xy9@acme.example":               {"hunter2Xy9@acme.example"},
		"My password is x@acme.example":                   {"x@acme.example"},
		"The password for the NAS is B7@acme.example.":    {"B7@acme.example"},
		"Mein Passwort ist x@acme.example.":               {"x@acme.example"},
		"Passwort: x@acme.example":                        {"x@acme.example"},
		"Мой пароль x@acme.example":                       {"x@acme.example"},
		"Write to jane@acme.example.org today.":           {"jane@acme.example.org"},
		"Write to jane@notacme.example, bo@acme.example.": {"jane@notacme.example"},
		"Ask Nora Vega or Ana Ruiz about it.":             {"Ana Ruiz"},
		"postgres://shop:Tr0ub4dor3x@acme.example/db":     {"Tr0ub4dor3x"},
	} {
		decision, err := privacy.Route(t.Context(), &router.Request{Texts: []router.Text{{Source: router.UserMessage, Value: text}}})
		var got []string
		for _, f := range decision.Findings {
			got = append(got, text[f.Start:f.End])
		}
		if err != nil || !slices.Equal(got, hidden) {
			t.Errorf("%q: hidden are %q, want %q (%v)", text, got, hidden, err)
		}
	}
}
