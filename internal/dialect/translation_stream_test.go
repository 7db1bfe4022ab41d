package dialect_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/anthropics/anthropic-sdk-go"
	anthropicsse "github.com/anthropics/anthropic-sdk-go/packages/ssestream"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	_ "github.com/sluice-proxy/sluice/internal/seeded"
)

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }

func chunk(delta string) string { return `{"choices":[{"index":0,"delta":` + delta + `}]}` }

func callChunk(index int, id, name, arguments string) string {
	return chunk(string(translate.Encode(obj{"tool_calls": []obj{{"index": index, "id": id, "type": "function", "function": obj{"name": name, "arguments": arguments}}}})))
}

const (
	chatUsage = `"usage":{"prompt_tokens":10,"completion_tokens":5,"prompt_tokens_details":{"cached_tokens":4}}`
	finished  = `{"choices":[{"delta":{},"finish_reason":"stop"}]}`
)

// The same answer from each upstream: reasoning, text and two calls.
var (
	streams = map[*dialect.Dialect]string{
		Chat: events(chunk(`{"role":"assistant","reasoning_content":"hm"}`), chunk(`{"content":"He"}`), chunk(`{"content":"llo"}`),
			callChunk(0, "c1", "fs__read", `{"z"`), callChunk(1, "c2", "patch", `{"input":`), callChunk(0, "", "", `:1}`),
			callChunk(1, "", "", `"a\nb"}`), finished, `{"choices":[],`+chatUsage+`}`, "[DONE]"),
		Messages: events(`{"type":"message_start","message":{"usage":{"input_tokens":6,"cache_read_input_tokens":4,"output_tokens":1}}}`,
			`{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"hm"}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"abc"}}`, `{"type":"ping"}`,
			`{"type":"content_block_start","index":1,"content_block":{"type":"text","text":""}}`,
			`{"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"Hello"}}`,
			`{"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"c1","name":"fs__read","input":{}}}`,
			`{"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":"{\"z\":1}"}}`,
			`{"type":"content_block_start","index":3,"content_block":{"type":"tool_use","id":"c2","name":"patch","input":{}}}`,
			`{"type":"content_block_delta","index":3,"delta":{"type":"input_json_delta","partial_json":"{\"input\":\"a\\nb\"}"}}`,
			`{"type":"content_block_stop","index":3}`,
			`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":5}}`, `{"type":"message_stop"}`),
		Ollama: `{"message":{"thinking":"hm"},"done":false}
{"message":{"content":"Hello"},"done":false}
{"message":{"tool_calls":[{"id":"c1","function":{"name":"fs__read","arguments":{"z":1}}}]},"done":false}
{"message":{"tool_calls":[{"id":"c2","function":{"name":"patch","arguments":{"input":"a\nb"}}}]},"done":false}
{"message":{},"done":true,"done_reason":"stop","prompt_eval_count":10,"eval_count":5}
`,
	}
	answers = map[*dialect.Dialect]string{
		Chat: `{"choices":[{"finish_reason":"tool_calls","message":{"reasoning":"hm","content":"Hello","tool_calls":[
			{"id":"c1","function":{"name":"fs__read","arguments":"{\"z\":1}"}},
			{"id":"c2","function":{"name":"patch","arguments":"{\"input\":\"a\\nb\"}"}}]}}],` + chatUsage + `}`,
		Messages: `{"stop_reason":"tool_use","usage":{"input_tokens":6,"cache_read_input_tokens":4,"output_tokens":5},"content":[
			{"type":"thinking","thinking":"hm"},{"type":"text","text":"Hello"},{"type":"tool_use","id":"c1","name":"fs__read","input":{"z":1}},
			{"type":"tool_use","id":"c2","name":"patch","input":{"input":"a\nb"}}]}`,
		Ollama: `{"done":true,"prompt_eval_count":10,"eval_count":5,"message":{"thinking":"hm","content":"Hello","tool_calls":[
			{"id":"c1","function":{"name":"fs__read","arguments":{"z":1}}},{"id":"c2","function":{"name":"patch","arguments":{"input":"a\nb"}}}]}}`,
	}
)

func eachPair(t *testing.T, test func(t *testing.T, client, upstream *dialect.Dialect, x *translation)) {
	for client, request := range conversations {
		request = strings.Replace(request, `"parallel_tool_calls":false,`, "", 1)
		for _, upstream := range servers {
			if client != upstream {
				t.Run(client.Name+"/"+upstream.Name, func(t *testing.T) { test(t, client, upstream, translated(t, client, upstream, request)) })
			}
		}
	}
}

