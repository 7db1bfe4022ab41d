// Package router decides how private and how hard a request is: texts in, a
// [Decision] out. It knows nothing of HTTP or of JSON layouts.
//
// A [Pipeline] asks several [Router]s and merges their decisions. To add your
// own, implement Router and hand it, as a [Step], to proxy.Options. The
// built-in routers use the same interface and nothing more.
//
// Fields may be added to the structs here, so write literals with field names.
package router

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/complexity"
)

// A Router gives its opinion of a request; the zero Decision is no opinion. It
// must be safe for concurrent use and leave the request unchanged. An error or
// a panic refuses the request.
type Router interface {
	Route(ctx context.Context, req *Request) (Decision, error)
}

// Func makes a Router of a function.
type Func func(ctx context.Context, req *Request) (Decision, error)

// Route calls f.
func (f Func) Route(ctx context.Context, req *Request) (Decision, error) { return f(ctx, req) }

// A Level says how private a request is.
type Level int

// The levels, in rising order.
const (
	S1 Level = iota + 1 // goes to the cloud unchanged
	S2                  // goes to the cloud with markers for its values
	S3                  // goes to a local model only
)

func (l Level) String() string {
	if l < S1 || l > S3 {
		return ""
	}
	return [...]string{S1: "S1", S2: "S2", S3: "S3"}[l]
}

// ParseLevel reads a level's name in any letter case.
func ParseLevel(name string) (Level, bool) {
	for l := S1; l <= S3; l++ {
		if strings.EqualFold(name, l.String()) {
			return l, true
		}
	}
	return 0, false
}

// A Tier says how hard a request is.
type Tier = complexity.Tier

// The tiers, from cheap to costly.
const (
	Simple    = complexity.Simple
	Medium    = complexity.Medium
	Complex   = complexity.Complex
	Research  = complexity.Research
	Reasoning = complexity.Reasoning
)

// Tiers returns the tiers, from cheap to costly.
func Tiers() []Tier { return []Tier{Simple, Medium, Complex, Research, Reasoning} }

// ParseTier reads a tier's name in any letter case.
func ParseTier(name string) (Tier, bool) {
	tier := Tier(strings.ToUpper(name))
	return tier, slices.Contains(Tiers(), tier)
}

// A Source is the part of a request that a text stands in.
type Source string

// The sources.
const (
	UserMessage Source = "user_message"
	System      Source = "system"
	Assistant   Source = "assistant"
	ToolCall    Source = "tool_call"
	ToolResult  Source = "tool_result"
	Definition  Source = "definition" // of a tool or an output schema
	Field       Source = "field"      // anything else, such as metadata
)

// A Text is one piece of a request's text.
type Text struct {
	// Value is the text. Structured data, such as a call's arguments, reads as
	// lines of "key": "value".
	Value  string
	Source Source
	// Message is the index of the message that holds the text, or -1.
	Message int
	// Turn counts the user's turns from 1. A turn lasts until the user speaks
	// again. It is 0 for what belongs to no turn, such as the system prompt.
	Turn int
	// Call is the call that a tool result answers, if the request holds it.
	Call *Call
	// FollowsCall marks user text that came along with tool results, within a turn.
	FollowsCall bool
	// Opaque marks the place of audio, or of an image or a file that was not read in full. Value is empty.
	// What was read of a file is a Text of its own.
	Opaque bool
	// Exempt marks a text that is never a private document, such as a test fixture. Its values are S2 at most.
	Exempt bool
	// Withhold says how much of the text can be left out if it is S3. The request then need not be S3.
	Withhold Extent
}

// An Extent is a part of a text. The zero Extent is none of it.
type Extent int

// The extents.
const (
	Passage Extent = iota + 1 // the sentence, paragraph or document that is private
	Whole
)

// place says where the text stands, for a Decision's Reason.
func (t *Text) place() string {
	if t.Message < 0 {
		return string(t.Source)
	}
	return "message " + strconv.Itoa(t.Message) + " (" + string(t.Source) + ")"
}

// A Call is a model's use of a tool.
type Call struct {
	Name string
	// Arguments is JSON, or free text for a tool that takes that.
	Arguments string
}

// A Request is what routers see of a request, in any dialect.
type Request struct {
	Model string // as the client named it
	// BaseModel is that model's name without a provider or a date, in lower case: gpt-4.1 for openai/gpt-4.1-2025-04-14.
	BaseModel string
	// Embeds says that the texts are to become vectors, for a search index or a query.
	Embeds bool
	Texts  []Text
	Turn   int      // the current turn
	Tools  []string // names of the tools on offer
	// Client is the sender's name in auth.keys or in its token, and Team its team. Either may be empty.
	Client, Team string
	// Header returns a request header's value. Credentials read as empty.
	Header func(name string) string
	// SoFar is what the routers before this one decided.
	SoFar Decision
}

// A Finding is a value to hide, in Request.Texts[Text].
type Finding struct {
	Text int
	detect.Finding
}

// A Decision says what is to become of a request.
type Decision struct {
	Level Level
	Block bool
	// Model redirects the request, as provider/model. At S3 it counts only if it is local.
	Model string

	Tier       Tier
	Confidence float64 // in Tier, from 0 to 1
	Score      float64 // how much the request gains from a strong model, from 0 to 1

	Findings []Finding
	// Private says what is S3 and where. In a text that can be withheld these are the ranges to leave out, and they
	// do not raise Level. Kind is empty where a rule makes a text private whatever it holds.
	Private []Finding
	// PrivateTurns are earlier turns that are S3, to be replaced by a placeholder.
	PrivateTurns []int
	// Reason names the rule that decided. It reaches headers and logs, so it
	// must hold none of the user's text.
	Reason string
}
