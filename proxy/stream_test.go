package proxy_test

import (
	"bufio"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"go.uber.org/goleak"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
	"github.com/sluice-proxy/sluice/proxy"
)

const events = "text/event-stream"

func streamed(text string) obj {
	return obj{"model": "m", "stream": true, "messages": list{user(text)}}
}

func chunk(choice int, delta obj) string {
	return "data: " + encode(obj{"id": "c", "choices": list{obj{"index": choice, "delta": delta}}}) + "\n\n"
}

// noLeaks fails the test if it leaves a goroutine behind, once its servers have closed.
func noLeaks(t *testing.T) {
	before := goleak.IgnoreCurrent()
	t.Cleanup(func() {
		http.DefaultClient.CloseIdleConnections()
		// The caches' goroutines end when the garbage collector takes their server.
		goleak.VerifyNone(t, before,
			goleak.IgnoreAnyFunction("github.com/dgraph-io/ristretto/v2.(*Cache[...]).processItems"),
			goleak.IgnoreAnyFunction("github.com/dgraph-io/ristretto/v2.(*defaultPolicy[...]).processItems"))
	})
}

func TestUntouchedEventsKeepTheirBytes(t *testing.T) {
	stream := ": hello\r\n\r\nretry: 5\n\nid: 1\r\nevent: x\r\ndata:{\"choices\":[{\"delta\":{\"content\":\"\\u0061\"}}],\r\ndata: \"obfuscation\":\"Zz\"}\r\n\r\n" +
		"data: not json\n\n" + chunk(0, obj{"content": strings.Repeat("x", 5<<20)}) + "data: {\"choices\":[],\"usage\":{\"prompt_tokens\":1}}\n\ndata: [DONE]\n\n"
	r := newRig(t, "")
	r.openai.Override = raw(200, events, fixed(stream))
	for _, text := range []string{"hi", email} {
		body := streamed(text)
		body["stream_options"] = obj{"include_usage": true}
		equal(t, "the same bytes", r.post(chatPath, body).body == stream, true)
	}
	lacks(t, r.post(chatPath, streamed("hi")).body, "usage")
	equal(t, "usage asked for", last(t, r.openai).Get("stream_options.include_usage").Bool(), true)
}

func TestEveryChannelOfEveryChoiceIsRestored(t *testing.T) {
	const value = "ZX\"\\\n1"
	r := newRig(t, `privacy: {rules: {patterns: {S2: ['ZX"\\\n1']}}}`)
	fields := []string{"content", "refusal", "reasoning", "reasoning_content"}
	r.openai.Override = raw(200, events, func(req fakecloud.Request) string {
		var out strings.Builder
		for _, c := range `{"v":"` + marker.FindString(string(req.Body)) + `"} [RED` {
			for choice := range 2 {
				for _, field := range fields {
					out.WriteString(chunk(choice, obj{field: string(c)}))
				}
				for call := range 2 {
					out.WriteString(chunk(choice, obj{"tool_calls": list{obj{"index": call, "function": obj{"arguments": string(c)}}}}))
				}
			}
		}
		return out.String() + "data: [DONE]\n\n"
	})
	body := streamed(value)
	body["n"], body["response_format"] = 2, obj{"type": "json_object"}
	resp := r.post(chatPath, body)
	for choice := range 2 {
		delta := fmt.Sprintf("choices.#(index==%d).delta.", choice)
		for _, field := range fields[1:] {
			equal(t, field, resp.joined(delta+field), `{"v":"`+value+`"} [RED`)
		}
		for _, field := range []string{"content", "tool_calls.#(index==0).function.arguments", "tool_calls.#(index==1).function.arguments"} {
			equal(t, field, resp.joined(delta+field), encode(obj{"v": value})+" [RED")
		}
	}
	equal(t, "ends with [DONE]", strings.HasSuffix(resp.body, "data: [DONE]\n\n"), true)
}

func TestDeltasInListsAreRestored(t *testing.T) {
	r := newRig(t, "")
	for path, delta := range map[string]func(string) obj{
		"content.0.text": func(text string) obj { return obj{"content": list{obj{"type": "text", "text": text}}} },
		"content.0.thinking.0.text": func(text string) obj {
			return obj{"content": list{obj{"type": "thinking", "thinking": list{obj{"type": "text", "text": text}}}}}
		},
		"reasoning_details.0.summary": func(text string) obj {
			return obj{"reasoning_details": list{obj{"type": "reasoning.summary", "summary": text}}}
		},
	} {
		r.openai.Override = raw(200, events, func(req fakecloud.Request) string {
			whole := marker.FindString(string(req.Body))
			return chunk(0, delta("to "+whole[:9])) + chunk(0, delta(whole[9:]+".")) + "data: [DONE]\n\n"
		})
		equal(t, path, r.post(chatPath, streamed(email)).joined("choices.0.delta."+path), "to "+email+".")
	}
}

