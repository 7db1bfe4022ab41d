package dialect

import (
	"errors"
	"net/http"
	"strings"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/redact"
	"github.com/sluice-proxy/sluice/router"
)

// A Guard reviews the tool calls that a model proposes.
type Guard interface {
	// Holds reports whether a call to this tool must be seen whole before any of it is passed on.
	Holds(name string) bool
	// Review judges a whole call, markers and all.
	Review(router.Call) Review
}

// A Review is a Guard's verdict on a call.
type Review struct {
	// Blocked, if not empty, is what the client is told in the call's place.
	Blocked string
	// Permit, if set, replaces the restorer's own for this call's arguments.
	Permit func(secret redact.Entry, host string) bool
}

// review asks the guard once for each call, however often the answer repeats it.
func (a *Answer) review(call router.Call) Review {
	if a.Guard == nil {
		return Review{}
	}
	review, ok := a.reviews[call]
	if !ok {
		review = a.Guard.Review(call)
		if a.reviews == nil {
			a.reviews = map[router.Call]Review{}
		}
		a.reviews[router.Call{Name: strings.Clone(call.Name), Arguments: strings.Clone(call.Arguments)}] = review
	}
	return review
}

// Blocked returns why the call that v is may not be run, or "".
func (a *Answer) Blocked(v jsonscan.Value) string {
	if call, ok := CallIn(v); ok {
		return a.review(call).Blocked
	}
	return ""
}

var errUnreviewable = errors.New("the provider sent a tool call in JSON that is too large or too deeply nested to review")

// exceedsLimits reports whether data is past what sluice parses. A client may well read it.
func exceedsLimits(data []byte) bool {
	_, err := jsonscan.ParseLenient(data)
	return errors.Is(err, jsonscan.ErrTooDeep) || errors.Is(err, jsonscan.ErrTooMany)
}

// mayHoldCall is a quick look at JSON source for a tool call of any dialect.
func mayHoldCall(source []byte) bool {
	s := text(source)
	return strings.Contains(s, `_call"`) || strings.Contains(s, `"tool_calls"`) || strings.Contains(s, `"tool_use"`)
}

func (review Review) apply(r redact.Restorer) redact.Restorer {
	if review.Permit != nil {
		r.Permit = review.Permit
	}
	return r
}

// A StreamedCall gathers the pieces of a tool call. Every call is reviewed, as in a whole answer.
// One that is Held is replaced by an explanation if it is blocked. One that is not has already begun
// to reach the client, so the stream stops with an error before the piece that would complete it.
type StreamedCall struct {
	Position
	Name    string
	Held    bool
	Blocked string // why, once it has been reviewed

	review    Review
	arguments strings.Builder
	nesting   jsonscan.Nesting
}

// NewCall starts a call. The stream must have a Guard.
func (s *Stream) NewCall(at Position, name string) *StreamedCall {
	s.Keep(len(name) + channelBytes)
	return &StreamedCall{Position: at, Name: strings.Clone(name), Held: s.Guard.Holds(name)}
}

// AddArguments takes a piece of a call, before the event that holds it is sent.
func (s *Stream) AddArguments(c *StreamedCall, piece string) {
	s.Keep(len(piece))
	c.arguments.WriteString(piece)
	if !c.Held && !c.nesting.Closed() {
		if c.nesting.Add(piece); c.nesting.Closed() { // some clients run a call as soon as it parses
			s.ReviewCall(c, jsonscan.Value{})
		}
	}
}

// ReviewCall judges a call as it was streamed, or as whole repeats it if that is a call.
func (s *Stream) ReviewCall(c *StreamedCall, whole jsonscan.Value) {
	call, ok := CallIn(whole)
	if !ok {
		call = router.Call{Name: c.Name, Arguments: c.arguments.String()}
	}
	if s.Keep(len(call.Arguments)); s.err != nil {
		return
	}
	c.review = s.review(call)
	if c.Blocked = c.review.Blocked; c.Blocked != "" && !c.Held {
		s.err = NewFailure(http.StatusForbidden, "command_blocked", c.Blocked)
	}
}

// Allow has a call's arguments restored as its review permits, at the position where the client will see it.
func (s *Stream) Allow(c *StreamedCall, at Position) {
	if s.reviewed == nil {
		s.reviewed = map[Position]Review{}
	}
	s.reviewed[at] = c.review
}
