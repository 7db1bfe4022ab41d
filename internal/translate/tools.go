package translate

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const maxTools = 2048

type tool struct {
	name, description string
	schema            json.RawMessage
	strict            bool

	// How a Responses client knows the tool.
	kind, namespace, ownName string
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

// addTool adds t in place of any tool of the same name.
func (r *request) addTool(t tool) {
	r.removeTool(t.name)
	if len(r.tools) == maxTools {
		r.refuse("tools", fmt.Sprintf("offer at most %d", maxTools))
	}
	r.tools = append(r.tools, t)
}

func (r *request) removeTool(name string) {
	r.tools = slices.DeleteFunc(r.tools, func(t tool) bool { return t.name == name })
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

type call struct{ id, name, arguments string }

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
