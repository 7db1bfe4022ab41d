package dialect

import (
	"cmp"
	"strings"

	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/router"
)

// A walker collects a request's texts. No member means one thing in one dialect
// and another in the next, so one walk serves them all, and a part that a client
// writes in the wrong dialect is still understood.
type walker struct {
	*Request
	meter *meter
	err   error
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
	inResult    bool           // within what a tool returned
	part        jsonscan.Value // the innermost part of a message, if it stands in a list
	nthPart     int            // the index of the outermost part
	inPart      bool
	inCall      *Call          // whose arguments are being read
	whole       jsonscan.Value // see place.whole
}

func outside(source router.Source) spot { return spot{source: source, message: -1} }

func (w *walker) root(root jsonscan.Value) {
	if root.Kind() != jsonscan.Object {
		w.structured(root, outside(router.UserMessage), asField)
		return
	}
	// On a route that sluice does not know, the members that it does not know are read as one document.
	document := structure{walker: w, at: outside(router.UserMessage)}
	defer document.end()
	for v := range root.All() {
		key := v.Key()
		if isSetting(key, v) || isStructural(key, v) || key != "" && key == w.Dialect.SecretField {
			continue
		}
		switch key {
		case "messages", "input", "prompt", "suffix", "query", "content":
			if (key == "input" || key == "prompt") && holdsTokens(v) && !root.Get("messages").Exists() {
				w.err = errTokensElsewhere
			}
			if w.Dialect.FreeForm && v.Get("messages").Exists() { // a preference pair's prompt
				w.root(v)
			} else {
				w.conversation(v)
			}
		case "system", "instructions":
			w.content(v, outside(router.System))
		case "tools", "functions":
			w.tools(v)
		case "tool_choice", "function_call", "response_format", "output_format", "output_config", "mcp_servers",
			"audio", "include", "thinking", "reasoning", "context_management", "stream_options", "conversation", "container":
			w.structured(v, outside(router.Definition), asDefinition)
		case "logit_bias":
			w.structured(v, outside(router.Field), asDefinition)
		case "prompt_cache_key": // scanned without its name: after "key", any value would look like a secret
			w.content(v, outside(router.Field))
		default:
			w.unknown(key, v, &document)
		}
	}
}

func (w *walker) unknown(key string, v jsonscan.Value, document *structure) {
	switch {
	case key != "" && key == w.Dialect.FormatField:
		w.structured(v, outside(router.Definition), asDefinition)
	case w.Dialect.FreeForm && key == "requests" && v.Kind() == jsonscan.Array: // a batch
		for request := range v.All() {
			w.root(request)
		}
	case w.Dialect.FreeForm && (key == "body" || key == "params"):
		w.root(v)
	case w.Dialect.FreeForm && strings.HasSuffix(key, "preferred_output"):
		w.conversation(v)
	case w.Dialect.FreeForm && (key == "metadata" || key == "attributes"):
		document.outermost(v, asData)
	case w.Dialect.FreeForm:
		document.outermost(v, asField)
	case key == "metadata":
		w.structured(v, outside(router.Field), asData)
	default:
		w.structured(v, outside(router.Field), asField)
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
	at := spot{source: SourceOf(v), message: len(w.Messages)}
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
	w.Messages = append(w.Messages, Message{Value: v, Turn: at.turn})
	if v.Kind() == jsonscan.Object {
		w.block(v, list, at)
	} else {
		w.content(v, at)
	}
}

// SourceOf says who wrote a message.
func SourceOf(message jsonscan.Value) router.Source {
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
		outermost := !at.inPart
		at.inPart = true
		for part := range v.All() {
			if part.Kind() == jsonscan.Object {
				w.block(part, v, at)
			} else {
				w.content(part, at)
			}
			if outermost {
				at.nthPart++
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
	if at.part = (jsonscan.Value{}); list.Exists() {
		at.part = v
	}
	switch {
	case kind == "" || kind == "text":
	case Signed(v):
		w.noteSigned(at)
		if w.SignedCalls = w.SignedCalls || kind == "reasoning.encrypted"; strings.HasSuffix(kind, "thinking") {
			w.Thoughts = append(w.Thoughts, Thought{Message: at.message, block: v, list: list})
		}
		return
	case isOwnThought(kind, v):
		w.noteOwnThought(v, list, at)
	case kind == "item_reference" || kind == "compaction" && v.Get("encrypted_content").Exists():
		w.State, w.Remote = kind, true
	case kind == "reasoning" && v.Get("id").Exists():
		w.State = "reasoning items"
	case strings.HasSuffix(kind, "tool_result"):
		at.source, at.call = router.ToolResult, w.answered(v)
	}
	if call, ok := CallIn(v); ok {
		at.source, at.inCall = router.ToolCall, w.noteCall(v, call, at)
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
		if isStructural(key, member) && (!at.inResult || isStructuralInResult(key)) {
			w.noteSignature(key, member, at)
			continue
		}
		switch key {
		case "content", "text", "output", "data", "refusal", "tool_calls", "citations", "annotations",
			"reasoning", "reasoning_content", "reasoning_details", "thinking", "summary":
			at := at
			if at.source == router.ToolResult && !at.inResult {
				at.inResult, at.whole = true, replaceableResult(member, kind)
			}
			w.content(member, at)
		case "function", "custom", "function_call", "image_url", "video_url", "audio_url", "file", "source", "input_audio", "audio":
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
			at := at
			if at.source == router.ToolCall && (key == "arguments" || key == "input") {
				at.whole = member
			}
			if key == "input" && member.Kind() == jsonscan.String && IsScript(v) {
				w.add(member.Str(), place{value: member, script: true}, at)
			} else {
				w.arguments(member, at)
			}
		case "index", "start_index", "end_index", "cache_control":
			if member.Kind() != jsonscan.Number {
				at := at.aside()
				at.call, at.whole = nil, jsonscan.Value{} // no part of what a tool returned
				w.structured(member, at, asDefinition)
			}
		case "name":
			if isTool := at.source == router.ToolCall || at.source == router.ToolResult; isTool && !at.inResult && isToken(member) {
				continue
			}
			if v.Get("role").Exists() && isJoinedName(member.Str()) {
				w.speaker(member, at.aside())
				continue
			}
			fallthrough
		default:
			w.structured(member, at.aside(), asField)
		}
	}
}

// aside returns the spot for a member of a message other than its content, such as its name.
func (at spot) aside() spot {
	if at.source != router.ToolCall && at.source != router.ToolResult {
		at.source = router.Field
	}
	return at
}

func (w *walker) noteSignature(key string, v jsonscan.Value, at spot) {
	if isSignature(key) && v.Str() != "" && !translate.IsOwnSignature(v.Str()) {
		w.noteSigned(at)
		w.SignedCalls = w.SignedCalls || strings.HasPrefix(key, "thought")
	}
}

func (w *walker) noteOwnThought(v, list jsonscan.Value, at spot) {
	signer, sealed := translate.Signer(cmp.Or(v.Get("signature").Str(), v.Get("encrypted_content").Str()))
	w.Thoughts = append(w.Thoughts, Thought{Message: at.message, Own: true, Signer: signer, block: v, list: list})
	if sealed {
		w.noteSigned(at)
		w.SignedCalls, w.Signer = true, signer
	}
}

func (w *walker) noteSigned(at spot) {
	w.State, w.SignedTurn = "signed or encrypted blocks", cmp.Or(w.SignedTurn, at.turn)
}