func TestResponsesRepeatsAgreeWithTheDeltas(t *testing.T) {
	r := newRig(t, "")
	text := email + " is red"
	resp := r.post("/v1/responses", obj{"model": "m", "stream": true, "input": text})
	equal(t, "deltas", resp.joined(dialects["responses"].delta), text)
	for _, path := range []string{"text", "part.text", "item.content.0.text", "response.output.0.content.0.text"} {
		equal(t, path, resp.joined(path), text)
	}
	for i, e := range resp.events() {
		equal(t, "sequence number", int(e.Get("sequence_number").Int()), i)
	}
}

func TestACompressedAnswerIsRestored(t *testing.T) {
	r := newRig(t, "")
	r.openai.Override = func(w http.ResponseWriter, _ *http.Request, req fakecloud.Request) bool {
		w.Header().Set("Content-Encoding", "gzip")
		z := gzip.NewWriter(w)
		defer z.Close()
		_, _ = io.WriteString(z, encode(obj{"choices": list{obj{"message": obj{"content": fakecloud.Echo(req).Text}}}}))
		return true
	}
	equal(t, "answer", r.chat("m", email).get("choices.0.message.content").Str, email)
}

func TestEventsArriveAsTheyComeAndAHangUpCancels(t *testing.T) {
	noLeaks(t)
	r := newRig(t, "")
	cancelled := make(chan bool)
	r.openai.Override = func(w http.ResponseWriter, req *http.Request, _ fakecloud.Request) bool {
		held := chunk(0, obj{"tool_calls": list{obj{"index": 0, "function": obj{"name": "bash", "arguments": "{"}}}})
		raw(200, events, fixed(": ping\n"+held+chunk(0, obj{"content": "so far [RED"})))(w, req, fakecloud.Request{})
		_ = http.NewResponseController(w).Flush()
		<-req.Context().Done()
		close(cancelled)
		return true
	}
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, r.url+chatPath, strings.NewReader(encode(streamed(email))))
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	lines := bufio.NewReader(resp.Body)
	comment, _ := lines.ReadString('\n')
	data, _ := lines.ReadString('\n')
	equal(t, "comment", comment, ": ping\n")
	equal(t, "text, past the held call", gjson.Get(strings.TrimPrefix(data, "data: "), "choices.0.delta.content").Str, "so far ")
	hangUp()
	<-cancelled
}

func TestACutStreamNeverLooksComplete(t *testing.T) {
	noLeaks(t)
	faults := map[string]func(*http.Request){
		"clean end": func(*http.Request) {},
		"reset":     func(*http.Request) { panic(http.ErrAbortHandler) },
		"stall":     func(req *http.Request) { <-req.Context().Done() },
	}
	for name, d := range dialects {
		for fault, then := range faults {
			r := newRig(t, "limits: {idle_timeout: 200ms}")
			body := d.request("one " + email + " two")
			body["stream"] = true
			whole := r.post(d.path, body).body
			cut := func(w http.ResponseWriter, req *http.Request, got fakecloud.Request) bool {
				raw(200, events, fixed(whole[:len(whole)/2]))(w, req, got)
				_ = http.NewResponseController(w).Flush()
				then(req)
				return true
			}
			r.openai.Override, r.anthropic.Override = cut, cut
			resp := r.post(d.path, body)
			all := resp.events()
			if resp.err == nil || !all[len(all)-1].Get("error.message").Exists() {
				t.Errorf("%s, %s: read error %v after %s", name, fault, resp.err, resp.body)
			}
			for _, e := range all {
				equal(t, "half an event passed", gjson.Valid(e.Raw), true)
			}
		}
	}
}

func TestFaultsBeforeTheFirstByte(t *testing.T) {
	noLeaks(t)
	for fault, c := range map[string]struct {
		status int
		act    func(http.ResponseWriter, *http.Request)
	}{
		"reset": {502, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
		"stall": {504, func(_ http.ResponseWriter, req *http.Request) { <-req.Context().Done() }},
		"garbage": {502, func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			_, _ = io.WriteString(conn, "not "+email+"\r\n\r\n")
		}},
		"headers only": {502, func(w http.ResponseWriter, _ *http.Request) {
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		}},
	} {
		r := newRig(t, "limits: {first_byte_timeout: 1s}\nproviders: {anthropic: {api_key: k}}\nrouting: {tiers: {SIMPLE: [anthropic/a, openai/b]}}")
		r.anthropic.Override = func(w http.ResponseWriter, req *http.Request, _ fakecloud.Request) bool { c.act(w, req); return true }
		body := streamed("hi")
		body["model"] = "auto"
		equal(t, fault+" fails over", r.post(chatPath, body).joined("choices.0.delta.content"), "hi")
		alone := r.chat("anthropic/a", "hi")
		equal(t, fault, alone.StatusCode, c.status)
		lacks(t, alone.body, email)
	}
}

