package proxy_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/fakecloud"
	"github.com/sluice-proxy/sluice/presets"
	"github.com/sluice-proxy/sluice/proxy"
)

// A world is a proxy whose every provider is a strict cloud of its own, with models that think.
type world struct {
	*rig
	clouds map[string]*fakecloud.Cloud
	local  map[string]bool
}

// newWorld starts one. In yaml, $URL stands for any provider's address.
func newWorld(t *testing.T, preset, yaml string) *world {
	t.Helper()
	options := proxy.Options{Config: []byte(strings.ReplaceAll(yaml, "$URL", "http://127.0.0.1/v1") + "\n#"), Env: []string{}, Set: map[string]string{"redact.key": "test"}, Log: io.Discard}
	if preset != "" {
		options.Presets = []string{preset}
	}
	c, err := config.Load(config.Sources{Presets: options.Presets, Content: options.Config})
	if err != nil {
		t.Fatal(err)
	}
	w := &world{rig: &rig{t: t}, clouds: map[string]*fakecloud.Cloud{}, local: map[string]bool{}}
	for name, p := range c.Providers {
		cloud := &fakecloud.Cloud{Provider: name, Thinks: true}
		cloud.Override = func(rw http.ResponseWriter, r *http.Request, got fakecloud.Request) bool {
			if got.Path == "/v1/responses" && name != "openai" {
				return raw(http.StatusNotFound, "application/json", fixed("{}"))(rw, r, got)
			}
			return false
		}
		server := httptest.NewServer(cloud)
		t.Cleanup(server.Close)
		w.clouds[name], w.local[name] = cloud, p.Local
		options.Set["providers."+name+".base_url"], options.Set["providers."+name+".api_key"] = server.URL+"/v1", "key"
	}
	handler, err := proxy.New(options)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	w.url = server.URL
	return w
}

// reply has every model answer with this, and the model detector find nothing.
func (w *world) reply(reply fakecloud.Reply) {
	for _, cloud := range w.clouds {
		cloud.Script = func(r fakecloud.Request) fakecloud.Reply {
			if r.Get("format").Exists() {
				return fakecloud.Reply{Text: `{"private":false,"values":[]}`}
			}
			return reply
		}
	}
}

func (w *world) noneRejected() {
	w.t.Helper()
	for name, cloud := range w.clouds {
		if rejected := cloud.Rejections(); len(rejected) > 0 {
			w.t.Fatalf("%s refused:\n%s", name, strings.Join(rejected, "\n"))
		}
	}
}

// A client keeps a conversation as an agent does, and sends back all that it was given.
type client struct {
	*world
	api      string
	settings obj
	history  list
	// sent holds the request that each answer came from.
	sent []fakecloud.Request
}

var longTool = "mcp__" + strings.Repeat("a_server_with_a_long_name__", 3) + "lookup"

func (w *world) newClient(api, model string, tools ...string) *client {
	c := &client{world: w, api: api, settings: obj{"model": model}}
	var definitions list
	for _, name := range tools {
		schema := obj{"type": "object", "properties": obj{"q": obj{"type": "string"}}}
		definitions = append(definitions, map[string]obj{
			"chat":      {"type": "function", "function": obj{"name": name, "parameters": schema}},
			"responses": {"type": "function", "name": name, "parameters": schema},
			"messages":  {"name": name, "input_schema": schema},
		}[api])
	}
	switch c.settings["tools"] = definitions; api {
	case "messages":
		c.settings["max_tokens"], c.settings["system"] = 8000, "Be brief."
	case "responses":
		c.settings["store"], c.settings["instructions"] = false, "Be brief."
	default:
		c.history = list{obj{"role": "system", "content": "Be brief."}}
	}
	return c
}

