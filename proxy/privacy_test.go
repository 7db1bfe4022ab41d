package proxy_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
	_ "github.com/sluice-proxy/sluice/internal/seeded"
)

func TestLevelsInEveryDialect(t *testing.T) {
	eachWay(t, func(t *testing.T, ask func(*rig, string) (response, string, string)) {
		r := newRig(t, "")
		for text, want := range map[string][2]string{
			"What is the capital of Peru?":                   {"S1", "0"},
			"Bill " + card + ", mail " + email + " " + email: {"S2", "2"},
			password: {"S3", "0"},
		} {
			resp, said, _ := ask(r, text)
			equal(t, "answer", said, text)
			equal(t, "level and redactions", [2]string{resp.Header.Get("X-Sluice-Level"), resp.Header.Get("X-Sluice-Redactions")}, want)
			lacks(t, resp.body, "REDACTED", "placeholder", "private data")
		}
		lacks(t, r.cloudSaw(), email, card, "Tr0ub4dor")
		holds(t, r.cloudSaw(), "client-key", "copy its placeholder exactly")
		holds(t, r.home.Recording(), "Tr0ub4dor", "private data")
		lacks(t, r.home.Recording(), "client-key")
	})
}

func TestHarmlessBodyGoesByteForByte(t *testing.T) {
	r := newRig(t, "")
	space := rapid.SampledFrom([]string{"", " ", "\n\t", "\r\n"})
	word := rapid.SampledFrom([]string{"why ", `\u0061nd `, `\"so\" `, `\ud83d`, `\/`, "é ", "天空", `\n`, "[REDACTED:EMAIL:abcdef] "})
	rapid.Check(t, func(t *rapid.T) {
		gap := func() string { return space.Draw(t, "space") }
		body := fmt.Sprintf(`%s{"x_new":[1.50,1e3,{"b":null}],%s"messages"%s:[{"content":"%s",%s"role":"user"}],"model":"m"}%s`,
			gap(), gap(), gap(), strings.Join(rapid.SliceOf(word).Draw(t, "words"), ""), gap(), gap())
		resp := r.post(chatPath, body)
		if got := string(last(r.t, r.openai).Body); resp.StatusCode != http.StatusOK || got != body {
			t.Fatalf("status %d; sent %q, arrived %q", resp.StatusCode, body, got)
		}
	})
}

func TestNoFoundValueReachesTheCloudAndAllComeBack(t *testing.T) {
	r := newRig(t, `privacy: {rules: {patterns: {S2: ['ZX"\\\n\d+']}}}`)
	values := []string{email, card, token, "+44 20 7946 0958", "DE89 3704 0044 0532 0130 00", "ZX\"\\\n4711"}
	filler := []string{"see", "[", `\`, "REDACTED:", "😀", "好", "\n", `"`}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(append(filler, values...)), 1, 12).Draw(t, "parts"), " and ")
		piece := rapid.IntRange(1, 30).Draw(t, "piece")
		r.script(func(req fakecloud.Request) fakecloud.Reply {
			said := fakecloud.Echo(req).Text
			for _, value := range values {
				if strings.Contains(said, value) {
					r.t.Errorf("%q reached the cloud", value)
				}
			}
			return fakecloud.Reply{Text: said, Calls: []fakecloud.Call{{Name: "note", Arguments: encode(obj{"text": said})}}, Piece: piece}
		})
		d := dialects[rapid.SampledFrom([]string{"chat", "responses", "messages"}).Draw(t, "dialect")]
		body := d.request(text)
		body["stream"] = true
		resp := r.post(d.path, body)
		if said, noted := resp.joined(d.delta), gjson.Get(resp.joined(d.argumentsBit), "text").Str; said != text || noted != text {
			t.Fatalf("sent %q; got %q and %q", text, said, noted)
		}
	})
}

