package wire

import (
	"bytes"
	"encoding/base64"
	"errors"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

var errNotUTF8 = errors.New("a text file in the request is not UTF-8, so it cannot be scanned; save it as UTF-8")

// media reads a member that holds or points to an image, audio or a file, and
// reports whether it was one. kind is the type of the part that it is in.
func (w *walker) media(key string, v, parent jsonscan.Value, kind string, at spot) bool {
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
		if text := v.Str(); !w.inline(v, text, at) {
			w.file(v, text, 0, parent.Get("media_type").Str()+kind, at)
		}
		return true
	case key == "image_url", key == "file_url", key == "url" && (kind == "image_url" || kind == "image" || kind == "document"):
		if text := v.Str(); !w.inline(v, text, at) {
			w.opaque(kind, at)
			w.add(withoutURLSignature(text), place{value: v}, at.aside())
		}
		return true
	}
	return false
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
	const sniffed = 512 // of base64, enough to tell an image without decoding all of it
	payload := strings.TrimRight(text[start:], "=\r\n")
	if head, err := base64.RawStdEncoding.DecodeString(payload[:min(len(payload), sniffed)]); err == nil && isKnownBinary(head) {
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
	if isMedia := strings.Contains(label, "image") || strings.Contains(label, "audio") || strings.Contains(label, "video"); isMedia || !isText {
		w.opaque(label, at)
		if isMedia {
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

// isKnownBinary reports whether data starts as a media or archive format does.
// Text can start with "BM" or "ID3" too, but has no zero bytes.
func isKnownBinary(data []byte) bool {
	sniffed := http.DetectContentType(data)
	return sniffed == "application/pdf" ||
		!strings.HasPrefix(sniffed, "text/") && sniffed != "application/octet-stream" && bytes.IndexByte(data[:min(len(data), 512)], 0) >= 0
}

// readsAsText tells text from binary data. Text in another encoding is an error:
// as binary it would pass unscanned.
func readsAsText(data []byte) (bool, error) {
	switch {
	case isKnownBinary(data):
		return false, nil
	case utf8.Valid(data):
		return true, nil
	case strings.HasPrefix(http.DetectContentType(data), "text/"):
		return false, errNotUTF8
	}
	return false, nil
}
