package chat

import (
	"fmt"
	"testing"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

func TestEachCallGetsItsOwnIndex(t *testing.T) {
	type delta struct {
		given               int
		id, name, arguments string
		want                int
	}
	for way, deltas := range map[string][]delta{
		"as OpenAI":            {{0, "a", "f", "", 0}, {1, "b", "f", "", 1}, {0, "", "", "{}", 0}, {1, "", "", "{}", 1}},
		"as Gemini":            {{0, "a", "f", "{}", 0}, {0, "b", "f", "{}", 1}, {0, "", "g", "{}", 2}},
		"a new id every time":  {{0, "a", "f", "", 0}, {0, "b", "f", `{"a":`, 0}, {0, "c", "f", "1}", 0}},
		"an object inside":     {{0, "a", "f", `{"a":{}`, 0}, {0, "b", "f", "}", 0}},
		"no ids":               {{0, "", "f", "{}", 0}, {0, "", "f", "{}", 1}},
		"a name in pieces":     {{0, "a", "get", "", 0}, {0, "", "_time", "", 0}, {0, "", "", "{}", 0}},
		"interleaved by id":    {{0, "a", "f", "{", 0}, {0, "b", "g", "{", 1}, {0, "a", "", "}", 0}, {0, "b", "", "}", 1}},
		"onto an index in use": {{0, "a", "f", "{}", 0}, {0, "b", "g", "{}", 1}, {1, "c", "h", "{", 2}, {1, "", "", "}", 2}},
	} {
		s := stream{Stream: new(dialect.Stream)}
		for i, d := range deltas {
			v, _ := jsonscan.Parse(fmt.Appendf(nil, `{"index":%d,"id":%q,"function":{"name":%q,"arguments":%q}}`, d.given, d.id, d.name, d.arguments))
			if got := s.indexOf(dialect.Position{Inner: d.given}, v); got != d.want {
				t.Errorf("%s: delta %d has index %d, want %d", way, i, got, d.want)
			}
		}
	}
}
