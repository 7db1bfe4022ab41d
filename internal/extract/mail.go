package extract

import (
	"bytes"
	"cmp"
	"strings"
	"unicode/utf8"

	gomessage "github.com/emersion/go-message"
	_ "github.com/emersion/go-message/charset" // decodes the character sets that mail declares
	gomail "github.com/emersion/go-message/mail"
)

func (r *reading) mail(data []byte) error {
	root, err := gomessage.Read(bytes.NewReader(data))
	if root == nil {
		r.write(string(data))
		return err
	} else if err != nil {
		r.skip(unknown)
	}
	err = root.Walk(func(_ []int, part *gomessage.Entity, err error) error {
		if err != nil { // an unknown character set or transfer encoding
			r.skip(unknown)
		}
		if !r.stopped() {
			r.mailHeader(part.Header)
			r.mailBody(part)
		}
		return nil
	})
	if err != nil && r.depth == 1 && utf8.Valid(data) { // what follows the flaw is at least scanned as it stands
		r.write(string(data))
	}
	if _, params, _ := root.Header.ContentType(); err == nil && params["boundary"] != "" {
		r.aroundParts(data, "--"+params["boundary"])
	}
	return err
}

// aroundParts reads what stands before a mail's first part and after its last. Mail programs
// hide it, but a model would not, and in a saved file it may be the next mail.
func (r *reading) aroundParts(data []byte, boundary string) {
	l := lines{text: string(data)}
	l.header()
	before, _, _ := strings.Cut(l.text[l.at:], boundary)
	_, after, _ := strings.Cut(l.text[l.at:], boundary+"--")
	for _, text := range []string{before, after} {
		if text = strings.TrimSpace(text); text != "" {
			r.textFile([]byte(text + "\n"))
		}
	}
}

// isPlumbing reports whether a header only serves to carry or to sign a mail.
func isPlumbing(name string) bool {
	name = strings.ToLower(name)
	switch name {
	case "mime-version", "content-type", "content-transfer-encoding", "content-disposition", "content-id", "content-language":
		return true
	}
	return strings.HasSuffix(name, "-signature") || name == "arc-seal"
}

func (r *reading) mailHeader(header gomessage.Header) {
	for fields := header.Fields(); fields.Next(); {
		value, err := fields.Text()
		if err != nil {
			r.skip(unknown)
		}
		if !isPlumbing(fields.Key()) {
			if !utf8.ValidString(value) {
				r.skip(unknown)
			}
			r.line(fields.Key() + ": " + value)
		}
	}
}

func (r *reading) mailBody(part *gomessage.Entity) {
	media, _, _ := part.Header.ContentType() // without one, the body is read by its content
	if strings.HasPrefix(media, "multipart/") {
		return
	}
	body := r.unpack(part.Body)
	name, _ := (&gomail.AttachmentHeader{Header: part.Header}).Filename() // a name that cannot be decoded comes as it stands
	if name != "" || sniff(body) != Text {
		r.heading("File: " + cmp.Or(name, media))
	} else {
		r.write("\n")
	}
	if media == "text/html" && utf8.Valid(body) {
		r.html(body)
	} else if len(body) > 0 {
		r.file(body)
		r.write("\n")
	}
}
