package translate

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/catalog"
)

const maxTools = 2048

// A Tool is a function that the model may call.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
	Strict            bool
	Cache             gjson.Result // its cache_control

	// How the client knows the tool. Only Responses has kinds and namespaces.
	Kind, Namespace, OwnName string
}

// ReadFunction reads a function tool whose JSON schema is under schemaKey.
func ReadFunction(v gjson.Result, schemaKey string) Tool {
	schema := `{"type":"object","properties":{}}`
	if s := v.Get(schemaKey); s.IsObject() && !AsksNothing(s) {
		schema = s.Raw
	}
	return Tool{
		Name: v.Get("name").Str, Description: v.Get("description").Str,
		Schema: json.RawMessage(schema), Strict: v.Get("strict").Bool(),
	}
}

// Tool returns the tool of that name.
func (r *Request) Tool(name string) (Tool, bool) {
	if i := slices.IndexFunc(r.Tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return r.Tools[i], true
	}
	return Tool{}, false
}

// AddTool adds t in place of any tool of the same name.
func (r *Request) AddTool(t Tool) {
	r.RemoveTool(t.Name)
	if len(r.Tools) == maxTools {
		r.Refuse("tools", fmt.Sprintf("offer at most %d", maxTools))
	}
	r.Tools = append(r.Tools, t)
}

// RemoveTool removes the tool of that name.
func (r *Request) RemoveTool(name string) {
	r.Tools = slices.DeleteFunc(r.Tools, func(t Tool) bool { return t.Name == name })
}

// ProviderTool handles a tool that is not a function. Agents offer some on every turn, just in case, and work without
// them. Without any other kind the model could not do what the app expects.
func (r *Request) ProviderTool(path string, v gjson.Result) {
	for _, optional := range []string{
		"web_search", "web_fetch", "tool_search", "image_generation", "code_interpreter", "code_execution", "advisor",
	} {
		if strings.HasPrefix(v.Get("type").Str, optional) {
			r.Omit(optional)
			return
		}
	}
	r.RefuseType(path, v, FixTool)
}

// ReadToolChoice reads OpenAI's tool_choice; nameOf gives the tool that an object in it refers to.
func (r *Request) ReadToolChoice(root gjson.Result, nameOf func(gjson.Result) string) {
	r.Serial = root.Get("parallel_tool_calls").Type == gjson.False
	switch v := root.Get("tool_choice"); {
	case !v.IsObject():
		r.Choice = v.String()
	case v.Get("type").Str == "allowed_tools":
		r.Choice = First(v, "mode", "allowed_tools.mode").Str
		allowed := map[string]bool{}
		for _, t := range First(v, "tools", "allowed_tools.tools").Array() {
			allowed[nameOf(t)] = true
		}
		r.Tools = slices.DeleteFunc(r.Tools, func(t Tool) bool { return !allowed[t.Name] })
	default:
		r.Force(nameOf(v))
	}
}

// Force requires a call of one tool.
func (r *Request) Force(name string) {
	r.Choice, r.Forced = "required", name
	if _, ok := r.Tool(name); !ok {
		r.Refuse("tool_choice", "force only a function that is listed in tools")
	}
}

// fitTools gives the tools names, schemas and a choice that the target takes.
func (r *Request) fitTools() {
	for i := range r.Tools {
		t := &r.Tools[i]
		t.OwnName, t.Name = cmp.Or(t.OwnName, t.Name), ShortName(t.Name)
		t.flatten()
	}
	for _, m := range r.Messages {
		for i := range m.Calls {
			m.Calls[i].Name = ShortName(m.Calls[i].Name)
		}
	}
	if r.Forced = ShortName(r.Forced); r.Choice == "required" && r.Target.Has(catalog.NoForcedTool) {
		r.Instruct("Answer with a call of " + cmp.Or(r.Forced, "one of your tools") + ", and with nothing else.")
		r.Choice, r.Forced = "auto", ""
		r.Omit("tool_choice")
	}
}

// ShortName returns a tool's name or a call's id in the characters and the length that every provider allows.
func ShortName(name string) string {
	const longest, hashed = 64, len("_0123abcd")
	safe := SafeID(name)
	if safe == name && len(name) <= longest {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s_%x", safe[:min(len(safe), longest-hashed)], sum[:4])
}

// A Call is a tool call in the conversation's history.
type Call struct{ ID, Name, Arguments string }

// Input returns the arguments as an object. Broken ones are wrapped, or one slip of a model would end the conversation.
func (c Call) Input() any {
	switch {
	case IsObject(c.Arguments):
		return json.RawMessage(c.Arguments)
	case strings.TrimSpace(c.Arguments) == "":
		return Object{}
	}
	return Object{"arguments": c.Arguments}
}

var unsafeInID = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

// SafeID returns a call's id or a tool's name in the characters that every provider allows.
func SafeID(id string) string { return unsafeInID.ReplaceAllString(id, "_") }
