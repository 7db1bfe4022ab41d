package translate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// request is what a client asks for, in no particular format.
type request struct {
	model    string
	stream   bool
	messages []message

	tools     []tool
	omitted   []string
	withdrawn map[string]tool // by a message; a later one may bring them back
	choice    string          // "", auto, none or required
	forced    string          // the one tool that must be called; choice is then required
	serial    bool            // at most one call a turn

	maxTokens  int64
	stop       []string
	sampling   map[string]gjson.Result // by the names in samplingFields
	effort     string                  // none, minimal, low, medium, high, xhigh or max
	noThinking bool
	format     outputFormat

	echo obj // settings that the client's format repeats in its answer
	err  error
}

type message struct {
	role      string // system, user, assistant or tool
	parts     []part
	reasoning string
	calls     []call
	callID    string // the call that a tool message answers
}

type partKind int

const (
	textPart partKind = iota
	imagePart
	filePart
)

type part struct {
	kind   partKind
	value  string // the text, or the URL (often data:) of an image or file
	detail string // an image's resolution or a file's name
	path   string // where the client put it, for errors
}

type call struct{ id, name, arguments string }

type tool struct {
	name, description string
	schema            json.RawMessage
	strict            bool

	// How a Responses client knows the tool.
	kind, namespace, ownName string
}

type outputFormat struct {
	json   bool
	name   string
	schema gjson.Result // absent for any JSON object
	strict bool
}

const (
	maxTools = 2048

	samplingFields = "temperature top_p top_k min_p seed presence_penalty frequency_penalty"
	// openAIHints are the top-level fields of OpenAI's APIs that cannot change what an answer means.
	openAIHints = "user safety_identifier metadata store service_tier stream_options " +
		"prompt_cache_key prompt_cache_retention prompt_cache_options"

	fixRemove  = "remove it, or use a model of the provider whose API this is"
	fixHistory = "send the whole conversation in the request, as text"
	fixInline  = "send the content itself, as base64, in place of a file id"
	fixContent = "send text, images or PDF files"
	fixTool    = "use function tools, or a model of the provider whose API this is"
)

// refuse records the first reason why the request cannot be translated.
func (r *request) refuse(field, fix string) {
	if r.err == nil {
		r.err = &Unsupported{field, fix}
	}
}

var identifier = regexp.MustCompile(`^[a-z][a-z0-9_]{0,47}$`)

// label returns a client's field or type name if it looks like one: errors must not repeat arbitrary text.
func label(name string) string {
	if identifier.MatchString(name) {
		return name
	}
	return "unknown"
}

func (r *request) refuseType(path string, v gjson.Result, fix string) {
	r.refuse(fmt.Sprintf("%s (type %s)", path, label(v.Get("type").Str)), fix)
}

// readSettings reads the sampling parameters, and refuses each top-level field that asks for something and is not
// among the known ones, which are separated by spaces.
func (r *request) readSettings(root gjson.Result, known string) {
	r.sampling = map[string]gjson.Result{}
	for key, v := range root.ForEach {
		switch name := key.Str; {
		case name == "web_search_options" && present(v), name == "logprobs" && v.Type == gjson.Number:
			r.refuse(name, fixRemove) // these ask for something even when empty or zero
		case hasWord(samplingFields, name) && present(v):
			r.sampling[name] = v
		case name == "model" || name == "stream" || hasWord(known, name) || asksNothing(v):
		case name == "n" || name == "best_of":
			if v.Num != 1 {
				r.refuse(name, "ask for one answer in each request")
			}
		case hasWord("previous_response_id conversation prompt", name):
			r.refuse(name, fixHistory)
		case name == "functions" || name == "function_call":
			r.refuse(name, "use tools and tool_choice")
		default:
			r.refuse("the field "+label(name), fixRemove)
		}
	}
}