// accumulate reads a stream with the client's official SDK and returns the answer that it builds, as JSON.
func accumulate(client *dialect.Dialect, stream io.Reader) ([]byte, error) {
	resp := &http.Response{Header: http.Header{}, Body: io.NopCloser(stream)}
	var errs []error
	switch client {
	case Messages:
		var m anthropic.Message
		s := anthropicsse.NewStream[anthropic.MessageStreamEventUnion](anthropicsse.NewDecoder(resp), nil)
		for s.Next() {
			errs = append(errs, m.Accumulate(s.Current()))
		}
		return []byte(m.RawJSON()), errors.Join(append(errs, s.Err())...)
	case Chat:
		var acc openai.ChatCompletionAccumulator
		s := ssestream.NewStream[openai.ChatCompletionChunk](ssestream.NewDecoder(resp), nil)
		for s.Next() {
			if !acc.AddChunk(s.Current()) {
				errs = append(errs, errors.New("the accumulator refused a chunk"))
			}
		}
		return translate.Encode(acc.ChatCompletion), errors.Join(append(errs, s.Err())...)
	case Completions:
		var all string
		s := ssestream.NewStream[openai.Completion](ssestream.NewDecoder(resp), nil)
		for s.Next() {
			for _, choice := range s.Current().Choices {
				all += choice.Text
			}
		}
		return translate.Encode(obj{"choices": []obj{{"text": all}}, "usage": s.Current().Usage}), s.Err()
	}
	return accumulateResponse(resp)
}

// accumulateResponse also checks that events are numbered, and that deltas, items and the final response agree.
func accumulateResponse(resp *http.Response) ([]byte, error) {
	var acc responses.ResponseAccumulator
	var items []string
	deltas := map[string]string{}
	s := ssestream.NewStream[responses.ResponsesServerEventUnion](ssestream.NewDecoder(resp), nil)
	for n := int64(0); s.Next(); n++ {
		e := gjson.Parse(s.Current().RawJSON())
		if err := acc.AddEvent(s.Current()); err != nil || e.Get("sequence_number").Int() != n {
			return nil, errors.Join(err, fmt.Errorf("event %d: %s", n, e.Raw))
		}
		deltas[e.Get("item_id").Str] += e.Get("delta").Str
		if e.Get("type").Str == "response.output_item.done" {
			items = append(items, e.Get("item").Raw)
		}
		said := translate.First(e, "text", "arguments", "input", "part.text", "item.arguments", "item.input", "item.content.0.text", "item.summary.0.text")
		if said.Type == gjson.String && said.Str != deltas[translate.First(e, "item_id", "item.id").Str] {
			return nil, fmt.Errorf("disagrees with its deltas: %s", e.Raw)
		}
	}
	final, err := acc.ReconstructedResponse()
	if err = errors.Join(s.Err(), err); err != nil {
		return nil, err
	}
	if output := gjson.Get(final.RawJSON(), "output").Raw; output != "["+strings.Join(items, ",")+"]" {
		return nil, fmt.Errorf("the output %s disagrees with the items %s", output, items)
	}
	return []byte(final.RawJSON()), nil
}

func TestAnswersThroughTheSDKs(t *testing.T) {
	eachPair(t, func(t *testing.T, client, upstream *dialect.Dialect, x *translation) {
		whole, err := x.Whole([]byte(answers[upstream]))
		if err != nil {
			t.Fatal(err)
		}
		windows := "\ufeff" + strings.ReplaceAll(streams[upstream], "\n", "\r\n")
		streamed, err := accumulate(client, x.Stream(iotest.OneByteReader(strings.NewReader(windows))))
		if err != nil {
			t.Fatal(err)
		}
		cached := 4
		if upstream == Ollama {
			cached = 0
		}
		tokens := fmt.Sprintf("[10,5,%d]", cached)
		for _, body := range [][]byte{whole, streamed} {
			switch client {
			case Chat:
				expect(t, body, "choices.0.[finish_reason,message.content,message.tool_calls.#.[id,function.name,function.arguments]]",
					`["tool_calls","Hello",[["c1","fs__read","{\"z\":1}"],["c2","patch","{\"input\":\"a\\nb\"}"]]]`)
				expect(t, body, "usage.[prompt_tokens,completion_tokens,prompt_tokens_details.cached_tokens]", tokens)
				expect(t, whole, "choices.0.message.reasoning_content", `"hm"`)
			case Completions:
				expect(t, body, "[choices.0.text,usage.total_tokens]", `["Hello",15]`)
			case Messages:
				expect(t, body, "[stop_reason,content]", `["tool_use",[{"type":"thinking","thinking":"hm","signature":"sluice"},{"type":"text","text":"Hello"},
					{"type":"tool_use","id":"c1","name":"fs__read","input":{"z":1}},{"type":"tool_use","id":"c2","name":"patch","input":{"input":"a\nb"}}]]`)
				expect(t, body, "usage.[input_tokens,output_tokens,cache_read_input_tokens]", fmt.Sprintf("[%d,5,%d]", 10-cached, cached))
			default:
				expect(t, body, "output.#.[type,summary.0.text,content.0.text,call_id,namespace,name,arguments,input]", `[["reasoning","hm"],["message","Hello"],
					["function_call","c1","fs","read","{\"z\":1}"],["custom_tool_call","c2","patch","a\nb"]]`)
				expect(t, body, `[status,output.#(id%"rs_sluice*").type]`, `["completed","reasoning"]`)
				expect(t, body, "usage.[input_tokens,output_tokens,input_tokens_details.cached_tokens]", tokens)
			}
		}
	})
}