// ask sends the conversation, adds the answer to it, and returns the answer's text and its calls.
func (c *client) ask(header ...string) (text string, calls []gjson.Result, resp response) {
	c.t.Helper()
	c.settings[map[bool]string{true: "input", false: "messages"}[c.api == "responses"]] = c.history
	if resp = c.post(dialects[c.api].path, c.settings, header...); resp.StatusCode != http.StatusOK || resp.err != nil {
		c.t.Fatalf("%d, %v: %s", resp.StatusCode, resp.err, resp.body)
	}
	provider, _, _ := strings.Cut(model(resp), "/")
	c.sent = append(c.sent, last(c.t, c.clouds[provider]))
	answer := gjson.Parse(resp.body)
	if c.settings["stream"] == true {
		answer = gjson.Parse(encode(assemble(c.api, resp.events())))
	}
	switch c.api {
	case "chat":
		c.history = append(c.history, json.RawMessage(answer.Get("choices.0.message").Raw))
		content := answer.Get("choices.0.message.content")
		return content.Str + content.Get(`#(type=="text").text`).Str, answer.Get("choices.0.message.tool_calls.#.{id,function.name}").Array(), resp
	case "responses":
		for _, item := range answer.Get("output").Array() {
			members := item.Value().(obj)
			delete(members, "id") // as Codex does
			c.history = append(c.history, members)
		}
		return answer.Get(dialects[c.api].text).Str, answer.Get(`output.#(type=="function_call")#.{"id":call_id,name}`).Array(), resp
	}
	c.history = append(c.history, obj{"role": "assistant", "content": json.RawMessage(answer.Get("content").Raw)})
	return answer.Get(dialects[c.api].text).Str, answer.Get(`content.#(type=="tool_use")#.{id,name}`).Array(), resp
}

// assemble makes a whole answer of a stream's events.
func assemble(api string, events []gjson.Result) any {
	message, parts := obj{"role": "assistant"}, []obj{}
	grow := func(o obj, key string, piece gjson.Result) {
		if before, _ := o[key].(string); piece.Type == gjson.String {
			o[key] = before + piece.Str
		}
	}
	for _, e := range events {
		switch e.Get("type").Str {
		case "response.completed":
			return e.Get("response").Value()
		case "content_block_start":
			parts = append(parts, e.Get("content_block").Value().(obj))
		case "content_block_delta":
			for _, key := range []string{"text", "thinking", "signature", "partial_json"} {
				grow(parts[e.Get("index").Int()], key, e.Get("delta."+key))
			}
		case "content_block_stop":
			if block := parts[e.Get("index").Int()]; block["partial_json"] != nil {
				block["input"] = json.RawMessage(block["partial_json"].(string))
				delete(block, "partial_json")
			}
		}
		delta := e.Get("choices.0.delta")
		grow(message, "content", delta.Get("content"))
		grow(message, "reasoning_content", delta.Get("reasoning_content"))
		if details := delta.Get("reasoning_details"); details.Exists() {
			message["reasoning_details"] = details.Value()
		}
		for _, call := range delta.Get("tool_calls").Array() {
			if i := int(call.Get("index").Int()); i < len(parts) {
				grow(parts[i]["function"].(obj), "arguments", call.Get("function.arguments"))
			} else {
				parts = append(parts, call.Value().(obj))
				message["tool_calls"] = parts
			}
		}
	}
	if api == "messages" {
		return obj{"content": parts}
	}
	return obj{"choices": list{obj{"message": message}}}
}

func (c *client) say(text string) { c.history = append(c.history, user(text)) }

func (c *client) answer(calls []gjson.Result, result string) {
	var blocks list
	for _, call := range calls {
		switch id := call.Get("id").Str; c.api {
		case "chat":
			c.history = append(c.history, obj{"role": "tool", "tool_call_id": id, "content": result})
		case "responses":
			c.history = append(c.history, obj{"type": "function_call_output", "call_id": id, "output": result})
		default:
			blocks = append(blocks, obj{"type": "tool_result", "tool_use_id": id, "content": result})
		}
	}
	if blocks != nil {
		c.history = append(c.history, obj{"role": "user", "content": blocks})
	}
}

// round has the model call a tool, and gives it the result.
func (c *client) round(tool, arguments, result string, header ...string) response {
	c.t.Helper()
	c.reply(fakecloud.Reply{Calls: []fakecloud.Call{{Name: tool, Arguments: arguments}}})
	_, calls, resp := c.ask(header...)
	equal(c.t, "calls", len(calls), 1)
	c.answer(calls, result)
	return resp
}

