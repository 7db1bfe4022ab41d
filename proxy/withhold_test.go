package proxy_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
)

const (
	withholding = "privacy: {private: withhold, rules: {keywords: {S3: [merger, confidential, 并购]}}}"
	wageSlip    = "Payslip for March 2026\nEmployee: Dana Whitfield\nGross pay: 5,200.00\nIncome tax: 1,040.00\nPension: 260.00\nNet pay: 3,900.00"
	notice      = "withheld this"
	prose       = "The river rises in the northern hills and winds through farmland and marsh before it reaches the sea. " +
		"Its lower stretch is tidal, and barges once carried grain and timber along it to the coast."
)

// readingIn returns a conversation in each dialect in which a tool has returned result, and more follows.
func readingIn(result string, arguments obj, more ...any) map[string]obj {
	return map[string]obj{
		chatPath: {"model": "m", "messages": slices.Concat(list{user("open it")}, toolRound("c", "Read", arguments, result), more)},
		"/v1/messages": {"model": "m", "max_tokens": 9, "messages": append(list{
			user("open it"),
			obj{"role": "assistant", "content": list{obj{"type": "tool_use", "id": "c", "name": "Read", "input": arguments}}},
			obj{"role": "user", "content": list{obj{"type": "tool_result", "tool_use_id": "c", "content": list{obj{"type": "text", "text": "page one"}, obj{"type": "text", "text": result}}}}},
		}, more...)},
		"/v1/responses": {"model": "m", "input": append(list{
			user("open it"),
			obj{"type": "function_call", "call_id": "c", "name": "Read", "arguments": encode(arguments)},
			obj{"type": "function_call_output", "call_id": "c", "output": result},
		}, more...)},
	}
}

var fixture = obj{"file_path": "/src/app/testdata/march.txt"}

// conversationSent returns the messages of the last request that went to the cloud on a path, without the closing bracket.
func conversationSent(r *rig, path string) string {
	cloud := r.openai
	if path == "/v1/messages" {
		cloud = r.anthropic
	}
	return strings.TrimSuffix(last(r.t, cloud).Get("[messages,input].0").Raw, "]")
}

func TestThePassageThatIsWithheld(t *testing.T) {
	for name, c := range map[string]struct{ text, gone, kept string }{
		"a value's sentence":          {"The build is red. On the staging box " + password + ". Why is it red?", "staging|Tr0ub4dor", "The build is red.|Why is it red?"},
		"a block of code":             {"Fix this:\n```yaml\nuser: dbadmin\npassword: Tr0ub4dor&3x\n```\nThe port is wrong.", "dbadmin|Tr0ub4dor", "Fix this:|```yaml|The port is wrong."},
		"a login, not the question":   {"user: dbadmin\npassword: Tr0ub4dor&3x\nWhy is it refused?", "dbadmin|Tr0ub4dor", "Why is it refused?"},
		"a sentence in Arabic":        {"هل يمكنك المساعدة؟ كلمة المرور هي Qamar2024x. شكرا", "Qamar", "المساعدة|شكرا"},
		"the value elsewhere":         {"Hello there. " + password + ". I typed Tr0ub4dor&3x twice. Write to " + email + ".", "Tr0ub4dor|" + email, "twice|REDACTED:EMAIL"},
		"a keyword's paragraph":       {"Lunch is at noon.\r\n\r\nThe merger is on. We pay four billion.\r\n\r\nWho brings cake?", "merger|billion", "Lunch|cake"},
		"what a keyword introduces":   {"Lunch is at noon.\n\n" + strings.Repeat("Keep this to yourself. ", 5) + "The merger has these terms:\n\nFour billion.\n\nWho brings cake?", "merger|billion", "Lunch|cake"},
		"a keyword in Chinese":        {"今天天气很好。\n\n并购已经确定。价格是四十亿。\n\n谁带蛋糕？", "并购|四十亿", "天气|蛋糕"},
		"all that a heading stamps":   {"CONFIDENTIAL\n\nWe pay four billion.\n\nIt closes in May.", "billion|May", ""},
		"a document, not the request": {"Please check this:\n\n" + wageSlip + "\n\nNotes: she asked for an advance.\n\nIs it right?", "Whitfield|Gross|5,200|advance", "Please check this:|Is it right?"},
		"one of several chunks":       {strings.Repeat(prose+"\n\n", 6) + wageSlip + strings.Repeat("\n\n"+prose, 6), "Whitfield|Gross|3,900", "barges"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, withholding)
			resp := r.chat("m", c.text)
			equal(t, "level, count and place", resp.Header.Get("X-Sluice-Level")+resp.Header.Get("X-Sluice-Withheld")+resp.Header.Get("X-Sluice-Withheld-In"), "S210")
			holds(t, resp.Header.Get("X-Sluice-Reason"), "withheld")
			lacks(t, r.cloudSaw(), strings.Split(c.gone, "|")...)
			holds(t, r.cloudSaw(), append(strings.Split(c.kept, "|"), notice)...)
			equal(t, "requests to the local model", len(r.home.Requests()), 0)

			report := r.post("/v1/sluice/check", obj{"model": "m", "messages": list{user(c.text)}})
			equal(t, "what check shows", report.get("request.messages.0.content").Str, last(t, r.openai).Get(`messages.#(role=="user").content`).Str)
		})
	}
}

