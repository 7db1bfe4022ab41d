package proxy_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

// saying has the provider answer with these events, or with one body. $M is the request's marker, and $A and $B are its halves.
func saying(r *rig, kind string, parts ...string) {
	r.openai.Override = raw(200, kind, func(got fakecloud.Request) string {
		m, body := marker.FindString(string(got.Body)), parts[0]
		if kind == eventStream {
			body = "data: " + strings.Join(parts, "\n\ndata: ") + "\n\n"
		}
		return strings.NewReplacer("$M", m, "$A", m[:len(m)/2], "$B", m[len(m)/2:]).Replace(body)
	})
}

const eventStream = "text/event-stream"

func deltaChunk(delta string) string { return `{"choices":[{"index":0,"delta":{` + delta + `}}]}` }

func TestDeltasThatAreObjectsAreRestored(t *testing.T) {
	r := newRig(t, "")
	shell := func(delta string) string {
		return `{"type":"response.shell_call_output_content.delta","output_index":0,"command_index":0,"delta":{` + delta + `}}`
	}
	saying(r, eventStream, shell(`"stdout":"to $A","stderr":"$A"`), shell(`"stdout":"$B [RED"`), shell(`"stderr":"$B"`), `{"type":"response.completed","response":{}}`)
	resp := r.post("/v1/responses", obj{"model": "m", "stream": true, "input": email})
	equal(t, "stdout", resp.joined("delta.stdout"), "to "+email+" [RED")
	equal(t, "stderr", resp.joined("delta.stderr"), email)

	thread := func(text string) string {
		return `{"object":"thread.message.delta","delta":{"content":[{"index":0,"type":"text","text":{"value":"` + text + `"}}]}}`
	}
	saying(r, eventStream, thread("$A"), thread("$B [RED"), `{"object":"thread.message","status":"completed"}`, "[DONE]")
	resp = r.post("/v1/threads/runs", obj{"stream": true, "instructions": email})
	equal(t, "a thread's message", resp.joined("delta.content.0.text.value"), email+" [RED")
}

func TestReasoningIsRestoredUnlessItIsSigned(t *testing.T) {
	r := newRig(t, "")
	detail := func(members string) string {
		return `"reasoning_details":[{"type":"reasoning.text","index":0,` + members + `}]`
	}
	body := obj{"model": "m", "stream": true, "messages": list{user(email)}}
	for ending, signed := range map[string]bool{`"content":"ok"`: false, detail(`"signature":"EqQBCkYIARgC"`): true} {
		saying(r, eventStream, deltaChunk(detail(`"text":"So "`)), deltaChunk(detail(`"text":"ask $A"`)), deltaChunk(detail(`"text":"$B now"`)), deltaChunk(ending), "[DONE]")
		got, want := r.post(chatPath, body).joined("choices.0.delta.reasoning_details.0.text"), email
		if signed {
			want = marker.FindString(string(last(t, r.openai).Body))
		}
		equal(t, ending, got, "So ask "+want+" now")
	}
	saying(r, "application/json", `{"choices":[{"message":{`+detail(`"text":"$M"`)+`}}]}`)
	equal(t, "whole", r.chat("m", email).get("choices.0.message.reasoning_details.0.text").Str, email)
}

func TestCitationsStillPointAtTheirWords(t *testing.T) {
	r := newRig(t, "")
	const value, before = "a@fjord.no", len("é [REDACTED:EMAIL:abcdef] ") - 1 // in characters
	span := fmt.Sprintf(`"start_index":%d,"end_index":%d`, before, before+len("cited"))
	check := func(what, text string, citation string) {
		var start, end int
		_, _ = fmt.Sscanf(citation, "[%d,%d]", &start, &end)
		if runes := []rune(text); end > len(runes) || string(runes[start:end]) != "cited" {
			t.Errorf("%s: %s in %q", what, citation, text)
		}
	}
	const offsets = ".[start_index,end_index]"
	annotations := `"annotations":[{"type":"url_citation","url_citation":{` + span + `}}]`
	saying(r, "application/json", `{"choices":[{"message":{"content":"é $M cited.",`+annotations+`}}]}`)
	resp := r.chat("m", value)
	check("chat", resp.get("choices.0.message.content").Str, resp.get("choices.0.message.annotations.0.url_citation"+offsets).Raw)

	saying(r, eventStream, deltaChunk(`"content":"é $A"`), deltaChunk(`"content":"$B cited."`), deltaChunk(annotations), "[DONE]")
	resp = r.post(chatPath, obj{"model": "m", "stream": true, "messages": list{user(value)}})
	check("chat, streamed", resp.joined("choices.0.delta.content"), resp.events()[2].Get("choices.0.delta.annotations.0.url_citation"+offsets).Raw)

	saying(r, eventStream, `{"type":"response.output_text.delta","output_index":0,"delta":"é $M cited."}`,
		`{"type":"response.output_text.annotation.added","output_index":0,"annotation":{`+span+`}}`,
		`{"type":"response.completed","response":{"output":[{"content":[{"text":"é $M cited.","annotations":[{`+span+`}]}]}]}}`)
	resp = r.post("/v1/responses", obj{"model": "m", "stream": true, "input": value})
	check("Responses, streamed", resp.joined("delta"), resp.events()[1].Get("annotation"+offsets).Raw)
	check("Responses, at the end", resp.joined("delta"), resp.events()[2].Get("response.output.0.content.0.annotations.0"+offsets).Raw)
}

