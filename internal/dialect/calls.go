package dialect

import (
	"strings"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/router"
)

func (w *walker) noteCall(v jsonscan.Value, call router.Call, at spot) *Call {
	noted := &Call{Call: call, Turn: at.turn, Message: at.message}
	w.Calls = append(w.Calls, noted)
	if w.callsByID == nil {
		w.callsByID = make(map[string][]*Call, cap(w.Messages)/2)
	}
	for _, key := range [...]string{"id", "call_id"} {
		if id := v.Get(key); id.Kind() == jsonscan.String {
			calls := w.callsByID[id.Str()]
			if len(calls) > 0 && (calls[0] == noted || calls[0].Turn != at.turn || calls[0].answered) {
				calls = nil // the id is being used again
			}
			w.callsByID[id.Str()] = append(calls, noted)
		}
	}
	return noted
}

// ScriptTool is the tool through which Codex uses all its others.
const ScriptTool = "exec"

// IsScript reports whether v is a call whose input is JavaScript.
func IsScript(v jsonscan.Value) bool {
	return v.Get("type").Str() == "custom_tool_call" && v.Get("name").Str() == ScriptTool
}

// CallIn returns the call that v is, if it is one that the client runs.
func CallIn(v jsonscan.Value) (router.Call, bool) {
	switch kind := v.Get("type").Str(); kind {
	case "local_shell_call", "shell_call", "computer_call":
		return router.Call{Name: strings.TrimSuffix(kind, "_call"), Arguments: v.Get("action").Raw()}, true
	case "apply_patch_call":
		return router.Call{Name: "apply_patch", Arguments: v.Get("operation").Raw()}, true
	case "", "function", "custom", "function_call", "custom_tool_call", "tool_use":
	default:
		return router.Call{}, false
	}
	for _, key := range [...]string{"function", "custom"} {
		if nested := v.Get(key); nested.Kind() == jsonscan.Object {
			v = nested
		}
	}
	name := v.Get("name").Str()
	if server := v.Get("namespace").Str(); strings.HasPrefix(server, "mcp") { // Codex gives an MCP tool's server apart from its name
		name = strings.TrimSuffix(server, "__") + "__" + name
	}
	for _, key := range [...]string{"arguments", "input"} {
		if args := v.Get(key); args.Kind() == jsonscan.String {
			return router.Call{Name: name, Arguments: args.Str()}, true
		} else if args.Exists() {
			return router.Call{Name: name, Arguments: args.Raw()}, true
		}
	}
	return router.Call{}, false
}

// answered returns the call that a result answers. If the request lacks it, the
// result's own name is all there is to go by.
func (w *walker) answered(result jsonscan.Value) *Call {
	for _, key := range [...]string{"tool_call_id", "call_id", "tool_use_id", "id"} {
		if id := result.Get(key); id.Kind() == jsonscan.String && len(w.callsByID[id.Str()]) > 0 {
			calls := w.callsByID[id.Str()]
			if len(calls) > 1 {
				w.callsByID[id.Str()] = calls[1:]
			}
			calls[0].answered = true
			return calls[0]
		}
	}
	name := result.Get("name").Str()
	if n := len(w.Calls); n > 0 && (name == "" && !w.Remote || name == w.Calls[n-1].Name) {
		return w.Calls[n-1]
	}
	return &Call{Call: router.Call{Name: name}}
}
