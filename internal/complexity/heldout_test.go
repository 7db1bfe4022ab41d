package complexity

import (
	"testing"

	"github.com/sluice-proxy/sluice/internal/complexity/labelled"
)

func heldOut(t testing.TB) []labelled.Prompt {
	t.Helper()
	prompts, err := labelled.Read("testdata/heldout.txt")
	if err != nil {
		t.Fatal(err)
	}
	return prompts
}

func TestAgreementOnHeldOutPrompts(t *testing.T) {
	type tally struct{ agreed, all float64 }
	groups := map[string]tally{}
	var confidence, hard, hardToSimple float64
	for _, p := range heldOut(t) {
		v, want := Classify(chat(p.Text), 0), Tier(p.Label)
		sureness := "sure"
		if v.Confidence <= 0.6 {
			sureness = "unsure"
		}
		for _, name := range []string{"all", sureness, p.Label} {
			g := groups[name]
			if g.all++; v.Tier == want {
				g.agreed++
			}
			groups[name] = g
		}
		confidence += v.Confidence
		if want != Simple && want != Medium {
			if hard++; v.Tier == Simple {
				hardToSimple++
			}
		}
	}
	for _, name := range []string{"all", "sure", "unsure", "SIMPLE", "MEDIUM", "COMPLEX", "RESEARCH", "REASONING"} {
		g := groups[name]
		t.Logf("%-9s %5.1f%% of %.0f", name, 100*g.agreed/g.all, g.all)
	}
	all := groups["all"]
	t.Logf("mean confidence %.3f; %.0f of %.0f hard prompts sent to SIMPLE", confidence/all.all, hardToSimple, hard)
	if all.agreed < 0.85*all.all {
		t.Error("the agreement is under 85%")
	}
	if hardToSimple > 0.02*hard {
		t.Error("over 2% of the hard prompts go to SIMPLE")
	}
	if gap := (confidence - all.agreed) / all.all; gap < -0.06 || gap > 0.06 {
		t.Errorf("the mean confidence is %.2f off the agreement", gap)
	}
}
