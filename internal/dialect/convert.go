package dialect

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"strings"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// This file puts something else in a file's place. Like the walk, it goes by a part's own
// type and not by the dialect: no type means one thing in one API and another in the next.

// textType returns the type of the text part that can stand in for a file's part, or "" if none can.
func (f *File) textType() string {
	switch f.part.Get("type").Str() {
	case "file", "image_url", "document", "image":
		return "text"
	case "input_file", "input_image":
		return "input_text"
	}
	return ""
}

// InPart reports whether the file is a part of a message, which a model is to read.
func (f *File) InPart() bool { return f.textType() != "" }

// InImagePart reports whether that part is an image's, which a model with vision takes as it is.
func (f *File) InImagePart() bool {
	return f.InPart() && strings.Contains(f.part.Get("type").Str(), "image")
}

// AsText returns the edits that put text in the file's place, in the nearest form that its API has.
// markers are the request's other edits, which hide values in the file's name too.
func (f *File) AsText(text string, markers []jsonscan.Edit) ([]jsonscan.Edit, error) {
	switch {
	case f.form == inText:
		return f.replacePassage(text, markers), nil
	case f.part.Get("type").Str() == "document" && f.parent.Key() == "source": // it keeps its title, and can still be cited
		return []jsonscan.Edit{f.parent.Replace(`{"type":"text","media_type":"text/plain","data":` + jsonscan.Quote(text) + `}`)}, nil
	case f.InPart():
		return f.AsTextPart(text, markers)
	}
	return f.replaceBytes("text/plain", []byte(text)), nil
}

// AsTextPart is AsText for a model that takes no documents at all. The file must be InPart.
func (f *File) AsTextPart(text string, markers []jsonscan.Edit) ([]jsonscan.Edit, error) {
	var heading strings.Builder
	for _, about := range []jsonscan.Value{f.parent.Get("filename"), f.part.Get("title"), f.part.Get("context")} {
		words, err := edited(about, markers)
		if err != nil {
			return nil, err
		} else if words != "" {
			heading.WriteString(": " + words)
		}
	}
	return []jsonscan.Edit{f.part.Replace(f.textPart("[Text of the attached file"+heading.String()+"]\n"+text, f.part.Get("cache_control")))}, nil
}

func (f *File) textPart(text string, cacheControl jsonscan.Value) string {
	part := `{"type":"` + f.textType() + `","text":` + jsonscan.Quote(text)
	if cacheControl.Exists() {
		part += `,"cache_control":` + cacheControl.Raw()
	}
	return part + "}"
}

// AsImage returns the edits that put another image in the file's place and, where a text can follow it, a caption.
func (f *File) AsImage(image []byte, caption string) []jsonscan.Edit {
	edits := f.replaceBytes(http.DetectContentType(image), image)
	if _, end := f.part.Span(); f.InPart() && caption != "" {
		edits = append(edits, jsonscan.Edit{Start: end, End: end, Text: "," + f.textPart(caption, jsonscan.Value{})})
	}
	return edits
}

// replaceBytes swaps the file for another, and corrects the type that is declared for it.
func (f *File) replaceBytes(mediaType string, data []byte) []jsonscan.Edit {
	payload := base64.StdEncoding.EncodeToString(data)
	switch {
	case f.form == inUpload: // read back by part.take
		return []jsonscan.Edit{f.value.Replace(`{"type":"` + mediaType + `","data":"` + payload + `"}`)}
	case f.start > 0:
		payload = "data:" + mediaType + ";base64," + payload
	}
	edits := []jsonscan.Edit{f.value.Replace(`"` + payload + `"`)}
	if declared := cmp.Or(f.parent.Get("media_type"), f.parent.Get("mimeType"), f.parent.Get("mime_type")); declared.Exists() {
		edits = append(edits, declared.Replace(`"`+mediaType+`"`))
	}
	return edits
}

// replacePassage takes in any marker that lies across an end of the passage, since edits may not overlap.
func (f *File) replacePassage(text string, markers []jsonscan.Edit) []jsonscan.Edit {
	edit := f.value.Within([]jsonscan.Edit{{Start: f.passage.Start, End: f.passage.End, Text: f.passage.Fit(text)}})[0]
	for _, m := range markers {
		if m.Start < edit.Start && m.End > edit.Start {
			edit.Start, edit.Text = m.Start, m.Text+edit.Text
		}
		if m.Start < edit.End && m.End > edit.End {
			edit.End, edit.Text = m.End, edit.Text+m.Text
		}
	}
	return []jsonscan.Edit{edit}
}

// edited returns a string's text after those of the edits that lie within it.
func edited(v jsonscan.Value, edits []jsonscan.Edit) (string, error) {
	if v.Kind() != jsonscan.String {
		return "", nil
	}
	start, end := v.Span()
	var within []jsonscan.Edit
	for _, e := range edits {
		if e.Start >= start && e.End <= end {
			within = append(within, jsonscan.Edit{Start: e.Start - start, End: e.End - start, Text: e.Text})
		}
	}
	raw, err := jsonscan.Splice([]byte(v.Raw()), within)
	if err != nil {
		return "", err
	}
	parsed, err := jsonscan.ParseLenient(raw)
	return parsed.Str(), err
}
