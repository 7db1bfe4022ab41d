package dialect

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/textproto"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sluice-proxy/sluice/internal/extract"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/router"
)

// A part is a form's field or file, or a whole body that is not JSON.
type part struct {
	header      textproto.MIMEHeader
	disposition map[string]string
	data        []byte
	form        partForm
	urlEncoded  bool
	illegible   bool // text that may say more than a detector can read
}

type partForm int

const (
	binaryPart partForm = iota
	textPart
	linesPart // JSON lines: in the stand-in, an array of values and the white space between them
)

var errTooManyParts = fmt.Errorf("the multipart body has too many parts; send fewer than %d", maxParts)

// parseFreeForm reads JSON, JSON lines, text, a multipart form or binary data.
// The content decides, as the content type cannot be trusted to.
func (d *Dialect) parseFreeForm(contentType string, body []byte, m *meter) (*Request, error) {
	media, params, _ := mime.ParseMediaType(contentType) // without a type, the body is read by its content
	if !strings.HasPrefix(media, "multipart/") {
		r, err := d.parseJSON(body, m)
		if isJSON := r != nil; isJSON || len(body) > 0 && (media == "application/json" || m.err != nil) {
			return r, err
		}
		return d.parseParts(m, body, []part{{data: body, urlEncoded: media == "application/x-www-form-urlencoded"}}, func(parts []part) ([]byte, error) { return parts[0].data, nil })
	}
	parts, err := readForm(body, params["boundary"])
	if errors.Is(err, errTooManyParts) {
		return nil, err
	} else if err != nil {
		return nil, errors.New("the multipart body cannot be read; check its boundary")
	}
	r, err := d.parseParts(m, body, parts, func(parts []part) ([]byte, error) { return writeForm(parts, params["boundary"]) })
	if err != nil {
		return nil, err
	}
	// A form is always written anew, which drops what stood outside its parts unread.
	r.original = nil
	for _, p := range parts {
		if p.disposition["name"] == "model" && len(p.data) <= 256 {
			r.Model = string(p.data)
		}
	}
	return r, nil
}

const maxParts = 1000

func readForm(body []byte, boundary string) ([]part, error) {
	var parts []part
	for form := multipart.NewReader(bytes.NewReader(body), boundary); len(parts) < maxParts; {
		p, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF means that no boundary was found
			return parts, nil
		} else if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(p)
		if err != nil {
			return nil, err
		}
		_, disposition, err := mime.ParseMediaType(p.Header.Get("Content-Disposition"))
		if err != nil {
			return nil, err
		}
		header := textproto.MIMEHeader{}
		for _, name := range [...]string{"Content-Type", "Content-Transfer-Encoding"} {
			if value := p.Header.Get(name); value != "" {
				header.Set(name, value)
			}
		}
		parts = append(parts, part{header: header, disposition: disposition, data: data})
	}
	return nil, errTooManyParts
}

func writeForm(parts []part, boundary string) ([]byte, error) {
	var out bytes.Buffer
	form := multipart.NewWriter(&out)
	if err := form.SetBoundary(boundary); err != nil {
		return nil, err
	}
	for _, p := range parts {
		name, filename := p.disposition["name"], p.disposition["filename"]
		p.header.Set("Content-Disposition", multipart.FileContentDisposition(name, filename))
		if filename == "" {
			p.header.Set("Content-Disposition", strings.TrimSuffix(p.header.Get("Content-Disposition"), `; filename=""`))
		}
		w, err := form.CreatePart(p.header)
		if err != nil {
			return nil, err
		}
		if _, err := w.Write(p.data); err != nil {
			return nil, err
		}
	}
	err := form.Close()
	return out.Bytes(), err
}

// parseParts reads parts through a JSON stand-in, [[filename, content], ...], so
// that they are scanned and edited as any other body is.
func (d *Dialect) parseParts(m *meter, body []byte, parts []part, write func([]part) ([]byte, error)) (*Request, error) {
	standIn := []byte("[")
	for i := range parts {
		standIn = fmt.Appendf(standIn, "[%s,%s],", jsonscan.Quote(parts[i].disposition["filename"]), parts[i].standIn(m))
	}
	standIn = append(bytes.TrimSuffix(standIn, []byte(",")), ']')
	m.values = 0 // the stand-in holds the values that were counted so far
	root, err := m.parse(standIn)
	if err != nil {
		return nil, fmt.Errorf("the upload cannot be read: %w", err)
	}

	r := &Request{Dialect: d, Root: root, body: standIn, original: body}
	w := walker{Request: r, meter: m}
	eachPart(root, parts, func(p *part, filename, content jsonscan.Value) {
		w.plain(filename, outside(router.Field))
		switch p.form {
		case binaryPart:
			w.need(p.header.Get("Content-Type"))
			w.addFile(File{form: inUpload, value: content, data: p.data}, outside(router.UserMessage))
		case textPart:
			if w.plain(content, outside(router.UserMessage)); p.illegible {
				w.addOpaque(outside(router.UserMessage))
			}
			// In a form a plus is a space. curl gives any text that type, so both readings count.
			if text := content.Str(); p.urlEncoded && strings.Contains(text, "+") {
				w.add(strings.ReplaceAll(text, "+", " "), place{value: content}, outside(router.UserMessage))
			}
		case linesPart:
			for line := range content.All() {
				switch {
				case line.Kind() == jsonscan.String:
				case isRequest(line):
					w.root(line)
				default:
					row := structure{walker: &w, at: outside(router.UserMessage), isRow: true}
					row.outermost(line, asField)
					row.end()
				}
			}
		}
	})
	r.encode = func(edited []byte) ([]byte, error) {
		root, err := jsonscan.ParseLenient(edited)
		if err != nil {
			return nil, err
		}
		eachPart(root, parts, (*part).take)
		return write(parts)
	}
	return r, w.err
}

