package dialect_test

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http/httptest"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/catalog"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/chat"
	"github.com/sluice-proxy/sluice/internal/dialect/completions"
	"github.com/sluice-proxy/sluice/internal/dialect/messages"
	"github.com/sluice-proxy/sluice/internal/dialect/ollama"
	"github.com/sluice-proxy/sluice/internal/dialect/other"
	"github.com/sluice-proxy/sluice/internal/dialect/responses"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
)

// The tests here cross dialects. Those of one dialect are beside it.
var (
	Chat, Responses, Messages = chat.Dialect, responses.Dialect, messages.Dialect
	Completions, Ollama       = completions.Dialect, ollama.Dialect
	Other                     = other.For(httptest.NewRequest("POST", "/v1/files", nil))

	servers = []*dialect.Dialect{Chat, Messages, Ollama}
)

type obj = translate.Object

// A translation is a translated request that awaits its answer.
type translation struct {
	*dialect.Translation
	client  *dialect.Dialect
	Request []byte
}

func translated(t testing.TB, client, server *dialect.Dialect, request string) *translation {
	t.Helper()
	body, x, err := dialect.Translate(client, server, []byte(request), target(request))
	if err != nil {
		t.Fatalf("%s to %s: %v", client.Name, server.Name, err)
	}
	return &translation{x, client, body}
}

var models = catalog.Builtin()

// target returns what the catalogue knows of a request's model.
func target(request string) *dialect.Target {
	return &dialect.Target{Model: models.Guess("any", gjson.Get(request, "model").Str), DefaultMaxTokens: 777}
}

// Stream returns the client's events, and reads no more of the provider's than it needs for the next.
func (x *translation) Stream(provider io.Reader) io.Reader {
	return &streamReader{from: provider, stream: (&dialect.Answer{Dialect: x.client, Translation: x.Translation}).NewStream()}
}

type streamReader struct {
	from   io.Reader
	stream *dialect.Stream
	buf    [4096]byte
	out    bytes.Buffer
	err    error
}

func (r *streamReader) Read(p []byte) (int, error) {
	for r.out.Len() == 0 {
		if r.err != nil {
			return 0, r.err
		}
		n, readErr := r.from.Read(r.buf[:])
		out, err := r.stream.Push(r.buf[:n])
		r.out.Write(out)
		if err = cmp.Or(err, readErr); err != nil {
			if errors.Is(err, io.EOF) {
				err = nil
			}
			out, err = r.stream.Close(err)
			r.out.Write(out)
			r.err = cmp.Or(err, io.EOF)
		}
	}
	return r.out.Read(p)
}
