// Package ollama is Ollama's native chat API, the only one of its APIs that can size the context.
// Only providers speak it.
package ollama

import (
	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/sse"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/usage"
)

type obj = translate.Object

// Dialect describes the API.
var Dialect = &dialect.Dialect{
	Name: "ollama", Path: "/api/chat", Family: dialect.OpenAI, Generates: true, Lines: true,
	NewProtocol: func(s *dialect.Stream) dialect.Protocol { return stream{s} },
	Server:      translate.Server{WriteRequest: writeRequest, ReadAnswer: readEvent, ReadEvent: readEvent},
}

type stream struct{ *dialect.Stream }

func (s stream) Handle(e *sse.Event) {
	switch root := e.JSON(); {
	case root.Get("error").Exists():
		s.Fail()
	case root.Get("done").True():
		s.Usage = new(readUsage(gjson.Parse(e.Text())))
		s.Finish()
	}
	s.Send(e)
}

func (stream) Complete() bool { return false }
func (stream) Release()       {}

func readUsage(v gjson.Result) usage.Tokens {
	return usage.Tokens{Input: usage.Count(v.Get("prompt_eval_count")), Output: usage.Count(v.Get("eval_count"))}
}
