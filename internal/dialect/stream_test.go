package dialect_test

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/dialect"
	_ "github.com/sluice-proxy/sluice/internal/seeded"
	"github.com/sluice-proxy/sluice/internal/usage"
	"github.com/sluice-proxy/sluice/redact"
	"github.com/sluice-proxy/sluice/router"
)

type blockRm struct{}

func (blockRm) Holds(name string) bool { return name != "note" }

func (blockRm) Review(call router.Call) dialect.Review {
	if strings.Contains(call.Arguments, "rm") {
		return dialect.Review{Blocked: "no"}
	}
	return dialect.Review{}
}

func testVault() (*redact.Vault, string) {
	vault := redact.NewVault([]byte("key"), "")
	return vault, vault.Marker(detect.Email, `a"b`)
}

func pass(d *dialect.Dialect, stream []byte, next func() int) string {
	vault, _ := testVault()
	s := (&dialect.Answer{Dialect: d, Restorer: redact.Restorer{Vault: vault}, Guard: blockRm{}}).NewStream()
	var all bytes.Buffer
	for len(stream) > 0 {
		n := min(next(), len(stream))
		chunk := bytes.Clone(stream[:n])
		out, _ := s.Push(chunk)
		all.Write(out)
		clear(chunk) // the proxy reads into one buffer again and again
		stream = stream[n:]
	}
	out, _ := s.Close(nil)
	return all.String() + string(out)
}

func TestReadsMayEndAtAnyByte(t *testing.T) {
	_, marker := testVault()
	content := func(json string) string { return `data: {"choices":[{"delta":{"content":"` + json + `"}}]}` + "\n\n" }
	// Half an emoji stands beside each half of the marker.
	in := content(`\ude00`+marker[:9]) + ": ping\n" + content(marker[9:]+`\ud83d`) + "data: [DONE]\n\n"
	want := content(`\ude00`) + ": ping\n" + content(`a\"b\ud83d`) + "data: [DONE]\n\n"
	rapid.Check(t, func(t *rapid.T) {
		ending := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line ending")
		got := pass(Chat, []byte(strings.ReplaceAll(in, "\n", ending)), func() int { return rapid.IntRange(1, 40).Draw(t, "read") })
		if got != strings.ReplaceAll(want, "\n", ending) {
			t.Fatalf("got %q", got)
		}
	})
}

func FuzzStream(f *testing.F) {
	_, m := testVault()
	f.Add(`data: {"choices":[{"index":0,"delta":{"content":"r","tool_calls":[{"index":0,"function":{"arguments":"rm"}},{"id":"x","function":{"arguments":"`+m+`"}}]},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]", uint8(7))
	f.Add("event: content_block_start\n"+`data: {"type":"content_block_start","index":1,"content_block":{"type":"tool_use","name":"sh","input":{}}}`+"\n\n"+
		`data: {"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"rm `+m+`"}}`+"\n\n"+`data: {"type":"message_stop"}`+"\n\n", uint8(0))
	f.Add(`data: {"type":"response.output_item.added","output_index":0,"sequence_number":1,"item":{"type":"function_call","arguments":"rm"}}`+"\n\n"+
		`data: {"type":"response.output_text.delta","output_index":1,"delta":"`+m[:5]+`"}`+"\n\n"+`data: {"type":"response.completed","response":{}}`+"\n\n", uint8(200))
	f.Fuzz(func(t *testing.T, stream string, size uint8) {
		stream = strings.ReplaceAll(stream, "\r", "") // a held event may leave the second half of its CRLF behind
		for _, d := range []*dialect.Dialect{Chat, Messages, Responses} {
			whole := pass(d, []byte(stream), func() int { return len(stream) })
			if got := pass(d, []byte(stream), func() int { return int(size) + 1 }); got != whole {
				t.Fatalf("%s in pieces %q, whole %q", d.Name, got, whole)
			}
		}
	})
}

func TestUsageOfEveryDialect(t *testing.T) {
	for counts, want := range map[string]*usage.Tokens{
		`{"prompt_tokens":10,"completion_tokens":2,"prompt_tokens_details":{"cached_tokens":4}}`:           {Input: 10, Cached: 4, CacheWrite: 0, Output: 2},
		`{"input_tokens":10,"output_tokens":2,"input_tokens_details":{"cached_tokens":4}}`:                 {Input: 10, Cached: 4, CacheWrite: 0, Output: 2},
		`{"input_tokens":3,"output_tokens":2,"cache_read_input_tokens":4,"cache_creation_input_tokens":3}`: {Input: 10, Cached: 4, CacheWrite: 3, Output: 2},
		`null`: nil,
	} {
		var a dialect.Answer
		if _, err := a.Whole([]byte(`{"usage":` + counts + `}`)); err != nil || !reflect.DeepEqual(a.Usage, want) {
			t.Errorf("%s gave %+v", counts, a.Usage)
		}
	}
}

func BenchmarkPassEvent(b *testing.B) {
	vault, marker := testVault()
	event := func(text string) []byte {
		return []byte(`data: {"id":"c","object":"chat.completion.chunk","choices":[{"index":0,"delta":{"content":"` + text + `"},"finish_reason":null}]}` + "\n\n")
	}
	events := [][]byte{event("one "), event("word "), event(marker[:9]), event(marker[9:]), event(" and "), event("more")}
	s := (&dialect.Answer{Dialect: Chat, Restorer: redact.Restorer{Vault: vault}, Guard: blockRm{}}).NewStream()
	for i := 0; b.Loop(); i++ {
		if _, err := s.Push(events[i%len(events)]); err != nil {
			b.Fatal(err)
		}
	}
}