func looksComplete(stream []byte) bool {
	for _, last := range []string{"data: [DONE]", "event: message_stop", "event: response.completed", "event: response.incomplete"} {
		if bytes.Contains(stream, []byte("\n"+last+"\n")) {
			return true
		}
	}
	return false
}

func TestBrokenStreamsNeverLookComplete(t *testing.T) {
	eachPair(t, func(t *testing.T, client, upstream *dialect.Dialect, x *translation) {
		full := strings.TrimSpace(streams[upstream])
		start, rest, _ := strings.Cut(full, "\n")
		broken := []string{start + "\n\n<html>\n\n" + rest, start + "\n\ndata: {\"a\n\n" + rest, start + "\n\ndata: {}\n\n" + rest}
		whole := len(full)
		if upstream == Chat { // some servers send nothing after the finish reason
			whole = strings.Index(full, finished) + len(finished)
			if out, err := io.ReadAll(x.Stream(strings.NewReader(full[:whole] + "\n\n"))); err != nil || !looksComplete(out) {
				t.Errorf("without [DONE]: %v and %s", err, out)
			}
		}
		for i := range whole {
			broken = append(broken, full[:i])
		}
		for _, in := range broken {
			if out, err := io.ReadAll(x.Stream(strings.NewReader(in))); err == nil || looksComplete(out) {
				t.Fatalf("%q gave %v and %s", in, err, out)
			}
		}

		failure := events(`{"type":"error","error":{"type":"overloaded_error","message":"too busy"}}`)
		if upstream == Ollama {
			failure = `{"error":"too busy"}` + "\n"
		}
		for _, in := range []string{failure, start + "\n\n" + failure + rest} {
			out, err := io.ReadAll(x.Stream(strings.NewReader(in)))
			_, raised := accumulate(client, bytes.NewReader(out))
			if err != nil || looksComplete(out) || raised == nil || !bytes.Contains(out, []byte("too busy")) {
				t.Errorf("an error event gave %v, %v and %s", err, raised, out)
			}
		}
	})
}

func TestEventsLeaveAsTheyArrive(t *testing.T) {
	var in bytes.Buffer // reading past what has arrived would end the stream
	out := translated(t, Messages, Chat, conversations[Messages]).Stream(&in)
	big := strings.Repeat("x", 8<<20)
	p := make([]byte, 9<<20)
	for _, step := range [][2]string{
		{": ping\n\n", ": keep-alive"}, {events(chunk(`{"content":"` + big + `"}`)), big}, {events(callChunk(0, "c", "f", `{"part`)), `{\"part`},
	} {
		in.WriteString(step[0])
		n, err := out.Read(p)
		if got := string(p[:n]); err != nil || !strings.Contains(got, step[1]) || !strings.HasSuffix(got, "\n\n") {
			t.Fatalf("%.40q gave %.200q, %v", step[0], got, err)
		}
	}
}

func TestServersWaysOfCalling(t *testing.T) {
	x := translated(t, Messages, Chat, conversations[Messages])
	for name, chunks := range map[string][]string{
		"one index":     {callChunk(0, "a", "fn", `{}`), callChunk(0, "b", "g", `{"z":1}`)},
		"no ids":        {callChunk(0, "", "fn", `{}`), callChunk(0, "", "g", `{"z":1}`)},
		"no arguments":  {callChunk(0, "a", "fn", ""), callChunk(1, "b", "g", `{"z":1}`)},
		"split name":    {callChunk(0, "a", "f", ""), callChunk(0, "", "n", `{}`), callChunk(1, "b", "g", `{"z":1}`)},
		"repeated name": {callChunk(0, "a", "fn", `{`), callChunk(0, "a", "fn", `}`), callChunk(1, "b", "g", `{"z":1}`)},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := accumulate(Messages, x.Stream(strings.NewReader(events(append(chunks, finished, "[DONE]")...))))
			if err != nil {
				t.Fatal(err)
			}
			expect(t, got, "[stop_reason,content.#.[name,input]]", `["tool_use",[["fn",{}],["g",{"z":1}]]]`)
		})
	}
}

