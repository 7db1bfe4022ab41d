package proxy_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

func TestPlaceholderFreesATurnThatGotNoAnswer(t *testing.T) {
	text := func(text string) obj { return obj{"type": "text", "text": text} }
	reminder := text("<system-reminder>Today is Monday.</system-reminder>")
	parts := func(parts ...any) obj { return obj{"role": "user", "content": parts} }
	call := obj{"role": "assistant", "content": list{obj{"type": "tool_use", "id": "c", "name": "Read", "input": fixture}}}
	result := obj{"type": "tool_result", "tool_use_id": "c", "content": wageSlip}
	const question, path = "What is 2+2?", "/v1/messages"
	ask := func(r *rig, messages list) string {
		return r.post(path, obj{"model": "m", "max_tokens": 9, "messages": messages}).Header.Get("X-Sluice-Level")
	}
	for name, messages := range map[string]list{
		"a new message":           {user(wageSlip), user(question)},
		"after two":               {user("hi"), assistant("hello"), user(wageSlip), user(password), user(question)},
		"a part after the result": {parts(reminder, text("open it")), call, parts(result, text(question))},
		"a part after the words":  {parts(reminder, text(wageSlip), reminder, text(question))},
		"a part after two":        {parts(reminder, text(wageSlip), text(password), text(question))},
	} {
		r := newRig(t, "privacy: {history: placeholder}")
		equal(t, name, ask(r, messages), "S1")
		first := conversationSent(r, path)
		equal(t, name+", later", ask(r, append(messages, assistant("4"), user("And 3+3?"))), "S1")
		holds(t, conversationSent(r, path), first, question, "This exchange is private")
		lacks(t, r.cloudSaw(), "Gross", "Tr0ub4dor", "tool_use")
		equal(t, name+", by default", ask(newRig(t, ""), messages), "S3")
	}
	for name, messages := range map[string]list{
		"a document and its question":  {parts(text(wageSlip), text(question))},
		"an agent's attachment":        {parts(text("<system-reminder>"+wageSlip+"</system-reminder>"), text(question))},
		"a harness's note is no words": {user("open it"), call, parts(result, reminder)},
		"the new words are private":    {user(wageSlip), user(password)},
	} {
		equal(t, name, ask(newRig(t, "privacy: {history: placeholder}"), messages), "S3")
	}
}

func TestARefusalSaysWhatWhereAndTheWayOut(t *testing.T) {
	tooLong := raw(400, "application/json", fixed(`{"error":{"message":"This model's maximum context length is 4096 tokens"}}`))
	for cause, c := range map[string]struct {
		yaml  string
		local func(http.ResponseWriter, *http.Request, fakecloud.Request) bool
	}{
		"local.model is not set": {yaml: "local: {model: ''}"},
		"too long":               {local: tooLong},
		"out of memory":          {local: raw(500, "application/json", fixed(`{"error":{"message":"out of memory"}}`))},
		"cannot be read":         {local: raw(200, "application/json", fixed("nonsense"))},
	} {
		for path, body := range readingIn(wageSlip, fixture) {
			r := newRig(t, c.yaml)
			r.home.Override = c.local
			resp := r.post(path, body)
			holds(t, resp.get("error.message").Str, cause, "PAYROLL", "the tool Read (/src/app/testdata/march.txt), message 2",
				resp.Header.Get("X-Sluice-Request-Id"), "privacy.private: withhold", "privacy.history: placeholder", "privacy.rules.tools.S1")
			lacks(t, resp.body, "Whitfield")
			lacks(t, fmt.Sprint(resp.Header), "march")
			equal(t, "the cloud", r.cloudSaw(), "")
			equal(t, path+" has the code for an overflow", strings.Contains(resp.body, "context_length_exceeded"), path == chatPath && cause == "too long")
		}
	}
	r := newRig(t, "local: {model: ''}")
	for where, resp := range map[string]response{
		"PASSWORD|in input 1|withhold":            r.post("/v1/embeddings", obj{"model": "m", "input": list{"hi", password}}),
		"PASSWORD|no local model serves":          r.post("/v1/audio/speech", obj{"input": password}),
		"PASSWORD|its history is at the provider": r.post("/v1/responses", obj{"model": "m", "input": password, "previous_response_id": "resp_1"}),
		"PASSWORD|message 0":                      r.post("/v1/completions", obj{"model": "m", "prompt": password}),
		"header X-Sluice-Level":                   r.chat("m", "hi", "X-Sluice-Level", "S3"),
	} {
		holds(t, resp.get("error.message").Str, append(strings.Split(where, "|"), resp.Header.Get("X-Sluice-Request-Id"))...)
	}
}

func TestALocalAnswerNamesItsModel(t *testing.T) {
	eachWay(t, func(t *testing.T, ask func(*rig, string) (response, string, string)) {
		for _, yaml := range []string{"", "providers: {home: {apis: [chat, responses, messages]}}"} {
			resp, said, _ := ask(newRig(t, yaml), password)
			holds(t, resp.body, `"model":"home/small"`)
			equal(t, "other names", strings.Count(resp.body, `"model":`), strings.Count(resp.body, `"model":"home/small"`))
			equal(t, "the answer", said, password)
		}
		resp, _, _ := ask(newRig(t, ""), "hello")
		holds(t, resp.body, `"model":"m"`)
	})
	for _, stream := range []bool{false, true} {
		holds(t, newRig(t, "").post("/v1/completions", obj{"model": "m", "prompt": password, "stream": stream}).body, `"model":"home/small"`)
	}
}

func TestExemptPathsAreNoPrivateDocuments(t *testing.T) {
	const exempting = `privacy: {rules: {tools: {S1: {paths: ["**/testdata/**"], tools: [sample_*]}, S3: {paths: [testdata/real]}}}}`
	result := wageSlip + "\nContact: " + email
	for path, body := range readingIn(result, fixture) {
		r := newRig(t, exempting)
		equal(t, path, r.post(path, body).Header.Get("X-Sluice-Level"), "S2")
		holds(t, r.cloudSaw(), "Gross pay: 5,200.00")
		lacks(t, r.cloudSaw(), email)
	}
	r := newRig(t, exempting)
	for _, c := range []struct {
		tool          string
		arguments     obj
		result, level string
	}{
		{"Write", obj{"file_path": "testdata/a.txt", "content": wageSlip}, "saved", "S2"},
		{"sample_rows", obj{}, result, "S2"},
		{"Read", obj{"file_path": "testdata/.env"}, "A=b", "S1"},
		{"Read", obj{"file_path": "testdata/../.env"}, "A=b", "S3"},
		{"sample_file", obj{"file_path": ".env"}, "A=b", "S3"},
		{"Read", obj{"file_path": "testdata/real/a.txt"}, "A=b", "S3"},
		{"Bash", obj{"command": "cat testdata/a.txt hr/march.txt"}, result, "S3"},
	} {
		resp := r.post(chatPath, obj{"model": "m", "messages": append(list{user("go")}, toolRound("c", c.tool, c.arguments, c.result)...)})
		equal(t, fmt.Sprint(c.tool, c.arguments), resp.Header.Get("X-Sluice-Level"), c.level)
	}
}
