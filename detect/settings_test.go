package detect

import (
	_ "embed"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

//go:embed testdata/settings.txt
var settingParts string

func TestLabelledValuesInEverySetting(t *testing.T) {
	r := rand.New(rand.NewPCG(*secretSeed, 0))
	_, parts, _ := strings.Cut(strings.ReplaceAll(settingParts, "\r", ""), "[values]\n")
	values, settings, _ := strings.Cut(strings.TrimSpace(parts), "\n[in]\n")
	for line := range strings.SplitSeq(values, "\n") {
		label, shape, _ := strings.Cut(line, ": ")
		spell := strings.NewReplacer("¶", strings.ReplaceAll(label, " ", "_"), "⏎", "\n")
		for _, setting := range slices.Repeat(strings.Split(settings, "\n"), 5) {
			before, after, _ := strings.Cut(fill(r, spell.Replace(setting)), "§")
			value := fill(r, shape)
			found, err := Builtin().Detect(t.Context(), before+value+after)
			if err != nil {
				t.Fatal(err)
			}
			if !slices.ContainsFunc(found, func(f Finding) bool { return f.Start <= len(before) && f.End >= len(before+value) }) {
				t.Errorf("%q: found %v", before+"«"+value+"»"+after, found)
			}
		}
	}
}
