package wire

import (
	"strings"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/router"
)

// A walker collects a request's texts. The dialects' shapes do not clash, so
// one walk serves them all, and a shape that strays into another dialect is
// still understood.
type walker struct {
	*Request
	err error
	// Some servers give parallel calls one id, or an empty one. Their results come in order.
	callsByID map[string][]*Call
	userLast  bool // the user spoke last, so more of their words are the same turn
}

// A spot is where in the conversation the walk stands.
type spot struct {
	source      router.Source
	message     int
	turn        int
	call        *Call // that the text answers
	followsCall bool
	inResult    bool // within what a tool returned
}

func outside(source router.Source) spot { return spot{source: source, message: -1} }

func (w *walker) root(root jsonscan.Value) {
	if root.Kind() != jsonscan.Object {
		w.structured(root, outside(router.UserMessage), asField)
		return
	}
	for v := range root.All() {
		key := v.Key()
		if kind := v.Kind(); kind != jsonscan.String && kind != jsonscan.Array && kind != jsonscan.Object && isPlainName(key) || isStructural(key, v) {
			continue
		}
		switch key {
		case "messages", "input", "prompt", "suffix", "query", "content":
			w.conversation(v)
		case "system", "instructions":
			w.content(v, outside(router.System))
		case "tools", "functions":
			w.tools(v)
		case "tool_choice", "function_call", "response_format", "output_format", "output_config", "mcp_servers",
			"audio", "include", "thinking", "reasoning", "context_management", "stream_options", "conversation", "container":
			w.structured(v, outside(router.Definition), asDefinition)
		case "logit_bias":
			w.structured(v, outside(router.Field), asDefinition)
		case "prompt_cache_key": // with its name for context, any value would read as a secret
			w.content(v, outside(router.Field))
		default:
			w.unknown(key, v)
		}
	}
}

func (w *walker) unknown(key string, v jsonscan.Value) {
	switch {
	case key == "text" && w.Dialect == Responses:
		w.structured(v, outside(router.Definition), asDefinition)
	case w.Dialect == Other && key == "requests" && v.Kind() == jsonscan.Array: // a batch
		for request := range v.All() {
			w.root(request)
		}
	case w.Dialect == Other && (key == "body" || key == "params"):
		w.root(v)
	case w.Dialect == Other:
		w.structured(v, outside(router.UserMessage), asField)
	default:
		w.structured(v, outside(router.Field), asField)
	}
}

func (w *walker) tools(list jsonscan.Value) {
	if list.Kind() != jsonscan.Array {
		w.structured(list, outside(router.Field), asField)
		return
	}
	for v := range list.All() {
		kind, spec := v.Get("type").Str(), v
		if nested := v.Get(kind); nested.Kind() == jsonscan.Object {
			spec = nested
		}
		tool := Tool{Value: v, Schema: spec.Get("parameters")}
		tool.Description = spec.Get("description").Raw()
		if !tool.Schema.Exists() {
			tool.Schema = spec.Get("input_schema")
		}
		name := spec.Get("name").Str()
		if kind == "" || kind == "function" || kind == "custom" {
			tool.Name = name
		} else {
			w.Needs.Hosted = true
		}
		if name == "" {
			name = kind
		}
		if v.Get("vector_store_ids").Exists() {
			w.State = "vector_store_ids"
		}
		w.Definitions, w.Tools = append(w.Definitions, tool), append(w.Tools, name)
		w.structured(v, outside(router.Definition), asDefinition)
	}
}

func (w *walker) conversation(v jsonscan.Value) {
	if v.Kind() != jsonscan.Array {
		w.message(v, jsonscan.Value{})
		return
	}
	for message := range v.All() {
		w.message(message, v)
	}
}

func (w *walker) message(v, list jsonscan.Value) {
	at := spot{source: sourceOf(v), message: len(w.Messages)}
	if at.source == router.UserMessage {
		for part := range v.Get("content").All() {
			at.followsCall = at.followsCall || part.Get("type").Str() == "tool_result"
		}
	}
	speaks := at.source == router.UserMessage && !at.followsCall
	if speaks && !w.userLast {
		w.Turn++
	}
	if at.source != router.System {
		at.turn, w.userLast = w.Turn, speaks
	}
	if at.source == router.ToolResult {
		// A result belongs to its call's turn, so that the two stay or go together.
		if at.call = w.answered(v); at.call.Turn > 0 {
			at.turn = at.call.Turn
		}
	}
	w.Messages = append(w.Messages, Message{v, at.turn})
	if v.Kind() == jsonscan.Object {
		w.block(v, list, at)
	} else {
		w.content(v, at)
	}
}