// isRequest tells a line of a batch or of training data from a row of the user's own, in which an id or a number is data.
func isRequest(line jsonscan.Value) bool {
	isBatch := line.Get("custom_id").Exists() && line.Get("body").Exists() || line.Get("body").Get("model").Exists() || line.Get("params").Get("model").Exists()
	return isBatch || line.Get("messages").Kind() == jsonscan.Array || line.Get("input").Get("messages").Exists()
}

func eachPart(root jsonscan.Value, parts []part, visit func(p *part, filename, content jsonscan.Value)) {
	i := 0
	for pair := range root.All() {
		var content jsonscan.Value
		for element := range pair.All() {
			content = element
		}
		visit(&parts[i], pair.First(), content)
		i++
	}
}

func (p *part) standIn(m *meter) string {
	plain, ok := extract.Plain(p.data)
	if ok || utf8.Valid(p.data) { // JSON that holds mail is not plain, but the walk finds that mail in its place
		if lines, ok := jsonLines(p.data, m); ok {
			p.form = linesPart
			return lines
		}
	}
	if !ok {
		return "null"
	}
	p.form, p.illegible = textPart, plain.Unread != ""
	return jsonscan.Quote(plain.Text)
}

// jsonLines renders one JSON object, or one a line, as an array in which
// strings keep the white space around them.
func jsonLines(data []byte, m *meter) (string, bool) {
	lines := bytes.Lines(data)
	if IsJSON(data) {
		lines = func(yield func([]byte) bool) { yield(data) }
	}
	var out []string
	for line := range lines {
		rest := bytes.TrimLeft(line, " \t\r\n\ufeff")
		object := bytes.TrimRight(rest, " \t\r\n")
		out = append(out, jsonscan.Quote(string(line[:len(line)-len(rest)])))
		if len(object) == 0 && m.count(1) == nil {
			continue
		}
		v, err := m.parse(object)
		if err != nil || v.Kind() != jsonscan.Object {
			return "", false
		}
		after := jsonscan.Quote(string(rest[len(object):]))
		if edit, ok, err := decodeTokens(v.Get("body"), "input"); ok && err == nil { // the walk refuses those that cannot be read
			object = edit.Apply(object)
		}
		out = append(out, string(object), after)
	}
	return "[" + strings.Join(out, ",") + "]", true
}

// take reads a part back from the edited stand-in.
func (p *part) take(filename, content jsonscan.Value) {
	if p.disposition != nil {
		p.disposition["filename"] = filename.Str()
	}
	switch p.form {
	case binaryPart:
		if content.Exists() {
			p.convert(content.Get("type").Str(), content.Get("data").Str())
		}
	case textPart:
		p.data = []byte(content.Str())
	case linesPart:
		p.data = nil
		for element := range content.All() {
			if element.Kind() == jsonscan.String {
				p.data = append(p.data, element.Str()...)
			} else {
				p.data = append(p.data, element.Raw()...)
			}
		}
	}
}

// extensions are those that a converted file may keep, by its new type. Otherwise it gets the first.
var extensions = map[string][]string{
	"text/plain": {".txt", ".csv", ".tsv", ".md", ".json", ".jsonl", ".xml", ".html"},
	"image/png":  {".png"},
	"image/jpeg": {".jpg", ".jpeg"},
}

// convert gives a part the content that stands in for its file, and a name to match: providers go by the name.
func (p *part) convert(mediaType, payload string) {
	p.data, _ = decodeBase64(payload) // File.replaceBytes wrote it
	if p.header == nil {              // a whole body
		return
	}
	p.header = textproto.MIMEHeader{"Content-Type": {mediaType}}
	if name, fitting := p.disposition["filename"], extensions[mediaType]; name != "" && !slices.Contains(fitting, strings.ToLower(path.Ext(name))) {
		p.disposition["filename"] += fitting[0]
	}
}