func TestEveryFieldIsScanned(t *testing.T) {
	r := newRig(t, "")
	n := 0
	next := func() string { n++; return fmt.Sprintf("planted%d@example.org", n) }
	file := base64.StdEncoding.EncodeToString([]byte("write to " + email))
	resp := r.post(chatPath, obj{
		"model": "m", "user": next(), "safety_identifier": next(), "prompt_cache_key": next(), "stop": list{next()},
		"metadata": obj{"id": next(), next(): "x"}, "prediction": obj{"type": "content", "content": next()}, "not_invented": list{obj{"type": next()}},
		"web_search_options": obj{"user_location": obj{"note": next()}},
		"tools":              list{obj{"type": "function", "function": obj{"name": "send", "description": next(), "parameters": obj{"properties": obj{"to": obj{"enum": list{next()}}}}}}},
		"messages": append(list{
			obj{"role": "system", "content": list{obj{"type": "text", "text": next()}}},
			obj{"role": "user", "name": next(), "id": next(), "content": list{
				obj{"type": "image_url", "image_url": obj{"url": "https://img.example/a.png?X-Amz-Signature=9f86d081884c7d659a2feaa0c55ad015&for=" + next()}},
				obj{"type": "file", "file": obj{"filename": next(), "file_data": "data:text/plain;base64," + file}},
			}},
			obj{"role": "assistant", "refusal": next(), "reasoning_content": next()},
		}, toolRound("c1", "send", obj{"to": next(), "card": 4111111111111111, "nested": obj{"type": next()}}, next())...),
	})
	equal(t, "status", resp.StatusCode, http.StatusOK)
	sent := last(t, r.openai)
	lacks(t, string(sent.Body), "planted", "4111111111111111", file)
	holds(t, string(sent.Body), "X-Amz-Signature=9f86d081884c7d659a2feaa0c55ad015", `"name":"send"`)
	arguments := sent.Get("messages.3.tool_calls.0.function.arguments").Str
	if !gjson.Valid(arguments) || !marker.MatchString(gjson.Get(arguments, "card").Str) {
		t.Errorf("arguments: %s", arguments)
	}
	decoded, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(sent.Get("messages.1.content.1.file.file_data").Str, "data:text/plain;base64,"))
	equal(t, "file", marker.ReplaceAllString(string(decoded), "M"), "write to M")
}

func TestRowsInAResultAreDataWhateverTheirKeys(t *testing.T) {
	r := newRig(t, "")
	const number = "4111111111111111"
	for _, rows := range []any{list{obj{"id": number}}, list{obj{"name": token}}, obj{"type": "card", "id": number, "status": token}} {
		r.post(chatPath, obj{"model": "m", "messages": list{user("look"), toolRound("c", "find", nil, "")[0], obj{"role": "tool", "name": "find", "tool_call_id": "c", "content": rows}}})
		r.post("/v1/responses", obj{"model": "m", "previous_response_id": "resp_1", "input": list{obj{"type": "function_call_output", "call_id": "c", "output": rows}}})
	}
	equal(t, "requests", len(r.openai.Requests()), 6)
	lacks(t, r.cloudSaw(), number, token)
}

func TestAValueFoundOnceIsHiddenEverywhereAndLater(t *testing.T) {
	r := newRig(t, `privacy: {rules: {patterns: {S2: ['\bq7wz9\d+;']}}}`)
	const key = "k9Xq27LmVt4Zr8Wp"
	history := list{user("hello"), assistant("I saw " + key + " there"), user("go on")}
	r.post(chatPath, obj{"model": "m", "messages": history})
	holds(t, string(last(t, r.openai).Body), key) // alone, nothing gives it away

	told := user("api_key=" + key)
	r.post(chatPath, obj{"model": "m", "messages": append(history[:2:2], told)})
	lacks(t, string(last(t, r.openai).Body), key)

	resp := r.post(chatPath, obj{"model": "m", "messages": history})
	lacks(t, string(last(t, r.openai).Body), key)
	equal(t, "level", resp.Header.Get("X-Sluice-Level"), "S2")
}