// finish has the model end its turn.
func (c *client) finish(header ...string) response {
	c.t.Helper()
	c.reply(fakecloud.Reply{Text: "Done."})
	text, _, resp := c.ask(header...)
	equal(c.t, "the answer", text, "Done.")
	return resp
}

// changes counts the requests that do not begin with what the one before sent to the same model.
func (c *client) changes() (n int) {
	for i := 1; i < len(c.sent); i++ {
		before, now := c.sent[i-1], c.sent[i]
		const start, conversation = "[system,instructions,tools]", "[messages,input].0"
		if before.Path == now.Path && before.Get("model").Str == now.Get("model").Str && (before.Get(start).Raw != now.Get(start).Raw ||
			!strings.HasPrefix(now.Get(conversation).Raw, strings.TrimSuffix(before.Get(conversation).Raw, "]"))) {
			n++
		}
	}
	return n
}

func onlyModel(provider, model string) string {
	return fmt.Sprintf("default_provider: %s\nproviders: {%[1]s: {base_url: $URL}}\nrouting: {tiers: {SIMPLE: %[1]s/%s}}", provider, model)
}

// everySetUp returns each preset, the defaults, and the providers that have no preset, as a preset's name and YAML.
func everySetUp() map[string][2]string {
	all := map[string][2]string{
		"defaults":             {},
		"deepseek":             {"", onlyModel("deepseek", "deepseek-v4-pro")},
		"groq":                 {"", onlyModel("groq", "openai/gpt-oss-120b")},
		"mistral":              {"", onlyModel("mistral", "mistral-medium-3-5")},
		"gemini by openrouter": {"openrouter", "routing: {tiers: {MEDIUM: openrouter/google/gemini-3.8-flash, COMPLEX: openrouter/google/gemini-4-hydrogen}}"},
		"a provider for each tier": {"", `
providers: {deepseek: {base_url: $URL}, groq: {base_url: $URL}, mistral: {base_url: $URL}, gemini: {base_url: $URL}}
routing: {tiers: {SIMPLE: groq/openai/gpt-oss-120b, MEDIUM: deepseek/deepseek-v4-pro, COMPLEX: mistral/mistral-medium-3-5, RESEARCH: gemini/gemini-4-neon, REASONING: openai/gpt-6.2-sol}}`},
	}
	for _, p := range presets.List() {
		all["preset "+p.Name] = [2]string{p.Name, ""}
	}
	return all
}

func TestGeneratedToolConversationsPassEveryProvidersRules(t *testing.T) {
	tiers := []string{"SIMPLE", "MEDIUM", "COMPLEX", "RESEARCH", "REASONING"}
	for name, setUp := range everySetUp() {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, setUp[0], setUp[1])
			for api := range dialects {
				for seed := range uint64(4) {
					random := rand.New(rand.NewPCG(seed, uint64(len(name+api))))
					pick := func(from ...string) string { return from[random.IntN(len(from))] }
					c := w.newClient(api, "auto", "lookup")
					c.settings["stream"] = seed%2 == 0
					tier := pick(tiers...)
					for range 3 {
						if seed >= 2 { // the conversation moves between models
							tier = pick(tiers...)
						}
						c.say(pick("Look it up.", "Go on.", "Write to "+email+"."))
						for round := range random.IntN(4) {
							w.reply(fakecloud.Reply{Text: pick("", "One moment."), Calls: []fakecloud.Call{{Name: "lookup", Arguments: `{"q":"a"}`}, {Name: "lookup", Arguments: `{"q":"b"}`}}[:1+random.IntN(2)]})
							_, calls, _ := c.ask("X-Sluice-Tier", tier)
							if len(calls) == 0 {
								t.Fatalf("%s, seed %d: no call in round %d", api, seed, round)
							}
							c.answer(calls, pick("nothing", "nothing", "the card "+card))
						}
						c.finish("X-Sluice-Tier", tier)
					}
					w.noneRejected()
					equal(t, fmt.Sprintf("%s, seed %d: requests whose start changed", api, seed), c.changes(), 0)
				}
			}
			for name, cloud := range w.clouds {
				if !w.local[name] {
					lacks(t, cloud.Recording(), email, card)
				}
			}
		})
	}
}

