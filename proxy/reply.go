package proxy

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/answer"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/internal/translate"
	"github.com/sluice-proxy/sluice/internal/wire"
)

// Bounds on an answer that is read whole. A large batch of embeddings is the largest.
const maxAnswerBytes, maxErrorBytes = 512 << 20, 4 << 20

// A reply is a provider's answer, in the client's dialect and with its markers still in it.
type reply struct {
	target   plan.Target
	exchange *translate.Exchange // if it was translated
	status   int
	header   http.Header
	length   int64

	// The content is either all in body, or yet to come from source.
	body     []byte
	source   io.Reader
	isEvents bool
	watchdog *watchdog // through which source is read
	closers  []func()

	plan   plan.Plan
	answer *answer.Answer
}

func (r *reply) close() {
	if r == nil {
		return
	}
	for _, closer := range slices.Backward(r.closers) {
		closer()
	}
	r.closers = nil
}

// start reads as much of the reply as is needed before the client hears of it:
// all of it, unless it is a stream or media.
func (r *reply) start(dialect wire.Dialect, wantsStream, peek bool) error {
	if r.status >= http.StatusMultipleChoices && r.status < http.StatusBadRequest && r.status != http.StatusNotModified {
		// Passed on, it would have the client send its own, unredacted request there.
		return refusal.New(http.StatusBadGateway, "upstream_redirect", "provider %s answered with a redirect, which sluice does not follow; correct its base_url", r.target.Provider)
	}
	if r.length != 0 {
		content, compressed, err := decoded(r.source, r.header)
		if err != nil {
			return err
		}
		if r.source, r.closers = content, append(r.closers, func() { content.Close() }); compressed {
			r.length = -1
		}
	}

	kind, ok := strings.ToLower(r.header.Get("Content-Type")), r.status < http.StatusMultipleChoices
	isJSON := strings.HasPrefix(kind, "application/json")
	switch {
	case !ok:
		return r.readWhole(dialect, maxErrorBytes)
	case r.exchange != nil && wantsStream:
		r.isEvents, r.source = true, r.exchange.Stream(r.source)
		r.header.Set("Content-Type", "text/event-stream")
	case r.exchange == nil && (strings.HasPrefix(kind, "text/event-stream") || wantsStream && dialect.Generates() && !isJSON):
		r.isEvents = true
	case dialect != wire.Other || !strings.HasPrefix(kind, "audio/") && !strings.HasPrefix(kind, "video/") && !strings.HasPrefix(kind, "image/"):
		return r.readWhole(dialect, maxAnswerBytes)
	}
	if !peek {
		return nil
	}
	first := make([]byte, streamBuffer)
	n, err := io.ReadAtLeast(r.source, first, 1)
	r.source = io.MultiReader(bytes.NewReader(first[:n]), r.source)
	return err
}

func (r *reply) readWhole(dialect wire.Dialect, limit int64) (err error) {
	defer r.close()
	// The provider's word on the length is not trusted with more than a modest buffer.
	if r.body, err = readAll(r.source, min(r.length, 4<<20), limit, func(int64) error { return nil }); err != nil {
		return err
	}
	if r.source = nil; r.exchange == nil {
		return nil
	}
	r.header.Set("Content-Type", "application/json")
	if r.status < http.StatusMultipleChoices {
		r.body, err = r.exchange.Answer(r.body)
		return err
	}
	message := cmp.Or(translate.ErrorMessage(r.body), "provider "+r.target.Provider+" answered: "+http.StatusText(r.status))
	r.body = []byte(answer.Error(dialect, r.status, "upstream_error", message))
	return nil
}
