package dialect

import (
	"strings"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/router"
)

// This file puts a notice in the place of something private, in a way that leaves the request valid.

// replaceableResult returns the content of a tool's result if its API takes text there. Other results, such as
// screenshots and those of the provider's own tools, have a layout that a notice would break.
func replaceableResult(content jsonscan.Value, kind string) jsonscan.Value {
	switch kind {
	case "", "tool_result", "mcp_tool_result", "function_call_output", "custom_tool_call_output", "shell_call_output":
		return content
	}
	if content.Kind() == jsonscan.String {
		return content
	}
	return jsonscan.Value{}
}

// Withholdable returns, for each of Texts, how much of it [Request.Withhold] can leave out.
func (r *Request) Withholdable() []router.Extent {
	extents := make([]router.Extent, len(r.Texts))
	if r.Dialect.FreeForm && r.Dialect.Retold == "" { // a notice would be stored as the user's file, read aloud or drawn
		return extents
	}
	for i := range r.Texts {
		switch t, p := &r.Texts[i], &r.places[i]; {
		case p.whole.Exists():
			extents[i] = router.Whole
		case !p.value.Exists() || p.structured || p.base64At > 0:
		case t.Source != router.UserMessage && t.Source != router.System && t.Source != router.Assistant:
		case r.Dialect.Embeds || p.holdsFiles || p.value.Key() == "data": // data is a document's text
			extents[i] = router.Whole
		default:
			extents[i] = router.Passage
		}
	}
	for i := range r.Files {
		if f := &r.Files[i]; f.InPart() || f.Pasted {
			extents[f.Text] = router.Whole
		}
	}
	return extents
}

// Container identifies the tool's result or the call's arguments that Texts[i] is withheld with. It is absent for other texts.
func (r *Request) Container(i int) jsonscan.Value { return r.places[i].whole }

// Withhold returns the edits that put a notice in place of Texts[i].Value[start:end], or of its whole Container.
// The text must be Withholdable, and no file's.
func (r *Request) Withhold(i, start, end int, notice string) []jsonscan.Edit {
	p, text := &r.places[i], jsonscan.Quote(notice)
	switch whole := p.whole; {
	case !whole.Exists() && end-start < len(r.Texts[i].Value):
		return p.value.Within([]jsonscan.Edit{{Start: start, End: end, Text: notice}})
	case !whole.Exists():
		return []jsonscan.Edit{p.value.Replace(text)}
	case whole.Key() == "arguments" && whole.Kind() == jsonscan.String:
		text = jsonscan.Quote(`{"withheld":` + text + `}`)
	case whole.Kind() == jsonscan.Object && r.Texts[i].Source == router.ToolCall:
		text = `{"withheld":` + text + `}`
	case whole.First().Get("outcome").Exists(): // a shell's output in Responses
		text = `[{"stdout":` + text + `,"stderr":"","outcome":{"type":"exit","exit_code":0}}]`
	}
	return []jsonscan.Edit{p.whole.Replace(text)}
}

// Withhold returns the edits that put a notice in place of a file that is InPart or Pasted. A part's name goes with it.
// markers are the request's other edits.
func (f *File) Withhold(notice string, markers []jsonscan.Edit) []jsonscan.Edit {
	if f.Pasted {
		return f.replacePassage(notice, markers)
	}
	return []jsonscan.Edit{f.part.Replace(f.textPart(notice, f.part.Get("cache_control")))}
}

// Name returns the name that the client gave the file, or "".
func (f *File) Name() string {
	return strings.TrimSpace(f.parent.Get("filename").Str() + " " + f.part.Get("title").Str())
}