func sourceOf(message jsonscan.Value) router.Source {
	switch strings.ToLower(message.Get("role").Str()) {
	case "system", "developer":
		return router.System
	case "assistant":
		return router.Assistant
	case "tool", "function":
		return router.ToolResult
	case "":
		switch kind := message.Get("type").Str(); {
		case strings.HasSuffix(kind, "_output"), kind == "mcp_approval_response":
			return router.ToolResult
		case strings.HasSuffix(kind, "_call"), strings.HasPrefix(kind, "mcp_"), kind == "reasoning", kind == "compaction", kind == "item_reference":
			return router.Assistant
		}
	}
	return router.UserMessage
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

// content reads text, a list of parts, or one part.
func (w *walker) content(v jsonscan.Value, at spot) {
	switch v.Kind() {
	case jsonscan.String:
		// A script prints a command's result as JSON. A value in it is what the escapes stand for.
		if at.call != nil && at.call.Name == ScriptTool && strings.HasPrefix(v.Raw(), `"{\"`) && strings.Contains(v.Raw(), `\"output\":`) {
			w.arguments(v, at)
		} else {
			w.plain(v, at)
		}
	case jsonscan.Array:
		for part := range v.All() {
			if part.Kind() == jsonscan.Object {
				w.block(part, v, at)
			} else {
				w.content(part, at)
			}
		}
	case jsonscan.Object:
		if v.Get("type").Exists() || v.Get("text").Exists() {
			w.block(v, jsonscan.Value{}, at)
			return
		}
		w.structured(v, at, asField)
	case jsonscan.Number:
		w.structured(v, at, asField)
	}
}

// block reads a message, a part of one, or an object within a part.
func (w *walker) block(v, list jsonscan.Value, at spot) {
	kind := v.Get("type").Str()
	switch {
	case kind == "" || kind == "text":
	case Signed(v):
		w.State = "signed or encrypted blocks"
		return
	case isOwnThought(kind, v):
		w.thoughts = append(w.thoughts, thought{v, list})
	case kind == "item_reference" || kind == "compaction" && v.Get("encrypted_content").Exists():
		w.State, w.Remote = kind, true
	case kind == "reasoning" && v.Get("id").Exists():
		w.State = "reasoning items"
	case strings.HasSuffix(kind, "tool_result"):
		at.source, at.call = router.ToolResult, w.answered(v)
	}
	if call, ok := CallIn(v); ok {
		at.source = router.ToolCall
		w.noteCall(v, call, at)
	} else if strings.HasSuffix(kind, "_call") || strings.HasSuffix(kind, "tool_use") {
		at.source = router.ToolCall
	}
	w.members(v, kind, at)
}

func (w *walker) members(v jsonscan.Value, kind string, at spot) {
	for member := range v.All() {
		key := member.Key()
		if k := member.Kind(); (k == jsonscan.Null || k == jsonscan.Bool) && isPlainName(key) || w.media(key, member, v, kind, at) {
			continue
		}
		if isStructural(key, member) && (!at.inResult || isOfPart(key)) {
			w.noteState(key, member)
			continue
		}
		switch key {
		case "content", "text", "output", "data", "refusal", "tool_calls", "citations", "annotations",
			"reasoning", "reasoning_content", "reasoning_details", "thinking", "summary":
			at := at
			at.inResult = at.inResult || at.source == router.ToolResult
			w.content(member, at)
		case "function", "custom", "function_call", "image_url", "file", "source", "input_audio", "audio":
			switch {
			case member.Kind() != jsonscan.Object:
				w.content(member, at)
			case key == "function_call":
				w.block(member, jsonscan.Value{}, at)
			default:
				w.members(member, kind, at)
			}
		case "tools": // Responses lets an item bring tools, and Codex declares all of its own that way
			if kind == "additional_tools" || kind == "tool_search_output" {
				w.tools(member)
			} else {
				w.structured(member, at.aside(), asField)
			}
		case "arguments", "input", "action", "operation":
			if key == "input" && member.Kind() == jsonscan.String && IsScript(v) {
				w.add(member.Str(), place{value: member, script: true}, at)
			} else {
				w.arguments(member, at)
			}
		case "index", "start_index", "end_index", "cache_control":
			if member.Kind() != jsonscan.Number {
				at := at.aside()
				at.call = nil // no part of what a tool returned
				w.structured(member, at, asDefinition)
			}
		case "name":
			if isTool := at.source == router.ToolCall || at.source == router.ToolResult; isTool && !at.inResult && isToken(member) {
				continue
			}
			fallthrough
		default:
			w.structured(member, at.aside(), asField)
		}
	}
}

// aside is the spot of a field that stands beside a message's own words.
func (at spot) aside() spot {
	if at.source != router.ToolCall && at.source != router.ToolResult {
		at.source = router.Field
	}
	return at
}

func (w *walker) noteState(key string, v jsonscan.Value) {
	if text := v.Str(); isSignature(key) && text != "" && text != OwnSignature {
		w.State = "signed or encrypted blocks"
	}
}

func (w *walker) noteCall(v jsonscan.Value, call router.Call, at spot) {
	noted := &Call{Call: call, Turn: at.turn}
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
	for _, key := range [...]string{"arguments", "input"} {
		if args := v.Get(key); args.Kind() == jsonscan.String {
			return router.Call{Name: v.Get("name").Str(), Arguments: args.Str()}, true
		} else if args.Exists() {
			return router.Call{Name: v.Get("name").Str(), Arguments: args.Raw()}, true
		}
	}
	return router.Call{}, false
}