func TestNoMixOfPassagesLeaksOrBreaksTheRequest(t *testing.T) {
	for _, style := range []string{"marker", "natural"} {
		sendMixedPassages(t, newRig(t, withholding+"\nredact: {style: "+style+"}"))
	}
}

func sendMixedPassages(t *testing.T, r *rig) {
	random := rand.New(rand.NewPCG(1, 5))
	pieces := []string{wageSlip, password + ".", "The merger is on.", prose, "Mail Dana Whitfield at " + email + ".", "Is \"é\\😀\" right?", "[REDACTED:EMAIL:abc123]"}
	for range 100 {
		var text strings.Builder
		for range 1 + random.IntN(6) {
			text.WriteString(pieces[random.IntN(len(pieces))] + []string{" ", "\n", "\n\n", "\r\n\r\n"}[random.IntN(4)])
		}
		if resp := r.chat("m", text.String()); resp.StatusCode != http.StatusOK || len(r.home.Requests()) > 0 {
			t.Fatalf("%q: %s", text.String(), resp.body)
		}
	}
	lacks(t, r.cloudSaw(), "Tr0ub4dor", "merger", "Whitfield", email)
}

func TestAWithheldResultIsSentTheSameWayOnEveryTurn(t *testing.T) {
	for _, c := range []struct {
		result    string
		arguments obj
	}{{wageSlip, fixture}, {"FLAVOUR=Gross", obj{"file_path": ".env"}}} {
		later := readingIn(c.result, c.arguments, assistant("I cannot see it."), user("Then write to "+email))
		for path, body := range readingIn(c.result, c.arguments) {
			r, replica := newRig(t, "privacy: {private: withhold_results}"), newRig(t, "privacy: {private: withhold_results}")
			equal(t, path, r.post(path, body).Header.Get("X-Sluice-Withheld"), "1")
			replica.post(path, later[path])
			holds(t, conversationSent(replica, path), conversationSent(r, path), notice, "open it", "REDACTED:EMAIL")
			lacks(t, r.cloudSaw()+replica.cloudSaw(), "Gross", "Whitfield", "page one", email)
		}
	}
}

func TestAConversationWithSomethingLeftOutCanBeCompactedAndCounted(t *testing.T) {
	for _, setting := range []string{"private: withhold_results", "history: placeholder"} {
		r := newRig(t, "privacy: {"+setting+"}")
		for _, route := range []string{"/v1/responses/compact", "/v1/responses/input_tokens"} {
			r.post(route, readingIn(wageSlip, fixture, obj{"role": "assistant", "content": "Done."}, user("Write to "+email))["/v1/responses"])
			sent := last(t, r.openai)
			equal(t, setting+": route", sent.Path, route)
			holds(t, sent.Get("input").Raw, "withheld", "Write to [REDACTED:EMAIL")
		}
		lacks(t, r.cloudSaw(), "Whitfield", "5,200", email)
	}
}

