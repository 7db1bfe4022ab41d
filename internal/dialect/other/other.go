// Package other serves the routes that have no dialect of their own, such as files, batches and audio.
package other

import (
	"net/http"
	"strings"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/chat"
	"github.com/sluice-proxy/sluice/internal/dialect/messages"
	"github.com/sluice-proxy/sluice/internal/dialect/responses"
	"github.com/sluice-proxy/sluice/internal/dialect/sse"
)

var openAI, anthropic = like(chat.Dialect), like(messages.Dialect)

// vault stores a credential at Anthropic, for the provider to use on the client's behalf.
var vault = func() *dialect.Dialect {
	d := like(messages.Dialect)
	d.SecretField = "auth"
	return d
}()

// retelling serves the routes that take a conversation of Responses, to compact or to count it.
var retelling = func() *dialect.Dialect {
	d := like(chat.Dialect)
	d.Retold, d.ShownAs = responses.Dialect.Conversation, responses.Dialect.ShownAs
	return d
}()

// media holds the dialects of the routes that make something other than text, by the start of their paths.
var media = map[string]*dialect.Dialect{"/v1/audio/speech": making(dialect.Speech), "/v1/images/": making(dialect.Image), "/v1/videos": making(dialect.Video)}

func making(medium string) *dialect.Dialect {
	d := like(chat.Dialect)
	d.Makes = medium
	return d
}

// like returns a free-form dialect whose clients read the errors of d.
func like(d *dialect.Dialect) *dialect.Dialect {
	return &dialect.Dialect{
		Name: "other", Family: d.Family, FreeForm: true, Error: d.Error, ErrorEvent: d.ErrorEvent,
		NewProtocol: func(s *dialect.Stream) dialect.Protocol { return &stream{s: s} },
	}
}

// For returns the dialect of a request to such a route.
func For(r *http.Request) *dialect.Dialect {
	if rest, ok := strings.CutPrefix(r.URL.Path, "/v1/vaults/"); ok && strings.Contains(rest, "/credentials") {
		return vault
	}
	if r.Header.Get("Anthropic-Version") != "" || strings.HasPrefix(r.URL.Path, messages.Dialect.Path) {
		return anthropic
	}
	if r.URL.Path == responses.Dialect.Path+"/compact" || r.URL.Path == responses.Dialect.Path+"/input_tokens" {
		return retelling
	}
	for start, d := range media {
		if strings.HasPrefix(r.URL.Path, start) {
			return d
		}
	}
	return openAI
}

// A stream is read like chat's if its first event has choices, and otherwise like one of Responses.
type stream struct {
	s      *dialect.Stream
	like   dialect.Protocol
	isChat bool
}

func (o *stream) Handle(e *sse.Event) {
	if o.like == nil {
		d := responses.Dialect
		if o.isChat = e.JSON().Get("choices").Exists(); o.isChat {
			d = chat.Dialect
		}
		o.like = d.NewProtocol(o.s)
	}
	o.like.Handle(e)
}

// Complete is true unless the stream is chat's, since no other last event is known.
func (o *stream) Complete() bool { return !o.isChat || o.like.Complete() }

// Release has nothing to send: calls are held only in conversations.
func (o *stream) Release() {}
