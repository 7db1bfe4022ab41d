package translate

import (
	"strings"

	"github.com/tidwall/gjson"
)

type partKind int

// The kinds of part.
const (
	TextPart partKind = iota
	ImagePart
	FilePart
)

// A Part is a text, an image or a file in a message.
type Part struct {
	Kind   partKind
	Value  string       // the text, or the URL (often data:) of an image or file
	Detail string       // an image's resolution or a file's name
	Path   string       // where the client put it, for errors
	Cache  gjson.Result // the cache_control that it ends a cached prefix with
}

// Content reads a string, or a list of which read turns each element into parts.
func (r *Request) Content(path string, v gjson.Result, read func(*Request, string, gjson.Result) []Part) []Part {
	if v.Type == gjson.String {
		return Text(v.Str)
	}
	var parts []Part
	for path, element := range r.Each(path, v) {
		parts = append(parts, read(r, path, element)...)
	}
	return parts
}

// TextField reads the text of a content part.
func (r *Request) TextField(path string, v gjson.Result) []Part {
	if v.Type != gjson.String {
		r.Refuse(path, "give its text as a string")
	}
	return Text(v.Str)
}

// Text returns s as parts, of which an empty text has none.
func Text(s string) []Part {
	if s == "" {
		return nil
	}
	return []Part{{Value: s}}
}

// Media returns an image or a file as parts.
func (r *Request) Media(kind partKind, path, url, detail string) []Part {
	if url == "" {
		r.Refuse(path, fixInline)
	}
	return []Part{{Kind: kind, Value: url, Detail: detail, Path: path}}
}

// PDFURL returns OpenAI's file_data, which may be bare base64, as a data URL.
func PDFURL(data string) string {
	if data == "" || strings.HasPrefix(data, "data:") {
		return data
	}
	return "data:application/pdf;base64," + data
}

// SplitDataURL reads a data URL in base64.
func SplitDataURL(url string) (mediaType, data string, ok bool) {
	rest, isData := strings.CutPrefix(url, "data:")
	head, data, isBase64 := strings.Cut(rest, ";base64,")
	mediaType, _, _ = strings.Cut(head, ";")
	return strings.ToLower(mediaType), data, isData && isBase64
}

// Cached gives the last of parts the cache_control of v, if that has one.
func Cached(parts []Part, v gjson.Result) []Part {
	if control := v.Get("cache_control"); len(parts) > 0 && control.IsObject() {
		parts[len(parts)-1].Cache = control
	}
	return parts
}
