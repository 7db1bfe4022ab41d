package dialect

import (
	"encoding/base64"
	"strings"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// media reads a member that holds or points to an image, audio or a file, and
// reports whether it was one. kind is the type of the part that it is in.
func (w *walker) media(key string, v, parent jsonscan.Value, kind string, at spot) bool {
	if key == "images" && allMedia(v) { // as Ollama's API has them
		for image := range v.All() {
			w.encoded(image, key, at)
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
		w.encoded(v, parent.Get("media_type").Str()+kind, at)
		return true
	case (key == "data" || key == "blob") && isMedia(v.Str()): // as MCP and Gemini have it; anything else may be a user's text
		w.encoded(v, parent.Get("mimeType").Str()+parent.Get("mime_type").Str()+kind, at)
		return true
	case isMediaURL(key), key == "url" && (isMediaURL(kind) || isMediaURL(parent.Key()) || kind == "image" || kind == "document"):
		if text := v.Str(); !w.inline(v, text, at) {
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
	head, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(payload[:min(len(payload), sniffed)], "=\r\n"))
	return err == nil && isKnownBinary(head)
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
func (w *walker) encoded(v jsonscan.Value, label string, at spot) {
	if text := v.Str(); !w.inline(v, text, at) {
		w.file(v, text, 0, label, at)
	}
}

// inline reads a base64 data URL, and reports whether text was one.
func (w *walker) inline(v jsonscan.Value, text string, at spot) bool {
	if len(text) < 5 || !strings.EqualFold(text[:5], "data:") {
		return false
	}
	header, _, ok := strings.Cut(text[:min(len(text), 128)], ",")
	if ok = ok && strings.HasSuffix(strings.ToLower(header), ";base64") && !strings.Contains(header, "@"); ok {
		w.file(v, text, len(header)+1, strings.ToLower(header), at)
	}
	return ok
}

// file reads the base64 in text[start:]. Its content decides whether it is
// scanned, because a label is easily wrong.
func (w *walker) file(v jsonscan.Value, text string, start int, label string, at spot) {
	payload := strings.TrimRight(text[start:], "=\r\n")
	if isMedia(payload) {
		w.opaque(label, at)
		return
	}
	data, err := base64.RawStdEncoding.DecodeString(payload)
	if err != nil {
		w.opaque(label, at)
		w.add(text, place{value: v}, at.aside())
		return
	}
	isText, err := readsAsText(data)
	if labelled := strings.Contains(label, "image") || strings.Contains(label, "audio") || strings.Contains(label, "video"); labelled || !isText {
		w.opaque(label, at)
		if labelled {
			err = nil
		}
	}
	if err != nil {
		w.err = err
	}
	if isText {
		w.Needs.Files = true
		w.add(string(data), place{value: v, base64At: start + 1}, at)
	}
}

// opaque notes something that cannot be scanned. label hints at what it is.
func (w *walker) opaque(label string, at spot) {
	switch {
	case strings.Contains(label, "image") || strings.Contains(label, "screenshot"):
		w.Needs.Images = true
	case strings.Contains(label, "audio"):
		w.Needs.Audio = true
	default:
		w.Needs.Files = true
	}
	w.add("", place{}, at)
	w.Texts[len(w.Texts)-1].Opaque = true
}
