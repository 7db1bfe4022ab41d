package dialect

import (
	"cmp"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/redact"
)

// text views bytes as a string that is not kept.
func text(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// mayHoldMarker is a quick look at JSON source, for markers and stand-ins.
func (a *Answer) mayHoldMarker(source []byte) bool {
	return a.Restorer.Vault.MayRestore(text(source), true)
}

// restore appends the edits that restore every string under v as a whole text,
// except signed blocks and the strings in skip. With a skip, v is a piece of a
// stream, whose calls are not whole and get no review here.
func (a *Answer) restore(edits []jsonscan.Edit, v jsonscan.Value, r redact.Restorer, skip map[jsonscan.Value]bool) []jsonscan.Edit {
	if v.Kind() != jsonscan.Object {
		for element := range v.All() {
			edits = a.restore(edits, element, r, skip)
		}
		if v.Kind() == jsonscan.String && !skip[v] {
			edits = restoreString(edits, v, r)
		}
		return edits
	}
	kind := v.Get("type").Str()
	if skip == nil && Signed(v) || skip != nil && a.IsSigned(kind, v) {
		return edits
	}
	if cited := v.Get("annotations"); cited.First().Exists() && !skip[cited] {
		edits = a.MoveCitations(edits, cited, cmp.Or(v.Get("text").Str(), v.Get("content").Str(), v.Get("value").Str()), r)
	}
	if call, ok := CallIn(v); ok && len(skip) == 0 {
		r = a.review(call).apply(r)
	}
	for member := range v.All() {
		r := r
		switch key := member.Key(); {
		case key == "input" && member.Kind() == jsonscan.Object:
			edits = restoreData(edits, member, r)
			continue
		case key == "input" && IsScript(v):
			r.Script = true
		case key == "arguments":
			r.JSON = member.Kind() == jsonscan.String
		case key == "content" || key == "text":
			r.JSON = a.JSONOutput && member.Kind() == jsonscan.String && !isReasoning(kind)
		}
		edits = a.restore(restoreString(edits, member.Name(), r), member, r, skip)
	}
	return edits
}

// restoreData restores a call's input, whose keys mean nothing to the protocol.
func restoreData(edits []jsonscan.Edit, v jsonscan.Value, r redact.Restorer) []jsonscan.Edit {
	if v.Kind() == jsonscan.Number && r.Vault.Natural() { // a phone number's stand-in has as many digits
		if restored := r.Whole(v.Raw()); restored != v.Raw() && IsJSON([]byte(restored)) {
			return append(edits, v.Replace(restored))
		}
	}
	for child := range v.All() {
		edits = restoreData(restoreString(edits, child.Name(), r), child, r)
	}
	return restoreString(edits, v, r)
}

func restoreString(edits []jsonscan.Edit, v jsonscan.Value, r redact.Restorer) []jsonscan.Edit {
	if before := v.Str(); r.Vault.MayRestore(before, r.JSON || r.Script) {
		return change(edits, v, before, r.Whole(before))
	}
	return edits
}

func isReasoning(kind string) bool {
	return strings.Contains(kind, "reasoning") || kind == "summary_text" || strings.HasPrefix(kind, "compaction")
}

// IsSigned is [Signed] for a part of an answer. It also covers streamed thinking, whose signature comes after its text.
func (a *Answer) IsSigned(kind string, v jsonscan.Value) bool {
	switch kind {
	case "":
		return false
	case "thinking", "thinking_delta", "reasoning.text":
		return a.Translation == nil && v.Get("thinking").Kind() != jsonscan.Array // a list is Mistral's, which signs nothing
	case "compaction_delta":
		return v.Get("signature").Exists() || v.Get("encrypted_content").Exists()
	}
	return Signed(v)
}

// change appends the smallest edit that turns a string's text from before into after. What stands
// around it keeps its spelling, even half an emoji whose other half is in the next event.
func change(edits []jsonscan.Edit, v jsonscan.Value, before, after string) []jsonscan.Edit {
	if before == after {
		return edits
	}
	isBorder := func(s string, i int) bool { return i == len(s) || utf8.RuneStart(s[i]) }
	head, tail, most := 0, 0, min(len(before), len(after))
	for head < most && before[head] == after[head] {
		head++
	}
	for head > 0 && (!isBorder(before, head) || !isBorder(after, head)) {
		head--
	}
	for head+tail < most && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	for tail > 0 && !isBorder(before, len(before)-tail) {
		tail--
	}
	edits = append(edits, jsonscan.Edit{Start: head, End: len(before) - tail, Text: after[head : len(after)-tail]})
	v.Within(edits[len(edits)-1:])
	return edits
}