func TestLimitsAndRefusals(t *testing.T) {
	const (
		cut     = `{"choices":[{"finish_reason":"length","message":{"tool_calls":[{"id":"c","function":{"name":"f","arguments":"{\"z"}}]}}]}`
		refusal = `{"choices":[{"finish_reason":"stop","message":{"refusal":"No."}}]}`
	)
	for _, tc := range []struct {
		client, upstream   *dialect.Dialect
		answer, path, want string
	}{
		{Messages, Chat, cut, "[stop_reason,content.0.input]", `["max_tokens",{}]`},
		{Messages, Chat, refusal, "[stop_reason,content.0.text]", `["refusal","No."]`},
		{Responses, Chat, cut, "[status,incomplete_details.reason,output.0.status]", `["incomplete","max_output_tokens","incomplete"]`},
		{Responses, Chat, refusal, "output.0.content", `[{"type":"refusal","refusal":"No."}]`},
		{Chat, Messages, `{"content":[],"stop_reason":"max_tokens"}`, "choices.0.finish_reason", `"length"`},
		{Chat, Ollama, answers[Ollama], "choices.0.message.tool_calls.#", `1`}, // parallel_tool_calls is off
	} {
		got, _ := translated(t, tc.client, tc.upstream, conversations[tc.client]).Whole([]byte(tc.answer))
		expect(t, got, tc.path, tc.want)
	}
	eachPair(t, func(t *testing.T, _, _ *dialect.Dialect, x *translation) {
		for _, bad := range []string{"", "{}", "[]", `{"error":"e"}`, `{"done":false}`} {
			if got, err := x.Whole([]byte(bad)); err == nil {
				t.Errorf("%q gave %s", bad, got)
			}
		}
	})
}

func TestAnyInterleavingOfCalls(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		values := rapid.SliceOfN(rapid.String(), 1, 4).Draw(rt, "values")
		var chunks []string
		var left [][]rune
		total := 0
		for i, value := range values {
			chunks = append(chunks, callChunk(i, fmt.Sprint("c", i), "f", ""))
			left = append(left, []rune(string(translate.Encode(obj{"v": value}))))
			total += len(left[i])
		}
		for total > 0 {
			i := rapid.IntRange(0, len(left)-1).Draw(rt, "call")
			for len(left[i]) == 0 {
				i = (i + 1) % len(left)
			}
			n := rapid.IntRange(1, len(left[i])).Draw(rt, "length")
			chunks = append(chunks, callChunk(i, "", "", string(left[i][:n])))
			left[i], total = left[i][n:], total-n
		}
		in := events(append(chunks, finished, "[DONE]")...)
		for client, path := range map[*dialect.Dialect]string{Messages: "content.%d.input", Responses: "output.%d.arguments"} {
			got, err := accumulate(client, translated(t, client, Chat, conversations[client]).Stream(strings.NewReader(in)))
			for i, value := range values {
				if arguments := gjson.GetBytes(got, fmt.Sprintf(path, i)).String(); err != nil || gjson.Get(arguments, "v").Str != value {
					rt.Fatalf("%s: call %d in %s, %v", client.Name, i, got, err)
				}
			}
		}
	})
}

func FuzzAnswer(f *testing.F) {
	var exchanges []*translation
	for _, upstream := range servers {
		f.Add([]byte(streams[upstream]))
		f.Add([]byte(answers[upstream]))
		for client, request := range conversations {
			if client != upstream {
				exchanges = append(exchanges, translated(f, client, upstream, request))
			}
		}
	}
	f.Fuzz(func(t *testing.T, in []byte) {
		for _, x := range exchanges {
			if out, err := x.Whole(in); err == nil && !json.Valid(out) {
				t.Errorf("not JSON: %s", out)
			}
			out, err := io.ReadAll(x.Stream(bytes.NewReader(in)))
			if err != nil && looksComplete(out) || len(out) > 0 && !bytes.HasSuffix(out, []byte("\n\n")) {
				t.Errorf("%v with %s", err, out)
			}
		}
	})
}

func BenchmarkStreamEvent(b *testing.B) {
	in := strings.Repeat(events(chunk(`{"content":"word "}`)), b.N) + events(finished, "[DONE]")
	if _, err := io.Copy(io.Discard, translated(b, Messages, Chat, conversations[Messages]).Stream(strings.NewReader(in))); err != nil {
		b.Fatal(err)
	}
}