func TestAnAgentsLoopGivesEachModelItsReasoningBack(t *testing.T) {
	for provider, c := range map[string]struct{ model, path, want string }{
		"deepseek":   {"deepseek-v4-pro", "reasoning_content", fakecloud.Thought},
		"gemini":     {"gemini-4-neon", "tool_calls.0.extra_content.google.thought_signature", "CiQB"},
		"openrouter": {"google/gemini-3.8-flash", "reasoning_details.0.data", "CiQB"},
	} {
		for _, api := range []string{"messages", "responses"} {
			for _, stream := range []bool{false, true} {
				client := newWorld(t, "", onlyModel(provider, c.model)).newClient(api, "auto", "lookup")
				client.settings["stream"] = stream
				client.say("Look it up.")
				client.round("lookup", "{}", "found")
				client.finish()
				holds(t, client.sent[1].Get(`messages.#(role=="assistant").`+c.path).Str, c.want)
			}
		}
	}
}

func TestReasoningGoesBackOnlyToTheModelThatWroteIt(t *testing.T) {
	w := newWorld(t, "", onlyModel("deepseek", "deepseek-v4-pro"))
	c := w.newClient("messages", "auto", "lookup")
	c.say("Look it up.")
	c.round("lookup", "{}", "found")
	c.settings["model"] = "openai/gpt-4o"
	c.finish()
	lacks(t, w.clouds["openai"].Recording(), fakecloud.Thought)

	c.settings["model"] = "auto"
	c.history = list{user("Hi."), obj{"role": "assistant", "content": list{
		obj{"type": "thinking", "thinking": "what the local model thought", "signature": "sluice"}, obj{"type": "text", "text": "Hi."},
	}}, user("Go on.")}
	c.finish()
	lacks(t, w.clouds["deepseek"].Recording(), "local model thought")
}

func TestAConversationStaysWithTheModelThatSignedItsCalls(t *testing.T) {
	for api := range dialects {
		w := newWorld(t, "", "default_provider: openai\nproviders: {gemini: {base_url: $URL}}\nrouting: {tiers: {MEDIUM: gemini/gemini-3.8-flash, COMPLEX: openai/gpt-6.2-sol}}")
		for _, named := range []string{"gpt-6.2-astra", "auto"} {
			c := w.newClient(api, named, "lookup")
			c.say("Look it up.")
			equal(t, api+" moved", model(c.round("lookup", "{}", "found", "X-Sluice-Tier", "MEDIUM")), "gemini/gemini-3.8-flash")
			equal(t, api+" in the loop", model(c.finish("X-Sluice-Tier", "MEDIUM")), "gemini/gemini-3.8-flash")
			c.say("Now something hard.")
			equal(t, api+" later", model(c.finish("X-Sluice-Tier", "COMPLEX")), "gemini/gemini-3.8-flash")
		}
		w.noneRejected()
	}
}

func TestLongToolNamesAreShortenedAndMappedBack(t *testing.T) {
	for api, named := range map[string]string{"chat": "anthropic/claude-opus-5-5", "messages": "openai/gpt-6.2-sol", "responses": "anthropic/claude-opus-5-5"} {
		for _, stream := range []bool{false, true} {
			w := newWorld(t, "", "")
			for _, cloud := range w.clouds {
				cloud.Script = func(r fakecloud.Request) fakecloud.Reply {
					return fakecloud.Reply{Calls: []fakecloud.Call{{Name: r.Get("tools.1.name").Str, Arguments: "{}"}}}
				}
			}
			c := w.newClient(api, named, longTool+"_a", longTool)
			c.settings["stream"] = stream
			c.say("Look it up.")
			_, calls, _ := c.ask()
			equal(t, api, calls[0].Get("name").Str, longTool)
			c.answer(calls, "found")
			c.finish()
			lacks(t, string(c.sent[1].Body), longTool)
			w.noneRejected()
		}
	}
}
