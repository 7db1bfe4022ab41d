package dialect

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/internal/usage"
	"github.com/sluice-proxy/sluice/redact"
	"github.com/sluice-proxy/sluice/router"
)

// An Answer is the way back for one request. It shares no memory with the
// request's body, which is free to go while the answer streams.
type Answer struct {
	Dialect *Dialect // the client's
	// Translation is nil if the provider speaks the client's dialect.
	Translation *Translation
	// Restorer is copied for each text of the answer.
	Restorer redact.Restorer
	Guard    Guard // may be nil
	// Reserve, if set, is asked for the memory that a stream keeps past its first megabyte.
	Reserve func(bytes int64) error

	JSONOutput bool // the answer's text is JSON
	HideUsage  bool // the client did not ask for a stream's token counts
	Choices    int  // how many a complete stream has, if more than one
	// Resign says that a local model speaks the dialect itself. Its thinking holds real
	// values, and with a signature of its own would pass to the cloud unscanned.
	Resign bool
	// EchoedPrompt, if not empty, replaces the changed system prompt that the answer repeats.
	EchoedPrompt string

	// Model, if not empty, replaces the model's name in the answer.
	Model string

	// Usage is filled in as the answer passes. It stays nil if the provider reports none.
	Usage *usage.Tokens

	reviews   map[router.Call]Review
	citedWork int // bytes read to move citations
}

// NewAnswer starts the way back. translation may be nil.
func (r *Request) NewAnswer(translation *Translation) *Answer {
	return &Answer{
		Dialect: r.Dialect, Translation: translation, JSONOutput: r.JSONOutput, Choices: r.choices,
		HideUsage: r.Dialect.AskForUsage != nil && len(r.Dialect.AskForUsage(r)) > 0,
	}
}

// ReadUsage takes a provider's usage object, and ignores anything else.
func (a *Answer) ReadUsage(v gjson.Result) {
	if v.IsObject() {
		a.Usage = cmp.Or(a.Usage, new(usage.Tokens))
		a.Usage.Read(v)
	}
}

// IsJSON reports whether data is one JSON value, as a client would read it.
func IsJSON(data []byte) bool {
	return jsontext.Value(data).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// Whole returns what the client gets for a complete body in its dialect.
func (a *Answer) Whole(body []byte) ([]byte, error) {
	if a.Translation != nil {
		a.Usage = a.Translation.usage
	} else {
		a.ReadUsage(gjson.Get(text(body), "usage"))
	}
	restores := a.mayHoldMarker(body)
	if !restores && !a.Resign && a.Model == "" && a.EchoedPrompt == "" && (a.Guard == nil || !mayHoldCall(body)) {
		return body, nil
	}
	root, err := jsonscan.ParseLenient(body)
	if a.Guard != nil && errors.Is(err, jsonscan.ErrTooMany) && mayHoldCall(body) {
		return nil, refusal.New(http.StatusBadGateway, "upstream_failed", "%v", errUnreviewable)
	} else if err != nil {
		return a.NewDownload().Push(body, true)
	}
	edits := a.nameModel(root)
	if a.Dialect.EditAnswer != nil { // its edits go first, to win over others of the same range
		edits = append(edits, a.Dialect.EditAnswer(a, root)...)
	}
	if restores {
		edits = a.restore(edits, root, a.Restorer, nil)
	}
	return jsonscan.Splice(body, edits)
}