func TestWhatAModelWroteIsWithheldToo(t *testing.T) {
	for path, body := range readingIn("saved", obj{"file_path": "a.txt", "content": wageSlip}) {
		r := newRig(t, "privacy: {private: withhold_results}")
		equal(t, path, r.post(path, body).Header.Get("X-Sluice-Withheld-In"), "1")
		holds(t, r.cloudSaw(), notice, "saved")
		lacks(t, r.cloudSaw(), "Gross")
	}
}

func TestAWithheldFileTakesItsNameAlong(t *testing.T) {
	data := "data:text/plain;base64," + b64(wageSlip)
	for path, parts := range map[string]list{
		chatPath:        {obj{"type": "text", "text": "Sum it up."}, obj{"type": "file", "file": obj{"filename": "slip.txt", "file_data": data}}},
		"/v1/responses": {obj{"type": "input_text", "text": "Sum it up."}, obj{"type": "input_file", "filename": "slip.txt", "file_data": data}},
		"/v1/messages":  {obj{"type": "text", "text": "Sum it up."}, obj{"type": "document", "title": "slip.txt", "source": obj{"type": "base64", "media_type": "text/plain", "data": b64(wageSlip)}}},
	} {
		r, body := newRig(t, withholding), readingIn("", nil)[path]
		key := map[bool]string{true: "input", false: "messages"}[body["input"] != nil]
		body[key] = list{obj{"role": "user", "content": parts}}
		equal(t, path, r.post(path, body).Header.Get("X-Sluice-Withheld"), "1")
		holds(t, r.cloudSaw(), "Sum it up.", notice+" file")
		lacks(t, r.cloudSaw(), "slip.txt", "Gross", b64(wageSlip)[:20])
	}
}

func TestABatchOfEmbeddingsKeepsItsCountAndOrder(t *testing.T) {
	r, inputs := newRig(t, withholding), make([]string, 64)
	for i := range inputs {
		inputs[i] = fmt.Sprintf("chunk %d", i)
	}
	inputs[3], inputs[7], inputs[8] = "Hello. "+password, wageSlip, "The merger is on."
	resp := r.post("/v1/embeddings", obj{"model": "text-embedding-3-small", "input": inputs})
	equal(t, "vectors", resp.get("data.#").Int(), 64)
	equal(t, "headers", resp.Header.Get("X-Sluice-Withheld")+" in "+resp.Header.Get("X-Sluice-Withheld-In"), "3 in 3,7-8")
	for i, sent := range last(t, r.openai).Get("input").Array() {
		if isPrivate := i == 3 || i == 7 || i == 8; isPrivate != strings.HasPrefix(sent.Str, "(sluice") || !isPrivate && sent.Str != inputs[i] {
			t.Errorf("input %d went as %q", i, sent.Str)
		}
	}
	r.post("/v1/embeddings", obj{"model": "home/embedder", "input": inputs})
	holds(t, r.home.Recording(), "Gross pay")
}

func TestWhatCannotBeWithheldStaysLocal(t *testing.T) {
	r := newRig(t, withholding)
	for name, resp := range map[string]response{
		"metadata":     r.post(chatPath, obj{"model": "m", "messages": list{user("hi")}, "metadata": obj{"topic": "the merger"}}),
		"a definition": r.post(chatPath, obj{"model": "m", "messages": list{user("hi")}, "tools": list{obj{"type": "function", "function": obj{"name": "f", "description": "On the merger."}}}}),
		"the header":   r.chat("m", "The merger is on.", "X-Sluice-Level", "S3"),
		"a user's text, if only results are withheld": newRig(t, "privacy: {private: withhold_results}").chat("m", password),
	} {
		equal(t, name, resp.Header.Get("X-Sluice-Model")+resp.Header.Get("X-Sluice-Withheld"), "home/small")
	}
	equal(t, "speech", r.post("/v1/audio/speech", obj{"input": "The merger is on."}).StatusCode, http.StatusForbidden)
	equal(t, "the cloud", r.cloudSaw(), "")
	lacks(t, r.home.Recording(), notice)
}

func TestALocalModelChosenForItsPriceGetsTheNotice(t *testing.T) {
	r := newRig(t, withholding+"\nrouters: [{when: 'true', model: home/small}]")
	r.chat("m", password)
	holds(t, r.home.Recording(), notice)
	lacks(t, r.home.Recording(), "Tr0ub4dor")
}
