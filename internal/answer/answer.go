// Package answer turns a provider's answer, whole or streamed, into the
// client's: it restores markers, holds tool calls for review and counts tokens.
// Bytes that need none of this pass as they came.
package answer

import (
	"bytes"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/wire"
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

// An Answer is the way back for one request. It is in the client's dialect.
type Answer struct {
	Dialect wire.Dialect
	// Restorer is copied for each text of the answer.
	Restorer redact.Restorer
	Guard    Guard // may be nil

	JSONOutput bool // the answer's text is JSON
	HideUsage  bool // the client did not ask for a stream's usage chunk
	// Translated says that sluice wrote the answer's blocks, so that none is signed.
	Translated bool
	// Resign says that a local model speaks Messages itself. Its thinking holds real
	// values, and with a signature of its own would pass to the cloud unscanned.
	Resign bool
	// Instructions, if not empty, is the JSON of the client's own instructions,
	// which a Responses answer repeats.
	Instructions string
	// Choices is how many choices a complete stream has, if more than one.
	Choices int

	// Usage is filled in as the answer passes.
	Usage Usage
	// Events counts a stream's events, each of which is about one token.
	Events int

	reviews map[router.Call]Review
}

// Whole returns what the client gets for a complete body.
func (a *Answer) Whole(body []byte) []byte {
	a.Usage.read(gjson.Get(text(body), "usage"))
	restores := a.mayHoldMarker(body)
	if !restores && !a.Resign && a.Instructions == "" && (a.Guard == nil || !mayHoldCall(body)) {
		return body
	}
	root, err := jsonscan.ParseLenient(body)
	if err != nil {
		return a.notJSON(body)
	}
	edits := a.blockCalls(root)
	for block := range root.Get("content").All() {
		if a.Resign && block.Get("type").Str() == "thinking" {
			edits = append(edits, block.Set("signature", jsonscan.Quote(wire.OwnSignature)))
		}
	}
	if restores {
		edits = a.restore(edits, root, a.Restorer, nil)
	}
	return jsonscan.Splice(body, a.ownInstructions(edits, root))
}

// notJSON restores plain text and JSON lines, such as a batch's results.
func (a *Answer) notJSON(body []byte) []byte {
	if !utf8.Valid(body) {
		return body
	}
	var out []byte
	plain := a.Restorer
	for line := range bytes.Lines(body) {
		if root, err := jsonscan.ParseLenient(line); err == nil && root.Kind() == jsonscan.Object {
			out = append(out, jsonscan.Splice(line, a.restore(nil, root, a.Restorer, nil))...)
		} else {
			out = append(out, plain.Whole(string(line))...)
		}
	}
	return out
}

func (a *Answer) ownInstructions(edits []jsonscan.Edit, response jsonscan.Value) []jsonscan.Edit {
	if a.Instructions == "" {
		return edits
	}
	if sent := response.Get("instructions"); sent.Kind() == jsonscan.String {
		// It goes first, to win over an edit of the same range.
		return append([]jsonscan.Edit{sent.Replace(a.Instructions)}, edits...)
	}
	return edits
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
		a.reviews[cloneCall(call)] = review
	}
	return review
}