func TestAValueIsHiddenAsProgramsSpellIt(t *testing.T) {
	r := newRig(t, `privacy: {rules: {patterns: {S2: ['qüx7/zz9']}}}`)
	for _, c := range [][2]string{
		{"api_key=k9Xq27Lm/Vt4Zr8+Wp", `["k9Xq27Lm\/Vt4Zr8+Wp", "/?q=k9Xq27Lm%2FVt4Zr8%2BWp", "\u662fk9Xq27Lm/Vt4Zr8+Wp"]`},
		{"qüx7/zz9", `["q\u00fcx7/zz9", "q\u00fcx7\/zz9", "q%C3%BCx7%2Fzz9"]`},
		{"why k9Xq27Lm/Vt4Zr8+Wp", `{"api_key": "k9Xq27Lm\/Vt4Zr8+Wp"}`},
	} {
		resp := r.post(chatPath, obj{"model": "m", "messages": append(list{user(c[0])}, toolRound("c", "find", obj{}, c[1])...)})
		equal(t, "level", resp.Header.Get("X-Sluice-Level"), "S2")
	}
	lacks(t, r.cloudSaw(), "Vt4Zr8", "zz9")
}

func TestAFunctionsJSONIsRestoredWithoutItsEscapes(t *testing.T) {
	r := newRig(t, "")
	r.script(func(req fakecloud.Request) fakecloud.Reply {
		return fakecloud.Reply{Text: strings.Join(marker.FindAllString(string(req.Body), -1), "|")}
	})
	const result = `{"customer_name": "Jos\u00e9 Garc\u00eda", "address": "1420 Maple Street\nSpringfield, IL 62704"}`
	said := func(tool string, arguments obj) string {
		messages := append(list{user("look it up")}, toolRound("c", tool, arguments, result)...)
		return r.post(chatPath, obj{"model": "m", "messages": messages}).get("choices.0.message.content").Str
	}
	equal(t, "a function", said("get_profile", obj{"id": 7}), "José García|1420 Maple Street\nSpringfield, IL 62704")
	equal(t, "a file", said("read", obj{"path": "a.json"}), `Jos\u00e9 Garc\u00eda|1420 Maple Street\nSpringfield, IL 62704`)
}

func TestSignedBlocksAreNotTouched(t *testing.T) {
	r := newRig(t, "")
	r.anthropic.Override = raw(200, "application/json", func(req fakecloud.Request) string {
		m := marker.FindString(string(req.Body))
		return encode(obj{"content": list{obj{"type": "thinking", "thinking": m, "signature": "c2ln"}, obj{"type": "text", "text": m}}})
	})
	resp := r.post("/v1/messages", obj{"model": "claude-opus-4-5", "max_tokens": 9, "messages": list{user(email)}}, "X-Sluice-Tier", "COMPLEX")
	thinking := resp.get("content.0").Raw
	equal(t, "text", resp.get("content.1.text").Str, email)
	lacks(t, thinking, email)

	sealed := `{"type":"redacted_thinking","data":"` + token + `"}`
	own := `{"type":"thinking","thinking":"local musings","signature":"sluice"}`
	resp = r.post("/v1/messages", `{"model":"claude-opus-4-5","max_tokens":9,"messages":[`+encode(user(email))+
		`,{"role":"assistant","content":[`+own+","+thinking+","+sealed+`]},{"role":"user","content":"hi"}]}`)
	holds(t, string(last(t, r.anthropic).Body), "["+thinking+","+sealed+"]")
	equal(t, "model", resp.Header.Get("X-Sluice-Model"), "anthropic/claude-opus-4-5")
}

func TestLocalReasoningStaysHomeWithoutItsID(t *testing.T) {
	r := newRig(t, "")
	thought := func(text string, sealed any) obj {
		return obj{"type": "reasoning", "summary": list{obj{"type": "summary_text", "text": text}}, "content": nil, "encrypted_content": sealed}
	}
	r.post("/v1/responses", obj{"model": "m", "store": false, "input": list{
		user("hi"), thought("local musings", nil), assistant("hello"), user("well?"), thought("cloud musings", "c2ln"), assistant("yes"), user("go on"),
	}})
	lacks(t, r.cloudSaw(), "local musings")
	holds(t, r.cloudSaw(), "cloud musings")
}

