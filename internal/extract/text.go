package extract

import (
	"bytes"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Plain returns a file's text if its bytes are that text already, so that it needs no Reader and can be edited in place.
func Plain(data []byte) (d Document, ok bool) {
	if !utf8.Valid(data) || sniff(data) != Text {
		return d, false
	}
	text := unsafe.String(unsafe.SliceData(data), len(data))
	if len(FindMail(text)) > 0 {
		return d, false
	}
	return PlainText(text), true
}

// PlainText returns the Document of a file that is [Plain].
func PlainText(text string) Document {
	return Document{Format: Text, Text: text, Unread: whyIllegible(text)}
}

// textFile reads UTF-8, UTF-16 with a byte order mark, or Windows-1252.
func (r *reading) textFile(data []byte) {
	if !utf8.Valid(data) {
		decoded, _, err := transform.Bytes(unicode.BOMOverride(charmap.Windows1252.NewDecoder()), data)
		if err != nil || !fewControls(string(decoded)) { // no text at all
			r.skip(unknown)
			return
		}
		if data = decoded; looksMisread(string(decoded)) {
			data = bytes.Map(onlyASCII, decoded) // which is the same in every such encoding, and may hold values
		}
		if bytes.ContainsRune(data, utf8.RuneError) {
			r.skip(unknown)
		}
	}
	text, at := string(data), 0
	writeUpTo := func(end int) {
		r.skip(whyIllegible(text[at:end]))
		r.write(text[at:end])
	}
	for _, passage := range FindMail(text) {
		writeUpTo(passage.Start)
		r.write(passage.Fit(r.apart(func() { r.file(passage.Data) })))
		at = passage.End
	}
	writeUpTo(len(text))
}

func onlyASCII(c rune) rune {
	if c >= utf8.RuneSelf {
		return utf8.RuneError
	}
	return c
}

// whyIllegible says why a detector cannot read all that a text says, or returns "". It cannot in
// UTF-16 without a byte order mark, which may pass for UTF-8, or behind RTF's escapes.
func whyIllegible(text string) string {
	switch {
	case !fewControls(text) || strings.IndexByte(text, 0) >= 0 || strings.HasPrefix(text, `{\rtf`):
		return unknown
	case holdsBase64File(text) || strings.Contains(text, ";ENCODING=QUOTED-PRINTABLE"): // as phones save a name with an accent in a vCard
		return holdsEncoded
	}
	return ""
}

// holdsBase64File reports whether a text has a picture or a document in base64, as notebooks and saved web pages do.
func holdsBase64File(text string) bool {
	const png, jpeg, gif, webp, pdf, zip = "iVBORw0KGgo", "/9j/4", "R0lGOD", "UklGR", "JVBERi0", "UEsDB"
	const shortest = 40 // more than a program needs to recognise one, and less than a line of one
	for _, start := range [...]string{png, jpeg, gif, webp, pdf, zip} {
		for _, rest, found := strings.Cut(text, start); found; _, rest, found = strings.Cut(rest, start) {
			if len(rest) >= shortest && syntax().base64.MatchString(rest[:shortest]) {
				return true
			}
		}
	}
	return false
}

// fewControls allows for a stray control byte in a text. In binary data they are one in ten.
func fewControls(text string) bool {
	n := 0
	for i := range len(text) {
		if c := text[i]; c < ' ' && (c < '\t' || c > '\r') && c != '\x1b' {
			n++
		}
	}
	return n <= min(len(text)/12, 2+len(text)/64)
}

// looksMisread reports whether text has what Western languages do not: three different accented
// letters or signs in a row, or the pairs that UTF-8 becomes. Any bytes decode as Windows-1252,
// so without this a Russian or Japanese table would count as read.
func looksMisread(text string) bool {
	run, last := 0, rune(0)
	for _, c := range text {
		b, ok := charmap.Windows1252.EncodeRune(c)
		switch {
		case !ok || b < utf8.RuneSelf || c == '\u00a0':
			run = 0
		case last == 'Ã' && !utf8.RuneStart(b):
			return true
		case c != last:
			run++
		}
		if last = c; run == 3 {
			return true
		}
	}
	return false
}
