package upstream

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/httpbody"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/refusal"
)

// How much of an answer is read whole.
const (
	maxAnswerBytes = 512 << 20 // a large batch of embeddings is the largest
	maxErrorBytes  = 4 << 20
	// On a free-form route, anything longer passes as a download.
	maxFreeJSON, maxFreeFile = 32 << 20, 1 << 20
	// An answer's first bytes are not counted, so that a busy sluice still delivers what has been paid for.
	uncountedBytes = 1 << 20
)

// A Form says how a reply's content comes.
type Form int

// The forms. Only Whole is in Body; the others are yet to be read from Source.
const (
	Whole    Form = iota // in the client's dialect
	Events               // in the provider's dialect
	Download             // a large file
	Media                // audio, video or an image, which holds no markers
)

// A Reply is a provider's answer, with its markers still in it.
type Reply struct {
	Target      plan.Target
	Translation *dialect.Translation // nil if the provider speaks the client's dialect
	Status      int
	Header      http.Header // those to pass on
	Length      int64       // of the provider's content, or -1

	Form   Form
	Body   []byte
	Source io.Reader

	isError  bool // although its status is 200
	provider *Provider
	watchdog *watchdog // through which Source is read
	closers  []func()
	// isDoubtful marks a stream that was not asked for or not announced. Its status waits for an event, which shows that it is one.
	isDoubtful bool
}

// Close ends the call. The Reply may be nil.
func (r *Reply) Close() {
	if r == nil {
		return
	}
	for _, closer := range slices.Backward(r.closers) {
		closer()
	}
	r.closers = nil
}

// Drain waits briefly for the end of a stream whose last event has been read, so that its connection can be used again.
func (r *Reply) Drain() {
	const wait, most = 100 * time.Millisecond, 4 << 10
	defer time.AfterFunc(wait, r.watchdog.stop).Stop()
	_, _ = io.CopyN(io.Discard, r.watchdog.body, most) // a failure only costs the connection
}

// start reads as much of the reply as is needed before the client hears of it.
func (r *Reply) start(req *Request) error {
	if r.Status >= http.StatusMultipleChoices && r.Status < http.StatusBadRequest && r.Status != http.StatusNotModified {
		// Passed on, it would have the client send its own, unredacted request there.
		return refusal.New(http.StatusBadGateway, "upstream_redirect", "provider %s answered with a redirect, which sluice does not follow; correct its base_url", r.Target.Provider)
	}
	if r.Length != 0 {
		content, compressed, err := httpbody.Decode(r.Source, r.Header)
		if err != nil {
			return err
		}
		if r.Source, r.closers = content, append(r.closers, func() { content.Close() }); compressed {
			r.Length = -1
		}
	}
	maps.DeleteFunc(r.Header, func(name string, _ []string) bool { return isHopHeader(name) })

	kind, _, _ := strings.Cut(strings.ToLower(r.Header.Get("Content-Type")), ";")
	isJSON, isPage := kind == "application/json", kind == "text/html"
	streams := req.Stream && req.Dialect.Generates && !isPage && (!isJSON || r.Translation != nil)
	switch {
	case r.Status >= http.StatusMultipleChoices:
		return r.readError(req)
	case r.Length != 0 && (streams || kind == "text/event-stream" && r.Translation == nil):
		r.isDoubtful = !req.Stream || kind != "text/event-stream"
		if r.Form = Events; r.Translation != nil {
			r.Header.Set("Content-Type", "text/event-stream")
		}
		return nil
	case !req.Dialect.FreeForm:
		return r.readAnswer(req)
	case strings.HasPrefix(kind, "audio/") || strings.HasPrefix(kind, "video/") || strings.HasPrefix(kind, "image/"):
		r.Form = Media
		return nil
	}
	// A stored file may be anything, whatever type it is given. Other routes answer in JSON.
	method, isFile := req.HTTP.Method, strings.HasSuffix(req.HTTP.URL.Path, "/content") || strings.HasSuffix(req.HTTP.URL.Path, "/results")
	return r.readFreeForm(req, (isJSON || isPage) && !isFile && r.Status == http.StatusOK && (method == http.MethodGet || method == http.MethodPost))
}

