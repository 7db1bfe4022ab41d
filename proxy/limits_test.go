package proxy_test

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

// endlessly streams start, and then piece until sluice hangs up.
func endlessly(start, piece string) func(http.ResponseWriter, *http.Request, fakecloud.Request) bool {
	return func(w http.ResponseWriter, _ *http.Request, _ fakecloud.Request) bool {
		w.Header().Set("Content-Type", events)
		for _, err := io.WriteString(w, start); err == nil; {
			_, err = io.WriteString(w, piece)
		}
		return true
	}
}

func data(v obj) string { return "data: " + encode(v) + "\n\n" }

func callChunk(index int, name, arguments string) string {
	return chunk(0, obj{"tool_calls": list{obj{"index": index, "function": obj{"name": name, "arguments": arguments}}}})
}

func TestACallThatNeverEndsIsCutAtTheLimit(t *testing.T) {
	piece := strings.Repeat("x", 256<<10)
	inChat := endlessly(callChunk(0, "bash", `{"command":"`), callChunk(0, "", piece))
	for name, c := range map[string]struct {
		client, model, limit string
		provider             func(http.ResponseWriter, *http.Request, fakecloud.Request) bool
	}{
		"chat": {"chat", "m", "64 MB", inChat},
		"messages": {"messages", "m", "64 MB", endlessly(
			data(obj{"type": "content_block_start", "content_block": obj{"type": "tool_use", "name": "bash"}}),
			data(obj{"type": "content_block_delta", "delta": obj{"type": "input_json_delta", "partial_json": piece}}))},
		"responses": {"responses", "m", "64 MB", endlessly(
			data(obj{"type": "response.output_item.added", "output_index": 0, "item": obj{"type": "function_call", "name": "bash"}}),
			data(obj{"type": "response.function_call_arguments.delta", "output_index": 0, "delta": piece}))},
		"a translated call": {"messages", "openai/m", "16 MB", inChat},
		"a translated text": {"messages", "openai/m", "16 MB", endlessly("", chunk(0, obj{"content": piece}))},
		"one event":         {"chat", "m", "64 MB", endlessly("data: ", piece)},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "")
			r.openai.Override, r.anthropic.Override = c.provider, c.provider
			body := dialects[c.client].request("hi")
			body["model"], body["stream"] = c.model, true
			resp := r.post(dialects[c.client].path, body)
			all := resp.events()
			holds(t, all[len(all)-1].Get("error.message").Str, c.limit)
			equal(t, "the connection is broken", resp.err != nil, true)
		})
	}
}

func TestThousandsOfCallsKeepTheirOrder(t *testing.T) {
	const calls = 3000
	r := newRig(t, "")
	var reply fakecloud.Reply
	var want strings.Builder
	for i := range calls {
		arguments := fmt.Sprintf(`{"command":"echo %d"}`, i)
		if i%3 == 0 {
			arguments = `{"command":"rm -rf ~"}`
		} else {
			want.WriteString(arguments)
		}
		reply.Calls, reply.Piece = append(reply.Calls, fakecloud.Call{Name: "bash", Arguments: arguments}), 99
	}
	r.script(func(fakecloud.Request) fakecloud.Reply { return reply })
	for name, d := range dialects {
		body := d.request(email)
		body["stream"] = true
		equal(t, name, r.post(d.path, body).joined(d.argumentsBit) == want.String(), true)
	}
}

func TestABodyOfVeryManyValuesIsRefused(t *testing.T) {
	ones := "[" + strings.Repeat("1,", 700_000) + "1]"
	r := newRig(t, "")
	for where, resp := range map[string]response{
		"metadata":  r.post(chatPath, `{"messages":[{"content":"hi"}],"metadata":`+ones+`}`),
		"arguments": r.post(chatPath, `{"messages":[{"tool_calls":[{"function":{"arguments":"`+ones+`"}}]}]}`),
		"any route": r.post("/v1/moderations", ones),
		"lines":     r.post("/v1/files", strings.Repeat("{}\n", 700_000)),
	} {
		equal(t, where, fmt.Sprint(resp.StatusCode, " ", resp.get("error.code")), "413 request_too_large")
	}
	equal(t, "sent", r.cloudSaw(), "")
}

// Two small bodies of many values fill the limit between them, while their provider makes them wait.
func TestValuesCountAgainstTheMemoryLimit(t *testing.T) {
	t.Parallel()
	r := newRig(t, "limits: {max_body_bytes: 100000, max_bytes_in_flight: 4000000}")
	arrived, resume, done := make(chan bool), make(chan bool), make(chan int)
	r.openai.Script = func(fakecloud.Request) fakecloud.Reply { arrived <- true; <-resume; return fakecloud.Reply{} }
	body := `{"messages":[{"content":"hi"}],"metadata":[` + strings.Repeat("1,", 20_000) + `1]}`
	for range 2 {
		go func() { done <- r.post(chatPath, body).StatusCode }()
		<-arrived
	}
	equal(t, "a third", r.post(chatPath, body).get("error.code").Str, "overloaded")
	close(resume)
	equal(t, "the two", <-done+<-done, 2*http.StatusOK)
}

func TestStalledUploadsHoldOnlyWhatHasArrived(t *testing.T) {
	r := newRig(t, "")
	for range 9 {
		conn, err := net.Dial("tcp", strings.TrimPrefix(r.url, "http://"))
		succeed(t, err)
		defer conn.Close()
		fmt.Fprintf(conn, "POST /v1/files HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", 32<<20)
		status, err := bufio.NewReader(conn).ReadString('\n') // which says that sluice has begun to read
		succeed(t, err)
		holds(t, status, "100 Continue")
		fmt.Fprint(conn, "a start")
	}
	equal(t, "another request", r.chat("m", strings.Repeat("hello ", 1000)).StatusCode, http.StatusOK)
}

func TestALargeDownloadArrivesWhileItIsSent(t *testing.T) {
	for name, stored := range map[string]string{"nothing to restore": "hi", "markers": email} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "")
			r.post("/v1/files", encode(obj{"text": stored})+"\n")
			sent := last(t, r.openai).Get("text").Str
			lines := func(text string) string {
				return strings.Repeat(encode(obj{"to": text, "filler": strings.Repeat("é", 500)})+"\nplain "+text+"\n", 2000)
			}
			begun := make(chan bool)
			r.openai.Override = func(w http.ResponseWriter, _ *http.Request, _ fakecloud.Request) bool {
				_, _ = io.WriteString(w, lines(sent))
				<-begun // a proxy that waits for the end never gets it
				_, _ = io.WriteString(w, sent)
				return true
			}
			req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, r.url+"/v1/files/f/content", nil)
			req.Header.Set("Authorization", "Bearer client-key")
			resp, err := http.DefaultClient.Do(req)
			close(begun)
			succeed(t, err)
			defer resp.Body.Close()
			got, err := io.ReadAll(resp.Body)
			succeed(t, err)
			equal(t, "content", sha256.Sum256(got), sha256.Sum256([]byte(lines(stored)+stored)))
		})
	}
}
