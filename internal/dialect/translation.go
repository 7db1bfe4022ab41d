package dialect

import (
	"bytes"
	"cmp"
	"errors"
	"io"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/dialect/sse"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/usage"
)

// A Translation lets a client of one dialect use a model that is served in another.
type Translation struct {
	client, server *Dialect
	request        *translate.Request
	// usage is that of a whole answer. The client's dialect may have no place for all of it.
	usage *usage.Tokens
}

// Translate returns a request's body in the server's dialect, fit for the target, and the Translation of its answer.
func Translate(client, server *Dialect, body []byte, t *Target) ([]byte, *Translation, error) {
	if client.Client.ReadRequest == nil || server.Server.WriteRequest == nil || client == server {
		return nil, nil, &translate.Unsupported{Field: "a " + client.Name + " request", Fix: "call it through the " + server.Name + " API"}
	}
	body, request, err := translate.Convert(client.Client, server.Server, body, t)
	if err == nil {
		body, err = rewritten(body, func(root jsonscan.Value) []jsonscan.Edit { return server.Adapt(root, t) })
	}
	if err == nil {
		body, err = server.Mend(body, t)
	}
	return body, &Translation{client: client, server: server, request: request}, err
}

// Omitted lists the fields and the types of optional tools that the model did not get.
func (t *Translation) Omitted() []string { return t.request.Omitted }

// Whole translates a whole answer that came with status 200.
func (t *Translation) Whole(body []byte) ([]byte, error) {
	a, err := t.server.Server.Read(t.request, body)
	if err != nil {
		return nil, err
	}
	t.usage = new(a.Usage)
	return t.client.Client.Write(a)
}

// A translator turns a provider's stream into the client's events. It reads it with the same
// Protocol that would pass it on untranslated, so the two agree on errors, calls and the end.
type translator struct {
	in     *Stream
	read   func(*translate.Answer, gjson.Result) error
	out    *translate.Stream
	halves halves
	err    error // io.EOF after the last event
}

func (t *Translation) newTranslator() *translator {
	r := &translator{
		in: (&Answer{Dialect: t.server}).NewStream(), read: t.server.Server.ReadEvent,
		out: t.client.Client.NewStream(translate.NewAnswer(t.request)), halves: halves{},
	}
	r.in.sink = func(e *sse.Event) {
		if r.err == nil {
			r.err = r.take(e)
		}
	}
	return r
}

func (t *translator) take(e *sse.Event) error {
	switch root := e.JSON(); {
	case t.in.Failed():
		t.out.Fail(root.Get("error").Get("type").Str(), cmp.Or(translate.ErrorMessage(e.Data), "the provider reported an error"))
		return io.EOF
	case e.Garbled:
		return translate.ErrGarbage
	case bytes.HasPrefix(e.Raw, []byte(":")) || root.Get("type").Str() == "ping":
		t.out.Out.KeepAlive()
		return nil
	case len(e.Data) == 0:
		return nil
	case root.Kind() == jsonscan.Object:
		data, err := t.halves.join(e)
		if err == nil {
			err = t.read(t.out.Answer, gjson.ParseBytes(data))
		}
		if err != nil {
			return err
		}
	case !t.in.ended:
		return translate.ErrGarbage
	}
	return t.write()
}

func (t *translator) write() error {
	if t.out.Done = t.in.ended; t.in.Usage != nil {
		t.out.Usage = *t.in.Usage
	}
	if err := t.out.Write(); err != nil || !t.out.Done {
		return err
	}
	return io.EOF
}

// push returns the client's events for the provider's next bytes.
func (t *translator) push(chunk []byte) ([]byte, error) {
	if t.out.Out.Reset(); t.out.Out.Cap() > 64<<10 {
		t.out.Out = translate.Events{}
	}
	_, err := t.in.Push(chunk)
	return t.out.Out.Bytes(), cmp.Or(t.err, err)
}

// close returns the client's last events, and why the answer is not whole, or nil.
func (t *translator) close(cause error) ([]byte, error) {
	if t.out.Out.Reset(); t.err == nil {
		if cause = t.in.end(cause); cause == nil && t.err == nil {
			t.err = t.write()
		}
	}
	if errors.Is(t.err, io.EOF) {
		return t.out.Out.Bytes(), nil
	}
	return t.out.Out.Bytes(), cmp.Or(t.err, cause)
}
