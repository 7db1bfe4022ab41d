package router

import (
	"context"
	"math"

	"github.com/sluice-proxy/sluice/internal/complexity"
)

// Complexity is the router that picks a tier with the embedded classifier.
type Complexity struct {
	// Bias trades cost (-1) against quality (1).
	Bias float64
}

// Route classifies the conversation up to the user's last message, so that the
// tool calls that follow it stay on one model.
func (c Complexity) Route(_ context.Context, req *Request) (Decision, error) {
	v := complexity.Classify(req.conversation(), c.Bias)
	return Decision{Tier: v.Tier, Confidence: max(v.Confidence, math.SmallestNonzeroFloat64), Score: v.Score, Reason: string(v.Tier)}, nil
}

// conversation returns what was said up to the user's words in req.Turn.
func (req *Request) conversation() complexity.Conversation {
	c := complexity.Conversation{Tools: len(req.Tools)}
	for i := range req.Texts {
		switch t := &req.Texts[i]; {
		case t.Source == System:
			c.System = append(c.System, t.Value)
		case t.Opaque:
		case t.Source == UserMessage && t.Turn <= req.Turn && !t.FollowsCall:
			c.Messages = append(c.Messages, complexity.Message{User: true, Text: t.Value})
		case t.Source == Assistant && t.Turn < req.Turn:
			c.Messages = append(c.Messages, complexity.Message{Text: t.Value})
		}
	}
	return c
}
