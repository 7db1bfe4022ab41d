package responses

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
)

// customSchema makes a function of a custom tool, which takes free text.
const customSchema = `{"type":"object","properties":{"input":{"type":"string"}},"required":["input"]}`

func readRequest(r *translate.Request, root gjson.Result) {
	r.ReadSettings(root, translate.OpenAIHints+" input instructions tools tool_choice parallel_tool_calls max_output_tokens text"+
		" include truncation max_tool_calls context_management client_metadata access_programs")
	readTools(r, "tools", root.Get("tools"), "")
	r.Add(translate.Message{Role: "system", Parts: r.Content("instructions", root.Get("instructions"), readPart)})
	if input := root.Get("input"); input.Type == gjson.String {
		r.Add(translate.Message{Role: "user", Parts: translate.Text(input.Str)})
	} else {
		for path, item := range r.Each("input", input) {
			readItem(r, path, item)
		}
	}
	r.ReadToolChoice(root, toolName)
	r.ReadFormat("text.format", root.Get("text.format"), root.Get("text.format"))
	r.MaxTokens = root.Get("max_output_tokens").Int()

	r.Echo = obj{"parallel_tool_calls": !r.Serial}
	for _, name := range []string{"tools", "tool_choice", "temperature", "top_p", "max_output_tokens", "text", "reasoning"} {
		r.Echo.With(name, root.Get(name))
	}
}

func readTools(r *translate.Request, path string, list gjson.Result, namespace string) {
	for path, v := range r.Each(path, list) {
		t := translate.ReadFunction(v, "parameters")
		switch t.Kind = v.Get("type").Str; {
		case t.Kind == "function":
		case t.Kind == "custom":
			t.Schema = json.RawMessage(customSchema)
			t.Description += "\n\nPass the tool's whole raw input as the string argument \"input\"."
			if grammar := v.Get("format.definition").Str; grammar != "" {
				t.Description += " It must match this " + v.Get("format.syntax").Str + " grammar:\n" + grammar
			}
		case t.Kind == "tool_search" && v.Get("execution").Str == "client":
			t.Name = t.Kind
		case t.Kind == "namespace" && namespace == "" && t.Name != "":
			readTools(r, path+".tools", v.Get("tools"), t.Name)
			continue
		default:
			r.ProviderTool(path, v)
			continue
		}
		t.Namespace, t.OwnName, t.Name = namespace, t.Name, flatName(namespace, t.Name)
		r.AddTool(t)
	}
}

// flatName names a tool for formats that have no namespaces.
func flatName(namespace, name string) string {
	if namespace != "" && namespace != "functions" { // the default namespace
		name = translate.SafeID(strings.TrimSuffix(namespace, "__")) + "__" + name
	}
	return name
}

func toolName(v gjson.Result) string {
	return flatName(v.Get("namespace").Str, v.Get("name").Str)
}

func readItem(r *translate.Request, path string, v gjson.Result) {
	id := v.Get("call_id").Str
	called := func(name, arguments string) {
		r.Add(translate.Message{Role: "assistant", Calls: []translate.Call{{ID: id, Name: name, Arguments: arguments}}})
	}
	switch v.Get("type").Str {
	case "", "message":
		r.Add(translate.Message{Role: r.Role(path, v), Parts: r.Content(path+".content", v.Get("content"), readPart)})
	case "reasoning":
		if signature := v.Get("encrypted_content").Str; translate.IsOwnSignature(signature) || strings.HasPrefix(v.Get("id").Str, dialect.OwnReasoningPrefix) {
			r.Add(translate.Message{Role: "assistant", Reasoning: []byte(v.Get("summary.0.text").Str), Seals: r.Seals(signature)})
		}
	case "function_call":
		called(toolName(v), v.Get("arguments").String())
	case "custom_tool_call":
		called(toolName(v), string(translate.Encode(obj{"input": v.Get("input").Str})))
	case "tool_search_call":
		if id != "" { // otherwise the provider searched, and only the tools that it found matter
			called("tool_search", v.Get("arguments").String())
		}
	case "function_call_output", "custom_tool_call_output":
		r.Add(translate.Message{Role: "tool", CallID: id, Parts: r.Content(path+".output", v.Get("output"), readPart)})
	case "tool_search_output", "additional_tools":
		readTools(r, path+".tools", v.Get("tools"), "")
		if id != "" {
			r.Add(translate.Message{Role: "tool", CallID: id, Parts: translate.Text("Now available: " + cmp.Or(v.Get("tools.#.name").Raw, "[]"))})
		}
	case "configuration_update":
		r.Effort = cmp.Or(v.Get("reasoning.effort").Str, r.Effort)
	case "web_search_call": // a note that the provider searched; what it found is in the message that follows
	default:
		r.RefuseType(path, v, translate.FixHistory)
	}
}

func readPart(r *translate.Request, path string, v gjson.Result) []translate.Part {
	switch v.Get("type").Str {
	case "input_text", "output_text", "text", "refusal":
		return r.TextField(path, translate.First(v, "text", "refusal"))
	case "input_image":
		return r.Media(translate.ImagePart, path, v.Get("image_url").Str, v.Get("detail").Str)
	case "input_file":
		return r.Media(translate.FilePart, path, cmp.Or(translate.PDFURL(v.Get("file_data").Str), v.Get("file_url").Str), v.Get("filename").Str)
	}
	r.RefuseType(path, v, translate.FixContent)
	return nil
}
