package tuning

import (
	"github.com/sluice-proxy/sluice/internal/complexity"
	"github.com/sluice-proxy/sluice/router"
)

// Conversation returns what was said up to the user's words in req.Turn. It is what [router.Complexity]
// reads too. That package keeps its own copy, since it is public and cannot export an internal type.
func Conversation(req *router.Request) complexity.Conversation {
	c := complexity.Conversation{Tools: len(req.Tools)}
	for i := range req.Texts {
		switch t := &req.Texts[i]; {
		case t.Source == router.System:
			c.System = append(c.System, t.Value)
		case t.Opaque:
		case t.Source == router.UserMessage && t.Turn <= req.Turn && !t.FollowsCall:
			c.Messages = append(c.Messages, complexity.Message{User: true, Text: t.Value})
		case t.Source == router.Assistant && t.Turn < req.Turn:
			c.Messages = append(c.Messages, complexity.Message{Text: t.Value})
		}
	}
	return c
}