func TestThinkingThatALocalServerSignedStaysHome(t *testing.T) {
	r := newRig(t, "providers: {home: {apis: [messages]}}")
	thinking := obj{"type": "thinking", "thinking": "mail " + email, "signature": "c2ln"}
	r.home.Override = raw(200, "application/json", fixed(encode(obj{"content": list{thinking, obj{"type": "text", "text": "done"}}})))
	ask := obj{"model": "home/small", "max_tokens": 9, "messages": list{user(email)}}
	answered := r.post("/v1/messages", ask).get("content")
	r.post("/v1/messages", obj{"model": "m", "max_tokens": 9, "messages": list{user(email), obj{"role": "assistant", "content": answered.Value()}, user("and?")}})
	holds(t, r.cloudSaw(), "done")
	lacks(t, r.cloudSaw(), email, "thinking")

	var stream strings.Builder
	for _, e := range []obj{
		{"type": "content_block_start", "index": 0, "content_block": obj{"type": "thinking", "thinking": ""}},
		{"type": "content_block_delta", "index": 0, "delta": obj{"type": "signature_delta", "signature": "c2ln"}},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_stop"},
	} {
		fmt.Fprintf(&stream, "event: %s\ndata: %s\n\n", e["type"], encode(e))
	}
	r.home.Override, ask["stream"] = raw(200, events, fixed(stream.String())), true
	equal(t, "streamed signature", r.post("/v1/messages", ask).joined("delta.signature"), answered.Get("0.signature").Str)
}

func TestARemoteMCPServerKeepsTheKeyInItsURL(t *testing.T) {
	r := newRig(t, "")
	const url = "https://mcp.example.com/mcp/?api_key=k9Xq27LmVt4Zr8Wp"
	r.post("/v1/responses", obj{"model": "m", "input": "hi", "tools": list{obj{"type": "mcp", "server_url": url}}})
	equal(t, "Responses", last(t, r.openai).Get("tools.0.server_url").Str, url)
	r.post("/v1/messages", obj{"model": "m", "max_tokens": 99, "messages": list{user("hi")}, "mcp_servers": list{obj{"type": "url", "url": url}}})
	equal(t, "Messages", last(t, r.anthropic).Get("mcp_servers.0.url").Str, url)
}

func TestStateAtTheProvider(t *testing.T) {
	r := newRig(t, "")
	r.post("/v1/responses", obj{"model": "gpt-4o", "input": email})
	earlier := marker.FindString(string(last(t, r.openai).Body))
	r.script(func(fakecloud.Request) fakecloud.Reply { return fakecloud.Reply{Text: earlier} })

	next := obj{"model": "gpt-4o", "input": "hi", "previous_response_id": "resp_1"}
	resp := r.post("/v1/responses", next)
	equal(t, "model", resp.Header.Get("X-Sluice-Model"), "openai/gpt-4o")
	holds(t, resp.body, email)
	lacks(t, r.post("/v1/responses", next, "Authorization", "Bearer another").body, email)

	next["input"] = password
	equal(t, "S3", r.post("/v1/responses", next).get("error.code").Str, "history_unavailable")
	next = obj{"model": "gpt-4o", "input": "and then?", "previous_response_id": r.post("/v1/responses", obj{"input": password}).get("id").Str}
	equal(t, "after a local answer", r.post("/v1/responses", next).get("error.code").Str, "history_unavailable")
}

func TestAValueStaysHiddenWhenItsTurnIsAtTheProvider(t *testing.T) {
	r := newRig(t, "")
	const key = "k9Xq27LmVt4Zr8Wp"
	r.post("/v1/responses", obj{"model": "m", "input": "api_key=" + key})
	result := obj{"type": "function_call_output", "call_id": "c", "output": "I saw " + key + " there"}
	resp := r.post("/v1/responses", obj{"model": "m", "previous_response_id": "resp_1", "input": list{result}})
	equal(t, "status", resp.StatusCode, http.StatusOK)
	lacks(t, r.cloudSaw(), key)
}

func TestS3WithoutALocalModelGoesNowhere(t *testing.T) {
	r := newRig(t, `local: {model: ""}`)
	resp := r.chat("m", password)
	equal(t, "status", resp.StatusCode, http.StatusServiceUnavailable)
	equal(t, "retry", resp.Header.Get("X-Should-Retry"), "false")
	holds(t, resp.body, "local_model_unavailable", "ollama pull")
	equal(t, "raised by a header", r.chat("m", "hi", "X-Sluice-Level", "s3").StatusCode, http.StatusServiceUnavailable)
	equal(t, "not lowered by one", r.chat("openai/gpt-4o", password, "X-Sluice-Level", "S1").StatusCode, http.StatusServiceUnavailable)
	equal(t, "sent", r.cloudSaw()+r.home.Recording(), "")
}

