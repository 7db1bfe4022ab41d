package router

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"
)

func asked(text string, confidence float64) *Request {
	return &Request{Turn: 1, Texts: []Text{{Value: text, Source: UserMessage, Turn: 1}}, SoFar: Decision{Tier: Simple, Confidence: confidence}}
}

func TestHybridAsksOnlyWhenUnsureAndOnlyAboutTheUsersWords(t *testing.T) {
	var questions []string
	judge := Judge(func(_ context.Context, _, user string, _ json.RawMessage) (json.RawMessage, error) {
		questions = append(questions, user)
		return json.RawMessage(`{"tier":"complex"}`), nil
	}, "prompt", time.Minute, 0.6)
	for confidence, want := range map[float64]Tier{0.9: "", 0.5: Complex, 0: ""} {
		if d, err := judge.Route(t.Context(), asked("<system-reminder>noise</system-reminder>plan it", confidence)); err != nil || d.Tier != want {
			t.Errorf("at confidence %v: %v, %v", confidence, d.Tier, err)
		}
	}
	if len(questions) != 1 || strings.Contains(questions[0], "noise") || !strings.Contains(questions[0], "plan it") {
		t.Errorf("asked %q", questions)
	}
}

func TestASlowJudgeIsNotWaitedForAgain(t *testing.T) {
	calls := 0
	judge := Judge(func(ctx context.Context, _, _ string, _ json.RawMessage) (json.RawMessage, error) {
		calls++
		<-ctx.Done()
		return nil, ctx.Err()
	}, "prompt", time.Millisecond, 1)
	for _, text := range []string{"one", "two", "three"} {
		if d, err := judge.Route(t.Context(), asked(text, 0.5)); err != nil || d.Tier != "" {
			t.Errorf("%v, %v", d.Tier, err)
		}
	}
	if calls != 1 {
		t.Errorf("%d calls", calls)
	}
}
