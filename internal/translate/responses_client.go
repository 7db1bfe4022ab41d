package translate

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// customSchema makes a function of a custom tool, which takes free text.
const customSchema = `{"type":"object","properties":{"input":{"type":"string"}},"required":["input"]}`

func readResponsesRequest(r *request, root gjson.Result) {
	r.readSettings(root, openAIHints+" input instructions tools tool_choice parallel_tool_calls max_output_tokens text"+
		" reasoning include truncation max_tool_calls context_management client_metadata access_programs")
	r.responsesTools("tools", root.Get("tools"), "")
	r.add(message{role: "system", parts: r.content("instructions", root.Get("instructions"), r.responsesPart)})
	r.effort = root.Get("reasoning.effort").Str
	if input := root.Get("input"); input.Type == gjson.String {
		r.add(message{role: "user", parts: text(input.Str)})
	} else {
		for path, item := range r.each("input", input) {
			r.responsesItem(path, item)
		}
	}
	r.readToolChoice(root, responsesToolName)
	r.readFormat("text.format", root.Get("text.format"), root.Get("text.format"))
	r.maxTokens = root.Get("max_output_tokens").Int()

	r.echo = obj{"tools": []obj{}, "tool_choice": "auto", "parallel_tool_calls": !r.serial}
	for _, name := range []string{"tools", "tool_choice", "temperature", "top_p", "max_output_tokens", "text", "reasoning"} {
		r.echo.with(name, root.Get(name))
	}
}

func (r *request) responsesTools(path string, list gjson.Result, namespace string) {
	for path, v := range r.each(path, list) {
		t := function(v, "parameters")
		switch t.kind = v.Get("type").Str; {
		case t.kind == "function":
		case t.kind == "custom":
			t.schema = json.RawMessage(customSchema)
			t.description += "\n\nPass the tool's whole raw input as the string argument \"input\"."
			if grammar := v.Get("format.definition").Str; grammar != "" {
				t.description += " It must match this " + v.Get("format.syntax").Str + " grammar:\n" + grammar
			}
		case t.kind == "tool_search" && v.Get("execution").Str == "client":
			t.name = t.kind
		case t.kind == "namespace" && namespace == "" && t.name != "":
			r.responsesTools(path+".tools", v.Get("tools"), t.name)
			continue
		default:
			r.providerTool(path, v)
			continue
		}
		t.namespace, t.ownName, t.name = namespace, t.name, flatName(namespace, t.name)
		r.addTool(t)
	}
}

// flatName names a tool for formats that have no namespaces and allow 64 characters.
func flatName(namespace, name string) string {
	if namespace != "" && namespace != "functions" { // the default namespace
		name = messagesID(strings.TrimSuffix(namespace, "__")) + "__" + name
	}
	if len(name) > 64 {
		sum := sha256.Sum256([]byte(name))
		return fmt.Sprintf("%s_%x", name[:55], sum[:4])
	}
	return name
}

func responsesToolName(v gjson.Result) string {
	return flatName(v.Get("namespace").Str, v.Get("name").Str)
}

func (r *request) responsesItem(path string, v gjson.Result) {
	id := v.Get("call_id").Str
	called := func(name, arguments string) { r.add(message{role: "assistant", calls: []call{{id, name, arguments}}}) }
	switch v.Get("type").Str {
	case "", "message":
		r.add(message{role: r.role(path, v), parts: r.content(path+".content", v.Get("content"), r.responsesPart)})
	case "reasoning":
		if strings.HasPrefix(v.Get("id").Str, ReasoningIDPrefix) {
			r.add(message{role: "assistant", reasoning: v.Get("summary.0.text").Str})
		}
	case "function_call":
		called(responsesToolName(v), v.Get("arguments").String())
	case "custom_tool_call":
		called(responsesToolName(v), string(encode(obj{"input": v.Get("input").Str})))
	case "tool_search_call":
		if id != "" { // otherwise the provider searched, and only the tools that it found matter
			called("tool_search", v.Get("arguments").String())
		}
	case "function_call_output", "custom_tool_call_output":
		r.add(message{role: "tool", callID: id, parts: r.content(path+".output", v.Get("output"), r.responsesPart)})
	case "tool_search_output", "additional_tools":
		r.responsesTools(path+".tools", v.Get("tools"), "")
		if id != "" {
			r.add(message{role: "tool", callID: id, parts: text("Now available: " + cmp.Or(v.Get("tools.#.name").Raw, "[]"))})
		}
	case "configuration_update":
		r.effort = cmp.Or(v.Get("reasoning.effort").Str, r.effort)
	case "web_search_call": // a note that the provider searched; what it found is in the message that follows
	default:
		r.refuseType(path, v, fixHistory)
	}
}

func (r *request) responsesPart(path string, v gjson.Result) []part {
	switch v.Get("type").Str {
	case "input_text", "output_text", "text", "refusal":
		return r.textField(path, first(v, "text", "refusal"))
	case "input_image":
		return r.media(imagePart, path, v.Get("image_url").Str, v.Get("detail").Str)
	case "input_file":
		return r.media(filePart, path, cmp.Or(pdfURL(v.Get("file_data").Str), v.Get("file_url").Str), v.Get("filename").Str)
	}
	r.refuseType(path, v, fixContent)
	return nil
}