func TestKindsAllowAndCustomRules(t *testing.T) {
	r := newRig(t, `
privacy:
  kinds: {password: s2, card: S3, ip: S1, TICKET: S2}
  allow: [Support@acme.example]
  custom: {ticket: {patterns: ['TCK-\d+']}}
  rules: {keywords: {S2: [bluebird], S3: [merger]}}`)
	for text, want := range map[string]string{
		password: "S2", card: "S3", "ping 93.184.216.34": "S1", "mail support@acme.example": "S1",
		"the MERGER": "S3", "mergers": "S1", "Bluebird": "S2", "see TCK-12": "S2",
	} {
		equal(t, text, r.chat("m", text).Header.Get("X-Sluice-Level"), want)
	}
	holds(t, r.cloudSaw(), "[REDACTED:TICKET:", "[REDACTED:CUSTOM:", "[REDACTED:PASSWORD:")
}

func TestUnscannableMedia(t *testing.T) {
	png := "data:image/png;base64," + base64.StdEncoding.EncodeToString([]byte("\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"))
	body := obj{"model": "m", "messages": list{obj{"role": "user", "content": list{obj{"type": "image_url", "image_url": obj{"url": png}}}}}}
	for policy, want := range map[string]string{"allow": "200 openai/m", "local": "200 home/small", "block": "403 "} {
		resp := newRig(t, "privacy: {unscannable: "+policy+"}").post(chatPath, body)
		equal(t, policy, fmt.Sprint(resp.StatusCode, " ", resp.Header.Get("X-Sluice-Model")), want)
	}
}

func TestEmbeddings(t *testing.T) {
	r := newRig(t, "")
	embed := func(model string, input any) response {
		return r.post("/v1/embeddings", obj{"model": model, "input": input})
	}
	equal(t, "model", embed("text-embedding-3-large", list{"hi", email}).Header.Get("X-Sluice-Model"), "openai/text-embedding-3-large")
	equal(t, "S3", embed("text-embedding-3-large", password).StatusCode, http.StatusForbidden)
	equal(t, "S3 at a local model", embed("home/embedder", password).StatusCode, http.StatusOK)
	lacks(t, r.cloudSaw(), email, "Tr0ub4dor")

	hello, address := list{15339, 1917}, list{48393, 36587, 916} // "hello world", "alice@example.com"
	embed("text-embedding-3-small", list{hello})
	equal(t, "clean tokens", last(t, r.openai).Get("input").Raw, "[[15339,1917]]")
	embed("text-embedding-3-small", list{hello, address})
	equal(t, "tokens with a value", marker.ReplaceAllString(last(t, r.openai).Get("input").Raw, "M"), `["hello world","M"]`)
	holds(t, embed("mystery", hello).body, "check_embedding_ctx_length=False")
}

func TestNoRouteGetsABodyPastTheScan(t *testing.T) {
	r := newRig(t, "")
	body := encode(obj{"model": "m", "messages": list{user(email)}})
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	_, _ = z.Write([]byte(body))
	z.Close()
	packer, _ := zstd.NewWriter(nil)
	for _, c := range []struct {
		method, path, body string
		header             []string
	}{
		{"POST", chatPath, zipped.String(), []string{"Content-Encoding", "gzip"}},
		{"POST", chatPath, string(packer.EncodeAll([]byte(body), nil)), []string{"Content-Encoding", "zstd"}},
		{"POST", chatPath, body, []string{"Content-Type", "image/png"}},
		{"POST", chatPath + "/", body, nil},
		{"PUT", chatPath, body, nil},
		{"GET", "/v1/models/x?a=b", body, nil},
		{"POST", "/v1/moderations", `["` + email + `"]`, nil},
		{"POST", "/v1/x", "to=" + strings.Replace(email, "@", "%40", 1), []string{"Content-Type", "application/x-www-form-urlencoded"}},
		{"POST", "/v1/x", "BMI of " + email, []string{"Content-Type", "application/octet-stream"}},
	} {
		resp := r.do(c.method, c.path, c.body, c.header...)
		sent := last(t, r.openai)
		if resp.StatusCode != http.StatusOK || !marker.Match(sent.Body) || sent.Header.Get("Content-Encoding") != "" {
			t.Errorf("%s %s %v: status %d, sent %s", c.method, c.path, c.header, resp.StatusCode, sent.Body)
		}
	}
	equal(t, "S3", r.post("/v1/moderations", obj{"input": password}).StatusCode, http.StatusForbidden)
	r.post("/v1/x", "caf\xe9 "+email)
	holds(t, string(last(t, r.openai).Body), "café [REDACTED:EMAIL:")
	lacks(t, r.cloudSaw(), "priya", "Tr0ub4dor")
}