func TestAnEmojiSplitOverTwoEventsSurvivesTranslation(t *testing.T) {
	r := newRig(t, "")
	saying(r, eventStream, deltaChunk(`"content":"a \ud83d"`), deltaChunk(`"content":"\ude00\ud83d"`), deltaChunk(`"content":"\uDE00 \\ud83d"`), "[DONE]")
	resp := r.post("/v1/messages", hello("openai/m", obj{"stream": true, "max_tokens": 9}))
	equal(t, "text", resp.joined("delta.text"), `a 😀😀 \ud83d`)

	random := rand.New(rand.NewPCG(1, 1))
	const text = `😀é\😀😀"a𝄞`
	for range 20 {
		var events []string
		for units := utf16.Encode([]rune(text)); len(units) > 0; {
			n, escaped := 1+random.IntN(min(len(units), 3)), ""
			for _, unit := range units[:n] {
				escaped += fmt.Sprintf(`\u%04x`, unit)
			}
			events, units = append(events, deltaChunk(`"content":"`+escaped+`"`)), units[n:]
		}
		saying(r, eventStream, append(events, "[DONE]")...)
		equal(t, fmt.Sprint(events), r.post("/v1/messages", hello("openai/m", obj{"stream": true, "max_tokens": 9})).joined("delta.text"), text)
	}
}

func TestSecretsForTheProviderItselfReachIt(t *testing.T) {
	r := newRig(t, "")
	policy := obj{"type": "allowlist", "domain_secrets": list{obj{"domain": "api.github.com", "name": "TOKEN", "value": token}}}
	for path, body := range map[string]obj{
		"/v1/responses":            {"model": "m", "input": "hi", "tools": list{obj{"type": "shell", "environment": obj{"type": "container_auto", "network_policy": policy}}}},
		"/v1/containers":           {"name": "box", "network_policy": policy},
		"/v1/messages":             hello("m", obj{"max_tokens": 9, "fallback_credit_token": token}),
		"/v1/vaults/v/credentials": {"auth": obj{"type": "static_bearer", "token": token}, "display_name": email},
	} {
		before := strings.Count(r.cloudSaw(), token)
		equal(t, path, r.post(path, body).StatusCode, http.StatusOK)
		equal(t, path, strings.Count(r.cloudSaw(), token), before+1)
	}
	lacks(t, r.cloudSaw(), email)

	r = newRig(t, "")
	r.post("/v1/other", obj{"auth": obj{"token": token}})
	r.post(chatPath, obj{"model": "m", "messages": append(list{user("hi")}, toolRound("c", "f", obj{"network_policy": policy}, "ok")...)})
	equal(t, "requests", len(r.openai.Requests()), 2)
	lacks(t, r.cloudSaw(), token)
}

func TestASpeakersNameAndNumbersInFiltersAreScanned(t *testing.T) {
	r := newRig(t, "")
	r.post(chatPath, obj{"model": "m", "messages": list{obj{"role": "system", "name": "example_user", "content": "hi"}, obj{"role": "user", "name": "Maria_Gonzalez", "content": "hi"}}})
	holds(t, r.cloudSaw(), "example_user", "REDACTED:PERSON")
	filters := obj{"type": "and", "filters": list{obj{"type": "eq", "key": "card", "value": 4111111111111111}}}
	r.post("/v1/responses", obj{"model": "m", "input": "hi", "tools": list{obj{"type": "file_search", "filters": filters}}})
	holds(t, r.cloudSaw(), "REDACTED:CARD")
	lacks(t, r.cloudSaw(), "Gonzalez", "4111111111111111")
}