func (r *Reply) read(req *Request, limit int64) (err error) {
	var read int64
	r.Body, err = httpbody.Read(r.Source, r.Length, limit, func(n int64) error {
		if read += n; read <= uncountedBytes {
			return nil
		}
		return req.Reserve(n)
	})
	if err == nil {
		r.Close()
	}
	return err
}

func (r *Reply) readError(req *Request) error {
	if err := r.read(req, maxErrorBytes); err != nil || r.Translation == nil {
		return err
	}
	message := cmp.Or(translate.ErrorMessage(r.Body), "provider "+r.Target.Provider+" answered: "+http.StatusText(r.Status))
	r.Body = []byte(req.Dialect.Error(dialect.NewFailure(r.Status, "upstream_error", message)))
	r.Header.Set("Content-Type", "application/json")
	return nil
}

func (r *Reply) readAnswer(req *Request) error {
	err := r.read(req, maxAnswerBytes)
	if err == nil && r.Translation != nil {
		r.Header.Set("Content-Type", "application/json")
		r.Body, err = r.Translation.Whole(r.Body)
	}
	if err == nil && (!bytes.HasPrefix(bytes.TrimSpace(r.Body), []byte("{")) || !isReadable(r.Body, req.Dialect)) {
		return translate.ErrGarbage
	}
	return err
}

// isReadable reports whether an answer is JSON. One that may hold tool calls must also be within
// jsonscan's depth, or a call nested deeply enough would pass without a review.
func isReadable(body []byte, d *dialect.Dialect) bool {
	if d.Converses() {
		if _, err := jsonscan.ParseLenient(body); !errors.Is(err, jsonscan.ErrTooMany) {
			return err == nil
		}
	}
	return dialect.IsJSON(body)
}

func (r *Reply) readFreeForm(req *Request, mustBeJSON bool) error {
	limit := int64(maxFreeFile)
	if mustBeJSON {
		limit = maxFreeJSON
	}
	switch err := r.read(req, limit); {
	case errors.Is(err, httpbody.ErrTooLarge):
		r.Form, r.Source, r.Body = Download, io.MultiReader(bytes.NewReader(r.Body), r.Source), nil
	case err != nil:
		return err
	case mustBeJSON && !dialect.IsJSON(r.Body):
		return translate.ErrGarbage
	}
	return nil
}

// Comments may come before a stream's first event. The client is kept waiting for only so many, and so long.
const peekBytes, peekTime = 64 << 10, 15 * time.Second

// peek finds out whether a reply with status 200 is an error all the same. It reads a stream up to its first event.
func (r *Reply) peek(d *dialect.Dialect) error {
	if r.Form != Events {
		r.isError = r.Status == http.StatusOK && gjson.GetBytes(r.Body, "error").Type != gjson.Null
		return nil
	}
	trial, seen := (&dialect.Answer{Dialect: d}).NewStream(), []byte(nil)
	for began := time.Now(); trial.Events == 0 && len(seen) < peekBytes && time.Since(began) < peekTime; {
		seen = slices.Grow(seen, 2<<10)
		n, err := r.Source.Read(seen[len(seen):cap(seen)])
		seen = seen[:len(seen)+n]
		_, _ = trial.Push(seen[len(seen)-n:]) // so little cannot pass a limit
		if err != nil {
			_, _ = trial.Close(nil) // which takes a last event that lacks its blank line
			if trial.Events == 0 {
				return err
			}
		}
	}
	if r.isError = trial.FailedAtOnce(); r.isError {
		r.Close()
		r.Source = bytes.NewReader(seen)
	} else {
		r.Source = io.MultiReader(bytes.NewReader(seen), r.Source)
	}
	return nil
}
