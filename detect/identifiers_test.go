package detect

import (
	_ "embed"
	"flag"
	"math/rand/v2"
	"strings"
	"testing"
)

//go:embed testdata/identifiers.txt
var identifierParts string

var identifierRounds = flag.Int("identifiers.rounds", 100, "how many of each identifier are tried in each setting")

// Agents send fresh ids with every request, so a rare mistake on one is a daily one.
func TestMachineIdentifiersAreNoFindings(t *testing.T) {
	r := rand.New(rand.NewPCG(*secretSeed, 0))
	_, parts, _ := strings.Cut(strings.ReplaceAll(identifierParts, "\r", ""), "[identifiers]\n")
	shapes, settings, _ := strings.Cut(strings.TrimSpace(parts), "\n[in]\n")
	for shape := range strings.SplitSeq(shapes, "\n") {
		for setting := range strings.SplitSeq(strings.ReplaceAll(settings, "§", shape), "\n") {
			wrong, example := 0, ""
			for range *identifierRounds {
				text := fill(r, strings.ReplaceAll(setting, "⏎", "\n"))
				found, err := Builtin().Detect(t.Context(), text)
				if err != nil {
					t.Fatal(err)
				}
				if len(found) > 0 {
					f := found[0]
					wrong, example = wrong+1, text[:f.Start]+"«"+f.Rule+" "+text[f.Start:f.End]+"»"+text[f.End:]
				}
			}
			if wrong > 0 {
				t.Errorf("%d of %d, such as %q", wrong, *identifierRounds, example)
			}
		}
	}
}