func TestUploads(t *testing.T) {
	r := newRig(t, "privacy: {unscannable: block}")
	upload := func(name, content string) response {
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		_ = form.WriteField("purpose", "batch")
		file, _ := form.CreateFormFile("file", name)
		_, _ = file.Write([]byte(content))
		form.Close()
		return r.post("/v1/files", body.String(), "Content-Type", form.FormDataContentType())
	}
	line := `{"custom_id":"1", "body":{"messages":[{"role":"user","content":"hi\n` + email + `"}]}}` + "\r\n\r\n"
	equal(t, "batch", upload("batch.jsonl", line+line).StatusCode, http.StatusOK)
	sent := string(last(t, r.openai).Body)
	holds(t, marker.ReplaceAllString(sent, email), line+line, `name="purpose"`+"\r\n")

	r.openai.Override = raw(200, "application/octet-stream", fixed(`{"a":1}`+"\n"+encode(obj{"content": marker.FindString(sent)})+"\n"))
	holds(t, r.do("GET", "/v1/files/f/content", "").body, email)

	equal(t, "text", upload(email+".txt", "card "+card).StatusCode, http.StatusOK)
	equal(t, "private text", upload("a.txt", password).StatusCode, http.StatusForbidden)
	holds(t, upload("a.jsonl", `{"body":{"model":"mystery","input":[[2465,3636]]}}`).body, "token arrays")
	upload("a.jsonl", `{"body":{"model":"text-embedding-3-small","input":[[48393,36587,916]]}}`) // alice@example.com
	holds(t, string(last(t, r.openai).Body), `"input":["[REDACTED:EMAIL:`)
	equal(t, "a vector", r.post("/v1/pooling", obj{"input": list{0.1, 0.2}}).StatusCode, http.StatusOK)
	pair := obj{"input": obj{"messages": list{obj{"role": "system", "content": "DB_PASSWORD=Tr0ub4dor3x"}}}, "preferred_output": toolRound("c", "pay", obj{"card": 4111111111111111}, "")[:1]}
	equal(t, "a preference pair", upload("a.jsonl", encode(pair)).StatusCode, http.StatusOK)
	holds(t, string(last(t, r.openai).Body), `{\"card\":\"[REDACTED:CARD:`)
	holds(t, r.post("/v1/engines/ada/embeddings", obj{"input": list{2465, 3636}}).body, "token arrays")
	for row, status := range map[string]int{
		`{"employee":"Maria Gonzalez","gross_pay":8400,"federal_tax":1680,"net_pay":6720,"pay_period":"2026-11"}`: http.StatusForbidden,
		`{"user":"tom","password":84629173}`:                                                                              http.StatusForbidden,
		`{"phone":4155552671,"id":"219-09-9999","method":"4111111111111111"}`:                                             http.StatusOK,
		`{"apiVersion":"v1","kind":"Secret","metadata":{"name":"db"},"data":{"db":"aHVudGVyMnh5ejk5"}}`:                   http.StatusOK,
		`{"images":["4111111111111111"],"image_url":"https://shop.example/a.png","mime_type":"text/plain","data":"test"}`: http.StatusOK,
		"h\x00e\x00l\x00l\x00o\x00":  http.StatusForbidden,
		"\x1b[0m\x07caf\xe9 au lait": http.StatusOK,
		"caf\xe9 au lait\r\n\x1a":    http.StatusOK,
	} {
		equal(t, row, upload("rows.jsonl", row).StatusCode, status)
	}
	lacks(t, r.cloudSaw(), "4155552671", "219-09-9999", "4111111111111111", "aHVudGVyMnh5ejk5")
	equal(t, "binary", upload("a.pdf", "%PDF-1.4 ...").StatusCode, http.StatusForbidden)
	lacks(t, r.cloudSaw(), email, card, "Tr0ub4dor", "%PDF")
}

