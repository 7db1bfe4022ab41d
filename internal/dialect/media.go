package dialect

import (
	"strings"

	"github.com/sluice-proxy/sluice/internal/extract"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// media reads a member that holds or points to an image, audio or a file, and
// reports whether it was one. kind is the type of the part that it is in.
func (w *walker) media(key string, v, parent jsonscan.Value, kind string, at spot) bool {
	if key == "images" && allMedia(v) { // as Ollama's API has them
		for image := range v.All() {
			w.encoded(image, jsonscan.Value{}, key, at)
		}
		return true
	}
	if v.Kind() != jsonscan.String {
		return false
	}
	switch {
	case key == "file_id":
		w.State = key
		w.opaque(kind, at)
		return false
	case key == "file_data", key == "result" && kind == "image_generation_call",
		key == "data" && (kind == "input_audio" || parent.Get("type").Str() == "base64"):
		w.encoded(v, parent, parent.Get("media_type").Str()+kind, at)
		return true
	case (key == "data" || key == "blob") && isMedia(v.Str()): // as MCP and Gemini have it; anything else may be a user's text
		w.encoded(v, parent, parent.Get("mimeType").Str()+parent.Get("mime_type").Str()+kind, at)
		return true
	case isMediaURL(key), key == "url" && (isMediaURL(kind) || isMediaURL(parent.Key()) || kind == "image" || kind == "document"):
		if text := v.Str(); !w.inline(v, parent, text, at) {
			w.opaque(kind+key+parent.Key(), at)
			w.add(withoutURLSignature(text), place{value: v}, at.aside())
		}
		return true
	}
	return false
}

func isMediaURL(key string) bool {
	return key == "image_url" || key == "file_url" || key == "video_url" || key == "audio_url"
}

// isMedia reports whether base64 starts as a known binary format does.
func isMedia(payload string) bool {
	const sniffed = 512 // of base64, enough to tell an image without decoding all of it
	head, err := decodeBase64(payload[:min(len(payload), sniffed)])
	return err == nil && extract.IsBinary(head)
}

func allMedia(list jsonscan.Value) bool {
	for element := range list.All() {
		if !isMedia(element.Str()) {
			return false
		}
	}
	return list.Kind() == jsonscan.Array
}

// encoded reads a file that is given in base64, bare or as a data URL.
func (w *walker) encoded(v, parent jsonscan.Value, label string, at spot) {
	if text := v.Str(); !w.inline(v, parent, text, at) {
		w.file(v, parent, text, 0, label, at)
	}
}

// inline reads a base64 data URL, and reports whether text was one.
func (w *walker) inline(v, parent jsonscan.Value, text string, at spot) bool {
	if len(text) < 5 || !strings.EqualFold(text[:5], "data:") {
		return false
	}
	header, _, ok := strings.Cut(text[:min(len(text), 128)], ",")
	if ok = ok && strings.HasSuffix(strings.ToLower(header), ";base64") && !strings.Contains(header, "@"); ok {
		w.file(v, parent, text, len(header)+1, strings.ToLower(header), at)
	}
	return ok
}

// file notes the base64 in text[start:]. Its content decides how it is read, because a label is easily wrong.
func (w *walker) file(v, parent jsonscan.Value, text string, start int, label string, at spot) {
	f := File{value: v, start: start, parent: parent, part: at.part}
	if w.need(label); isMedia(text[start:]) {
		w.addFile(f, at)
		return
	}
	data, err := decodeBase64(text[start:])
	if err != nil {
		w.addOpaque(at)
		w.add(text, place{value: v}, at.aside())
		return
	}
	plain, ok := extract.Plain(data)
	if !ok {
		w.addFile(f, at)
		return
	}
	// Text that is called an image, as SVG is, shows more than it says.
	labelled := strings.Contains(label, "image") || strings.Contains(label, "audio") || strings.Contains(label, "video")
	if labelled || plain.Unread != "" {
		w.addOpaque(at)
	}
	if !labelled {
		f.Text, f.Plain = len(w.Texts), true
		w.Files = append(w.Files, f)
	}
	w.Needs.Files = true
	w.add(plain.Text, place{value: v, base64At: start + 1}, at)
}

// opaque notes something that cannot be scanned. label hints at what it is.
func (w *walker) opaque(label string, at spot) {
	w.need(label)
	w.addOpaque(at)
}

func (w *walker) need(label string) {
	switch {
	case strings.Contains(label, "image") || strings.Contains(label, "screenshot"):
		w.Needs.Images = true
	case strings.Contains(label, "audio"):
		w.Needs.Audio = true
	default:
		w.Needs.Files = true
	}
}

func (w *walker) addOpaque(at spot) {
	w.add("", place{}, at)
	w.Texts[len(w.Texts)-1].Opaque = true
}