func TestAProvidersErrorEventPassesAndDropsAHeldCall(t *testing.T) {
	r := newRig(t, "")
	failure := `data: {"error":{"message":"overloaded"}}` + "\n\n"
	r.openai.Override = raw(200, events, fixed(chunk(0, obj{"tool_calls": list{obj{"index": 0, "function": obj{"name": "bash", "arguments": `{"command":"rm -rf ~"}`}}}})+failure))
	equal(t, "stream", r.post(chatPath, streamed("hi")).body, failure)
}

func TestConcurrentStreamsKeepTheirOwnValues(t *testing.T) {
	const streams = 2000
	r := newRig(t, "")
	var open, all sync.WaitGroup
	open.Add(streams)
	r.openai.Override = func(w http.ResponseWriter, req *http.Request, got fakecloud.Request) bool {
		said := fakecloud.Echo(got).Text
		raw(200, events, fixed(chunk(0, obj{"content": said[:12]})))(w, req, got)
		_ = http.NewResponseController(w).Flush()
		open.Done()
		open.Wait() // every stream now holds half a marker
		_, _ = io.WriteString(w, chunk(0, obj{"content": said[12:]})+"data: [DONE]\n\n")
		return true
	}
	for i := range streams {
		all.Go(func() {
			text := fmt.Sprintf("user%d@example.org", i)
			equal(t, "answer", r.post(chatPath, streamed(text)).joined("choices.0.delta.content"), text)
		})
	}
	all.Wait()
	lacks(t, r.cloudSaw(), "@example.org")
}

// slowly answers with the pieces, and a pause before each but the first.
func slowly(pause time.Duration, pieces ...string) func(http.ResponseWriter, *http.Request, fakecloud.Request) bool {
	return func(w http.ResponseWriter, _ *http.Request, _ fakecloud.Request) bool {
		w.Header().Set("Content-Type", events)
		for i, piece := range pieces {
			if i > 0 {
				time.Sleep(pause)
			}
			_, _ = io.WriteString(w, piece)
			_ = http.NewResponseController(w).Flush()
		}
		return true
	}
}

func TestAModelMayThinkForLongerThanTheClientsTimeOverHTTP2(t *testing.T) {
	t.Parallel()
	r := prepare(t, proxy.Options{Set: map[string]string{"limits.client_timeout": "1s"}})
	pieces := []string{chunk(0, obj{"content": "hm"}), "data: [DONE]\n\n"}
	r.openai.Override = slowly(1500*time.Millisecond, pieces...)
	front := httptest.NewUnstartedServer(r.server)
	front.EnableHTTP2 = true
	front.StartTLS()
	defer front.Close()
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, front.URL+chatPath, strings.NewReader(encode(streamed("hi"))))
	resp, err := front.Client().Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	equal(t, "stream", fmt.Sprintf("%s %v %s", resp.Proto, err, body), "HTTP/2.0 <nil> "+strings.Join(pieces, ""))
}

func TestALivelyStreamGetsNoKeepAlive(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	pieces := append(slices.Repeat([]string{chunk(0, obj{"content": "a"})}, 5), "data: [DO", "NE]\n\n")
	r.openai.Override = slowly(1050*time.Millisecond, pieces...)
	equal(t, "stream", r.post(chatPath, streamed("hi")).body, strings.Join(pieces, ""))
}

func TestChatStreamsAreRestoredOnAnyPath(t *testing.T) {
	r := newRig(t, "")
	r.openai.Override = raw(200, events, func(req fakecloud.Request) string {
		m := marker.FindString(string(req.Body))
		return chunk(0, obj{"content": m[:9]}) + chunk(0, obj{"content": m[9:]}) + "data: [DONE]\n\n"
	})
	for _, path := range []string{"/v1//chat/completions", chatPath + "/", "/v1/fim/completions"} {
		equal(t, path, r.post(path, streamed(email)).joined("choices.0.delta.content"), email)
	}
	equal(t, "S3 with a spare slash", r.post("/v1//chat/completions", streamed(password)).Header.Get("X-Sluice-Model"), "home/small")
}

// A model may think for minutes before its first event.
func TestAStreamsHeadersDoNotWaitForItsFirstEvent(t *testing.T) {
	r, heard := newRig(t, ""), make(chan struct{})
	r.openai.Override = func(w http.ResponseWriter, req *http.Request, _ fakecloud.Request) bool {
		w.Header().Set("Content-Type", "text/event-stream")
		_ = http.NewResponseController(w).Flush()
		select {
		case <-heard:
		case <-req.Context().Done():
		}
		return true
	}
	client := &http.Client{Timeout: time.Minute} // so that a hang fails
	resp, err := client.Post(r.url+chatPath, "application/json", strings.NewReader(encode(obj{"model": "openai/m", "stream": true, "messages": list{user("Hi")}})))
	if close(heard); err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	equal(t, "status", resp.StatusCode, http.StatusOK)
}
