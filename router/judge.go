package router

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sony/gobreaker/v2"
	"golang.org/x/sync/singleflight"

	"github.com/sluice-proxy/sluice/internal/complexity"
	"github.com/sluice-proxy/sluice/internal/memo"
)

// Ask puts one question to a local model, and returns an answer that fits the JSON schema.
type Ask func(ctx context.Context, system, user string, schema json.RawMessage) (json.RawMessage, error)

const (
	judgeMemory = 5 * time.Minute
	judgeRest   = 30 * time.Second // how long a failing judge is left alone
	// The judge reads this much of this many messages.
	judgeMessages, judgeBytes = 4, 1500
)

var judgeSchema = json.RawMessage(`{"type":"object","properties":{"tier":{"type":"string","enum":["SIMPLE","MEDIUM","COMPLEX","RESEARCH","REASONING"]}},"required":["tier"],"additionalProperties":false}`)

type judge struct {
	ask     Ask
	prompt  string
	limit   time.Duration
	below   float64
	cache   *memo.Cache[Tier]
	flights singleflight.Group
	breaker *gobreaker.CircuitBreaker[Tier]
}

// Judge returns a router that asks a local model for the tier whenever the
// confidence so far is at most below. Cost routing fails open: a model that is
// down, talks nonsense or takes longer than limit gives no opinion.
func Judge(ask Ask, prompt string, limit time.Duration, below float64) Router {
	return &judge{
		ask: ask, prompt: prompt, limit: limit, below: below,
		cache: memo.New[Tier](1<<20, judgeMemory),
		breaker: gobreaker.NewCircuitBreaker[Tier](gobreaker.Settings{
			Timeout:     judgeRest,
			ReadyToTrip: func(gobreaker.Counts) bool { return true },
		}),
	}
}

func (j *judge) Route(ctx context.Context, req *Request) (Decision, error) {
	// A tier without a confidence was chosen, not estimated.
	if so := req.SoFar; so.Confidence > j.below || so.Tier != "" && so.Confidence == 0 {
		return Decision{}, nil
	}
	c := req.conversation()
	if len(c.Messages) == 0 {
		return Decision{}, nil
	}
	question := digest(c)
	tier, ok := j.cache.Get(question)
	if !ok {
		select {
		case <-ctx.Done():
			return Decision{}, ctx.Err()
		case result := <-j.flights.DoChan(question, func() (any, error) { return j.consult(question) }):
			if tier = result.Val.(Tier); tier == "" {
				return Decision{}, nil
			}
		}
	}
	tier = complexity.AtLeastFloor(c, tier)
	return Decision{Tier: tier, Confidence: 1, Reason: string(tier)}, nil
}

// consult serves every request with this question, so none of theirs can cancel it.
func (j *judge) consult(question string) (Tier, error) {
	return j.breaker.Execute(func() (Tier, error) {
		ctx, cancel := context.WithTimeout(context.Background(), j.limit)
		defer cancel()
		raw, err := j.ask(ctx, j.prompt, question, judgeSchema)
		if err != nil {
			return "", err
		}
		var answer struct{ Tier string }
		if err := json.Unmarshal(raw, &answer); err != nil {
			return "", err
		}
		tier, ok := ParseTier(answer.Tier)
		if !ok {
			return "", errors.New("the judge named no tier")
		}
		j.cache.Set(question, tier, 0)
		j.cache.Wait()
		return tier, nil
	})
}

func digest(c complexity.Conversation) string {
	var b strings.Builder
	words, earlier := complexity.LastWords(c.Messages) // without what an agent's harness wraps around them
	for _, m := range append(slices.Clip(earlier[max(len(earlier)+1-judgeMessages, 0):]), complexity.Message{User: true, Text: words}) {
		role, text := "Assistant", m.Text
		if m.User {
			role = "User"
		}
		if len(text) > judgeBytes { // the task stands before or after a long document
			text = strings.ToValidUTF8(text[:judgeBytes/2]+" […] "+text[len(text)-judgeBytes/2:], "")
		}
		fmt.Fprintf(&b, "%s: %s\n", role, text)
	}
	return b.String()
}