func TestBadInputIsRefusedWithNothingSent(t *testing.T) {
	r := newRig(t, "limits: {max_body_bytes: 2000}")
	var bomb bytes.Buffer
	z := gzip.NewWriter(&bomb)
	_, _ = z.Write(make([]byte, 100_000))
	z.Close()
	good := encode(obj{"messages": list{user("hi")}})
	for _, c := range []struct {
		body   string
		status int
		header []string
	}{
		{"hello", 400, nil}, {"", 400, nil}, {"[]", 400, nil}, {`{"model":"m"}`, 400, nil}, {`{"messages":[]}`, 400, nil}, {`{"messages":["x"]}`, 400, nil},
		{`{"messages":[{"content":"a","content":"b"}]}`, 400, nil}, {"{\"messages\":[{\"content\":\"\xff\"}]}", 400, nil},
		{strings.Repeat("[", 900), 400, nil}, {strings.Repeat(" ", 2001), 413, nil},
		{bomb.String(), 413, []string{"Content-Encoding", "gzip"}}, {good, 400, []string{"Content-Encoding", "gzip"}}, {good, 415, []string{"Content-Encoding", "br"}},
		{good, 400, []string{"X-Sluice-Level", "S4"}}, {good, 400, []string{"X-Sluice-Tier", "HARD"}}, {good, 426, []string{"Upgrade", "websocket"}},
	} {
		resp := r.post(chatPath, c.body, c.header...)
		if resp.StatusCode != c.status || resp.get("error.message").Str == "" || resp.get("error.type").Str == "" {
			t.Errorf("%.40q %v: %d %s", c.body, c.header, resp.StatusCode, resp.body)
		}
	}
	equal(t, "Anthropic's envelope", r.post("/v1/messages", "{").get("type").Str, "error")
	equal(t, "a way out of /v1", r.post("/v1/../admin", good).StatusCode, http.StatusNotFound)
	equal(t, "sent", r.cloudSaw(), "")
}

func TestOwnRoutes(t *testing.T) {
	r := newRig(t, "")
	resp := r.post("/v1/sluice/check", obj{"model": "gpt-4o", "messages": list{user("é " + email)}})
	equal(t, "check", resp.get(`[level,findings.0.kind,findings.0.start,findings.0.end]`).Raw, `["S2","EMAIL",2,25]`)
	lacks(t, resp.body, email)
	private := obj{"model": "claude-opus-4-5", "messages": list{user(password)}}
	equal(t, "an estimate", r.post("/v1/messages/count_tokens", private).get("input_tokens").Int() > 0, true)
	for _, path := range []string{"/healthz", "/readyz"} {
		equal(t, path, r.do("GET", path, "").StatusCode, http.StatusOK)
	}
	equal(t, "sent", r.cloudSaw(), "")

	r.post("/v1/messages/count_tokens", obj{"model": "claude-opus-4-5", "messages": list{user(email)}})
	equal(t, "counted", last(t, r.anthropic).Get("model").Str+last(t, r.anthropic).Path, "claude-opus-4-5/v1/messages/count_tokens")
	lacks(t, r.cloudSaw(), email)
	equal(t, "models", r.do("GET", "/v1/models", "").get("data.#.id").Raw, `["echo","auto","home/small"]`)
	holds(t, r.do("GET", "/v1/models", "", "Authorization", "").body, `"gpt-4o"`)
}

func TestARestoredValueStaysHiddenWhereTheModelGluedIt(t *testing.T) {
	r := newRig(t, "")
	const secret = "Xk7mQ2vLp9z"
	read := toolRound("a", "read", obj{}, "archive password: "+secret+"\nOwner: Priyanka Venkataraman")
	unpack := toolRound("b", "bash", obj{"command": "7z x -p" + secret + " a.7z"}, "$ 7z x -p"+secret)
	r.post(chatPath, obj{"model": "m", "messages": slices.Concat(list{user("unpack it")}, read, unpack, list{assistant("in Priyanka Venkataramans2 folder")})})
	lacks(t, string(last(t, r.openai).Body), secret, "Venkataraman")
}

