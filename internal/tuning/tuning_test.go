package tuning_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/internal/complexity"
	"github.com/sluice-proxy/sluice/internal/eval"
	"github.com/sluice-proxy/sluice/internal/tuning"
	"github.com/sluice-proxy/sluice/router"
)

// noisyOutcomes are mostly ties. The weak model fails more often on prompts that mention a zebra.
func noisyOutcomes(random *rand.Rand, n int) (outcomes []tuning.Outcome) {
	words := strings.Fields("tell me about the old river town market winter garden music letter bridge paper stone cloud market harbour lamp road")
	for i := range n {
		random.Shuffle(len(words), func(a, b int) { words[a], words[b] = words[b], words[a] })
		text, fails := strings.Join(words[:4+random.IntN(10)], " "), 0.1
		if i%3 == 0 {
			text, fails = text+" zebra", 0.5
		}
		o := tuning.Outcome{Features: tuning.ReadText(text), Weak: 1, Strong: 1}
		if random.Float64() < fails {
			o.Weak = 0
		}
		outcomes = append(outcomes, o)
	}
	return outcomes
}

func fit(t *testing.T, outcomes []tuning.Outcome) *tuning.Result {
	t.Helper()
	r, err := tuning.Fit(outcomes, 0.95)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAFitHoldsOnUnseenPrompts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	r := fit(t, noisyOutcomes(random, 500))
	var unseen []eval.Outcome
	cheap := 0.0
	for _, o := range noisyOutcomes(random, 1000) {
		score := r.Model.Score(&o.Features)
		if unseen = append(unseen, eval.Outcome{Score: score, Weak: o.Weak, Strong: o.Strong}); score < r.Model.Cut {
			cheap += 0.001
		}
	}
	if apgr := eval.APGR(unseen); !r.Learned || apgr < 0.65 || r.Quality < 0.95 || math.Abs(cheap-r.CheapShare) > 0.1 {
		t.Errorf("learned %t, APGR %.3f, quality %.3f, cheap %.2f where %.2f was foreseen", r.Learned, apgr, r.Quality, cheap, r.CheapShare)
	}
}

func TestShuffledMarksTeachNothingHoweverOftenTheyRepeat(t *testing.T) {
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 2))
		outcomes := noisyOutcomes(random, 200)
		random.Shuffle(len(outcomes), func(a, b int) { outcomes[a].Weak, outcomes[b].Weak = outcomes[b].Weak, outcomes[a].Weak })
		if fit(t, slices.Repeat(outcomes, 1+int(seed))).Learned {
			t.Errorf("seed %d learned something", seed)
		}
	}
}

// If this fails, users' models have changed their meaning. See tuning.Format, and do not change the fixture.
func TestAStoredModelKeepsItsScores(t *testing.T) {
	m, err := tuning.Load("testdata/format1.json")
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]float64{
		"Tell me about the zebra":          0.49156,
		"Tell me about the old river":      0.00232,
		"Größe: 12,5 km\r\n请解释 winter 花园?": 0.40505,
	} {
		if got := m.Score(new(tuning.ReadText(text))); math.Abs(got-want) > 1e-4 {
			t.Errorf("%q: %.5f, want %.5f", text, got, want)
		}
	}
}

func TestBiasMovesTheCut(t *testing.T) {
	m := fit(t, noisyOutcomes(rand.New(rand.NewPCG(1, 1)), 300)).Model
	tier := func(text string, tools int, bias float64) complexity.Tier {
		return m.Classify(complexity.Conversation{Messages: []complexity.Message{{User: true, Text: text}}, Tools: tools}, bias).Tier
	}
	const easy, hard = "winter garden music road", "winter garden music zebra"
	m.Cut = 0.66
	if got := fmt.Sprint([]complexity.Tier{tier(easy, 0, 0), tier(hard, 0, 0), tier(easy, 0, 1), tier(hard, 0, -1), tier(easy, 1, 0)}); got != "[SIMPLE COMPLEX COMPLEX SIMPLE MEDIUM]" {
		t.Error(got)
	}
}

func TestAFileThatIsNoModelIsRefused(t *testing.T) {
	whole, _ := os.ReadFile("testdata/format1.json")
	for content, want := range map[string]string{
		"":                   "not a whole model",
		string(whole[:2000]): "not a whole model",
		`{"sluice_tuned":2}`: "use a newer sluice",
		strings.Replace(string(whole), `"classifier":"`, `"classifier":"0`, 1): "another classifier",
	} {
		file := filepath.Join(t.TempDir(), "tuned.json")
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := tuning.Load(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %s", err, want)
		}
	}
}

func TestAConversationIsWhatTheClassifierReads(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sources := []router.Source{router.System, router.UserMessage, router.Assistant, router.ToolResult, router.Field}
	said := []string{"Hello", "yes, go on", "Prove that there are infinitely many primes", "Why does this query deadlock?"}
	for range 200 {
		req := &router.Request{Turn: 2}
		for i := range 6 {
			req.Texts = append(req.Texts, router.Text{
				Value: said[random.IntN(len(said))], Source: sources[random.IntN(len(sources))], Turn: 1 + i/2,
				Opaque: random.IntN(5) == 0, FollowsCall: random.IntN(5) == 0,
			})
		}
		d, err := router.Complexity{}.Route(t.Context(), req)
		if v := complexity.Classify(tuning.Conversation(req), 0); err != nil || v.Score != d.Score || v.Tier != d.Tier {
			t.Fatalf("%+v: got %+v, want %+v, %v", req.Texts, v, d, err)
		}
	}
}