func hasWord(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

// asksNothing reports whether v is null, false, zero or empty: frameworks send such defaults for fields never set.
func asksNothing(v gjson.Result) bool {
	if v.Type == gjson.JSON {
		return strings.TrimSpace(v.Raw[1:len(v.Raw)-1]) == ""
	}
	return v.Type != gjson.True && v.Num == 0 && v.Str == ""
}

// each yields the elements of the list at path, with their own paths.
func (r *request) each(path string, list gjson.Result) iter.Seq2[string, gjson.Result] {
	return func(yield func(string, gjson.Result) bool) {
		if !list.IsArray() {
			if present(list) {
				r.refuse(path, "send a list")
			}
			return
		}
		for i, v := range list.ForEach {
			if r.err != nil || !yield(fmt.Sprintf("%s[%d]", path, i.Int()), v) {
				return
			}
		}
	}
}

// content reads a string, or a list of which read turns each element into parts.
func (r *request) content(path string, v gjson.Result, read func(string, gjson.Result) []part) []part {
	if v.Type == gjson.String {
		return text(v.Str)
	}
	var parts []part
	for path, element := range r.each(path, v) {
		parts = append(parts, read(path, element)...)
	}
	return parts
}

// textField reads the text of a content part.
func (r *request) textField(path string, v gjson.Result) []part {
	if v.Type != gjson.String {
		r.refuse(path, "give its text as a string")
	}
	return text(v.Str)
}

func text(s string) []part {
	if s == "" {
		return nil
	}
	return []part{{value: s}}
}

func (r *request) media(kind partKind, path, url, detail string) []part {
	if url == "" {
		r.refuse(path, fixInline)
	}
	return []part{{kind, url, detail, path}}
}

// pdfURL returns OpenAI's file_data, which may be bare base64, as a data URL.
func pdfURL(data string) string {
	if data == "" || strings.HasPrefix(data, "data:") {
		return data
	}
	return "data:application/pdf;base64," + data
}

func splitDataURL(url string) (mediaType, data string, ok bool) {
	rest, isData := strings.CutPrefix(url, "data:")
	head, data, isBase64 := strings.Cut(rest, ";base64,")
	mediaType, _, _ = strings.Cut(head, ";")
	return strings.ToLower(mediaType), data, isData && isBase64
}

func (r *request) role(path string, v gjson.Result) string {
	role := v.Get("role").Str
	if role == "developer" {
		return "system"
	}
	if !hasWord("system user assistant", role) {
		r.refuse(path+".role", "use system, developer, user or assistant")
	}
	return role
}

// add appends m. It joins the pieces of one assistant turn, and system messages in a row, since many chat templates
// accept neither twice.
func (r *request) add(m message) {
	if n := len(r.messages); n > 0 && r.messages[n-1].role == m.role && (m.role == "assistant" || m.role == "system") {
		last := &r.messages[n-1]
		last.parts, last.calls = append(last.parts, m.parts...), append(last.calls, m.calls...)
		last.reasoning = cmp.Or(m.reasoning, last.reasoning)
	} else if m.role != "system" || len(m.parts) > 0 {
		r.messages = append(r.messages, m)
	}
}

// instruct adds a sentence to the system prompt.
func (r *request) instruct(s string) {
	if len(r.messages) == 0 || r.messages[0].role != "system" {
		r.messages = slices.Insert(r.messages, 0, message{role: "system"})
	}
	r.messages[0].parts = append(r.messages[0].parts, text(s)...)
}

// text returns the message's text parts as one string.
func (m *message) text() string {
	var texts []string
	for _, p := range m.parts {
		if p.kind == textPart {
			texts = append(texts, p.value)
		}
	}
	return strings.Join(texts, "\n\n")
}

func (m *message) media() []part {
	return slices.DeleteFunc(slices.Clone(m.parts), func(p part) bool { return p.kind == textPart })
}

// input returns the arguments as an object. Broken ones are wrapped, or one slip of a model would end the conversation.
func (c call) input() any {
	switch {
	case isObject(c.arguments):
		return json.RawMessage(c.arguments)
	case strings.TrimSpace(c.arguments) == "":
		return obj{}
	}
	return obj{"arguments": c.arguments}
}

// function reads a function tool whose JSON schema is under schemaKey.
func function(v gjson.Result, schemaKey string) tool {
	schema := `{"type":"object","properties":{}}`
	if s := v.Get(schemaKey); s.IsObject() && !asksNothing(s) {
		schema = s.Raw
	}
	return tool{
		name: v.Get("name").Str, description: v.Get("description").Str,
		schema: json.RawMessage(schema), strict: v.Get("strict").Bool(),
	}
}

func (r *request) tool(name string) (tool, bool) {
	if i := slices.IndexFunc(r.tools, func(t tool) bool { return t.name == name }); i >= 0 {
		return r.tools[i], true
	}
	return tool{}, false
}

// providerTool handles a tool that is not a function. Agents offer some on every turn, just in case, and work without
// them. Without any other kind the model could not do what the app expects.
func (r *request) providerTool(path string, v gjson.Result) {
	for _, optional := range []string{
		"web_search", "web_fetch", "tool_search", "image_generation", "code_interpreter", "code_execution", "advisor",
	} {
		if strings.HasPrefix(v.Get("type").Str, optional) {
			r.omitted = append(r.omitted, optional)
			return
		}
	}
	r.refuseType(path, v, fixTool)
}

// readToolChoice reads OpenAI's tool_choice; nameOf gives the tool that an object in it refers to.
func (r *request) readToolChoice(root gjson.Result, nameOf func(gjson.Result) string) {
	r.serial = root.Get("parallel_tool_calls").Type == gjson.False
	switch v := root.Get("tool_choice"); {
	case !v.IsObject():
		r.choice = v.String()
	case v.Get("type").Str == "allowed_tools":
		r.choice = first(v, "mode", "allowed_tools.mode").Str
		allowed := map[string]bool{}
		for _, t := range first(v, "tools", "allowed_tools.tools").Array() {
			allowed[nameOf(t)] = true
		}
		r.tools = slices.DeleteFunc(r.tools, func(t tool) bool { return !allowed[t.name] })
	default:
		r.force(nameOf(v))
	}
}

func (r *request) force(name string) {
	r.choice, r.forced = "required", name
	if _, ok := r.tool(name); !ok {
		r.refuse("tool_choice", "force only a function that is listed in tools")
	}
}

// readFormat reads an output format; spec is the object that holds its schema.
func (r *request) readFormat(path string, v, spec gjson.Result) {
	switch v.Get("type").Str {
	case "", "text":
	case "json_object":
		r.format.json = true
	case "json_schema":
		r.format = outputFormat{true, cmp.Or(spec.Get("name").Str, "answer"), spec.Get("schema"), spec.Get("strict").Bool()}
	default:
		r.refuseType(path, v, "use text, json_object or json_schema")
	}
}

// instruction asks for the format in words.
func (f outputFormat) instruction() string {
	if !present(f.schema) {
		return "Answer with one JSON object and nothing else: no prose and no code fence."
	}
	return "Answer with JSON and nothing else: no prose and no code fence. It must match this schema: " + f.schema.Raw
}

func (r *request) readStop(v gjson.Result) {
	for _, s := range v.Array() {
		if s.Str != "" {
			r.stop = append(r.stop, s.Str)
		}
	}
}

// check refuses what no upstream could take.
func (r *request) check() {
	if len(r.messages) == 0 {
		r.refuse("an empty conversation", "send at least one message")
	}
	if r.choice != "" && !hasWord("auto none required", r.choice) {
		r.refuse("tool_choice", "use auto, none, required or one function")
	}
	if r.choice == "required" && len(r.tools) == 0 {
		r.refuse("tool_choice", "require a call only when tools lists a function")
	}
	for i := range r.messages {
		if m := &r.messages[i]; m.role == "system" || m.role == "assistant" {
			for _, p := range m.media() {
				r.refuse(p.path, "put images and files in a user message or a tool result")
			}
		}
	}
}

func (r *request) removeTool(name string) {
	r.tools = slices.DeleteFunc(r.tools, func(t tool) bool { return t.name == name })
}

// addTool adds t in place of any tool of the same name.
func (r *request) addTool(t tool) {
	if r.removeTool(t.name); len(r.tools) == maxTools {
		r.refuse("tools", fmt.Sprintf("offer at most %d", maxTools))
	}
	r.tools = append(r.tools, t)
}