func TestKeysInDataAreScanned(t *testing.T) {
	r := newRig(t, "privacy: {rules: {keywords: {S2: [bluebird, city], S3: [merger]}}}")
	tools := list{obj{"type": "function", "function": obj{"name": "f", "parameters": obj{"properties": obj{"city": obj{"enum": list{email}}}}}}}
	send := func(arguments obj) response {
		return r.post(chatPath, obj{"model": "m", "tools": tools, "metadata": obj{"bluebird": "x"}, "messages": append(list{user("go")}, toolRound("c", "f", arguments, "ok")...)})
	}
	for _, arguments := range []obj{{"merger": obj{"price": 5}}, {"merger": true}, {"a": list{obj{"merger": nil}}}} {
		equal(t, "level", send(arguments).Header.Get("X-Sluice-Level"), "S3")
	}
	send(obj{"bluebird": "x", email: 1, "city": "Oslo"})
	lacks(t, r.cloudSaw(), "bluebird", email, "merger")
	equal(t, "a schema's key", last(t, r.openai).Get("messages.2.tool_calls.0.function.arguments|@fromstr|city").Str, "Oslo")
}

func TestNumbersInTheRequestItselfAreScannedUnlessTheyAreSettings(t *testing.T) {
	r := newRig(t, "")
	r.post(chatPath, obj{"model": "m", "card": 4111111111111111, "seed": 4012888888881881, "random_seed": 4012888888881881, "options": obj{"seed": 4012888888881881}, "max_tokens": 128000, "messages": list{user("hi")}})
	sent := string(last(t, r.openai).Body)
	lacks(t, sent, "4111111111111111")
	holds(t, sent, `,"seed":4012888888881881`, `"random_seed":4012888888881881`, `{"seed":4012888888881881}`, `"max_tokens":128000`)
}

func TestMediaIsUnscannableWhereverItStands(t *testing.T) {
	r := newRig(t, "privacy: {unscannable: block}")
	const link = "https://img.example/a"
	png := base64.StdEncoding.EncodeToString([]byte("\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"))
	withPart := func(part obj) obj { return obj{"messages": list{obj{"role": "user", "content": list{part}}}} }
	for path, bodies := range map[string][]obj{
		"/v1/images/edits": {{"images": list{obj{"image_url": link}}}, {"images": list{obj{"file_id": "file-1"}}}, {"image_url": link}},
		"/v1/responses": {
			{"prompt": obj{"id": "p", "variables": obj{"a": obj{"type": "input_image", "image_url": link}}}},
			{"input": "hi", "tools": list{obj{"type": "image_generation", "input_image_mask": obj{"image_url": "data:image/png;base64," + png}}}},
		},
		chatPath: {
			withPart(obj{"type": "video_url", "video_url": obj{"url": link}}), withPart(obj{"type": "audio_url", "audio_url": obj{"url": link}}),
			withPart(obj{"type": "image", "mimeType": "image/png", "data": png}), {"messages": list{obj{"role": "user", "content": "hi", "images": list{png}}}},
		},
	} {
		for _, body := range bodies {
			equal(t, encode(body), r.post(path, body).StatusCode, http.StatusForbidden)
		}
	}
	tools := list{obj{"type": "function", "function": obj{"name": "f", "parameters": obj{"properties": obj{"image_url": obj{"type": "string"}}}}}}
	onlyText := obj{"tools": tools, "metadata": obj{"file_id": "7"}, "messages": append(list{user("go")}, toolRound("c", "f", obj{"image_url": link}, "ok")...)}
	equal(t, "a link in data", r.post(chatPath, onlyText).StatusCode, http.StatusOK)
}

func TestAFormIsReadWithItsSpaces(t *testing.T) {
	r := newRig(t, "")
	form := func(body string) response {
		return r.post("/v1/any", body, "Content-Type", "application/x-www-form-urlencoded")
	}
	equal(t, "S3", form("note="+url.QueryEscape(password)).StatusCode, http.StatusForbidden)
	form("to=" + url.QueryEscape(email) + "&card=" + url.QueryEscape(card) + "&n=1+1")
	equal(t, "S2", marker.ReplaceAllString(string(last(t, r.openai).Body), "M"), "to=M&card=M&n=1+1")
}
