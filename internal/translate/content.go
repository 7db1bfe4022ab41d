package translate

import (
	"strings"

	"github.com/tidwall/gjson"
)

type partKind int

const (
	textPart partKind = iota
	imagePart
	filePart
)

type part struct {
	kind   partKind
	value  string // the text, or the URL (often data:) of an image or file
	detail string // an image's resolution or a file's name
	path   string // where the client put it, for errors
}

// content reads a string, or a list of which read turns each element into parts.
func (r *request) content(path string, v gjson.Result, read func(string, gjson.Result) []part) []part {
	if v.Type == gjson.String {
		return text(v.Str)
	}
	var parts []part
	for path, element := range r.each(path, v) {
		parts = append(parts, read(path, element)...)
	}
	return parts
}

// textField reads the text of a content part.
func (r *request) textField(path string, v gjson.Result) []part {
	if v.Type != gjson.String {
		r.refuse(path, "give its text as a string")
	}
	return text(v.Str)
}

func text(s string) []part {
	if s == "" {
		return nil
	}
	return []part{{value: s}}
}

func (r *request) media(kind partKind, path, url, detail string) []part {
	if url == "" {
		r.refuse(path, fixInline)
	}
	return []part{{kind, url, detail, path}}
}

// pdfURL returns OpenAI's file_data, which may be bare base64, as a data URL.
func pdfURL(data string) string {
	if data == "" || strings.HasPrefix(data, "data:") {
		return data
	}
	return "data:application/pdf;base64," + data
}

func splitDataURL(url string) (mediaType, data string, ok bool) {
	rest, isData := strings.CutPrefix(url, "data:")
	head, data, isBase64 := strings.Cut(rest, ";base64,")
	mediaType, _, _ = strings.Cut(head, ";")
	return strings.ToLower(mediaType), data, isData && isBase64
}
