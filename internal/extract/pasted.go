package extract

import (
	"regexp"
	"strings"
	"sync"
	"unsafe"

	"github.com/sluice-proxy/sluice/internal/pair"
)

// A Passage is a stretch of a text that is encoded as mail is, so that no detector can read it.
type Passage struct {
	Start, End int
	// Data is the stretch as a mail of its own, for [Reader.Read].
	Data []byte
}

type mailSyntax struct{ gutter, field, encodedWord, encoding, mime, base64 *regexp.Regexp }

var syntax = sync.OnceValue(func() mailSyntax {
	return mailSyntax{
		gutter:      regexp.MustCompile(`^ *\d+(?:\t|→)`), // a line's number, as agents' tools show it
		field:       regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*:`),
		encodedWord: regexp.MustCompile(`=\?[\w*-]+\?[BbQq]\?[^?\s]*\?=`),
		encoding:    regexp.MustCompile(`(?im)^content-transfer-encoding:\s*(base64|quoted-printable)`),
		mime:        regexp.MustCompile(`(?im)^(?:mime-version:|content-transfer-encoding:|content-type:\s*multipart/)`),
		base64:      regexp.MustCompile(`^[A-Za-z0-9+/]+=*$`),
	}
})

// isMail reports whether data starts with the header of a mail that has something to decode.
func isMail(data []byte) bool {
	if len(data) == 0 || data[0] < 'A' || data[0] > 'z' {
		return false
	}
	header := (&lines{text: unsafe.String(&data[0], len(data))}).header()
	return syntax().mime.MatchString(header) || syntax().encodedWord.MatchString(header)
}

// FindMail finds what is encoded in mail that was pasted into a text: header fields, and parts in
// base64 or quoted-printable. They are taken one by one, since a pasted mail may be cut off
// anywhere, and the user's own words stand around it.
func FindMail(text string) (passages []Passage) {
	if !mayHoldMail(text) {
		return nil
	}
	for l := (&lines{text: text}); l.at < len(text); {
		start := l.at
		header := l.header()
		if header == "" {
			l.next()
		} else if encoding := syntax().encoding.FindStringSubmatch(header); encoding != nil {
			if body := l.body(strings.EqualFold(encoding[1], "base64")); strings.TrimSpace(body) != "" {
				passages = append(passages, Passage{start, l.at, []byte(header + "\n" + body)})
			}
		} else if syntax().encodedWord.MatchString(header) {
			passages = append(passages, encodedFields(&lines{text: text[:l.at], at: start})...)
		}
	}
	return passages
}

// mayHoldMail is asked of nearly every text in every request, so it turns most away in two quick passes.
func mayHoldMail(text string) bool {
	if pair.Index(text, '?', '=') >= 0 && strings.Contains(text, "=?") {
		return true
	}
	const field = "transfer-encoding:"
	for at := len(field) - 2; at < len(text); at++ {
		i := pair.Index(text[at:], 'g', ':')
		if i < 0 {
			break
		}
		if at += i; strings.EqualFold(text[at+2-len(field):at+2], field) {
			return true
		}
	}
	return false
}

func encodedFields(l *lines) (passages []Passage) {
	for l.at < len(l.text) {
		start := l.at
		if field := l.field(); syntax().encodedWord.MatchString(field) {
			passages = append(passages, Passage{start, l.at, []byte(field + "\n")})
		}
	}
	return passages
}

// lines reads a text from at, line by line.
type lines struct {
	text string
	at   int
}

// peek returns the next line without its number and its ending, and where the one after it starts.
func (l *lines) peek() (line string, after int) {
	line, _, _ = strings.Cut(l.text[l.at:], "\n")
	after = min(l.at+len(line)+1, len(l.text))
	return strings.TrimSuffix(line[len(syntax().gutter.FindString(line)):], "\r"), after
}

func (l *lines) next() (line string) {
	line, l.at = l.peek()
	return line
}

// while takes the lines that pass a test.
func (l *lines) while(passes func(line string) bool) string {
	var taken strings.Builder
	for l.at < len(l.text) {
		line, after := l.peek()
		if !passes(line) {
			break
		}
		taken.WriteString(line + "\n")
		l.at = after
	}
	return taken.String()
}

// field takes a header field with the lines that continue it, if one is next.
func (l *lines) field() string {
	if line, _ := l.peek(); !syntax().field.MatchString(line) {
		return ""
	}
	return l.next() + "\n" + l.while(func(line string) bool { return strings.TrimSpace(line) != "" && (line[0] == ' ' || line[0] == '\t') })
}

func (l *lines) header() string {
	var header strings.Builder
	for field := l.field(); field != ""; field = l.field() {
		header.WriteString(field)
	}
	return header.String()
}

// body takes a part's content. Quoted-printable ends at a boundary or a code fence, or with the text.
func (l *lines) body(isBase64 bool) string {
	l.while(func(line string) bool { return strings.TrimSpace(line) == "" })
	if isBase64 {
		return l.while(syntax().base64.MatchString)
	}
	return l.while(func(line string) bool {
		isBoundary := strings.HasPrefix(line, "--") && strings.Trim(line, "-= ") != "" && !strings.Contains(line, " ") && line != "--=20"
		return !isBoundary && !strings.HasPrefix(line, "```")
	})
}
