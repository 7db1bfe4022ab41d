package extract

import (
	"regexp"
	"strings"
	"sync"
	"unsafe"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/pair"
)

// A Passage is a stretch of a text that is encoded as mail is, so that no detector can read it.
type Passage struct {
	Start, End int
	// Data is the stretch as a mail of its own, for [Reader.Read].
	Data []byte

	escapes int  // how many JSON strings it stands in, one within the other
	bare    bool // it is a header's value, and Data has bareLabel for the missing name
}

const bareLabel = "Text: "

// Fit returns the text that was read from Data, in the form in which it can take the passage's place.
func (p Passage) Fit(text string) string {
	if p.bare {
		text = strings.TrimSpace(strings.TrimPrefix(text, bareLabel))
	}
	for range p.escapes {
		text = jsonscan.Escape(text)
	}
	return text
}

type mailSyntax struct{ gutter, quote, member, field, encodedWord, encoding, mime, base64 *regexp.Regexp }

var syntax = sync.OnceValue(func() mailSyntax {
	return mailSyntax{
		gutter:      regexp.MustCompile(`^ *\d+(?:\t|→)`), // a line's number, as agents' tools show it
		quote:       regexp.MustCompile(`^ *>[> ]*`),
		member:      regexp.MustCompile(`"[ \t]*:[ \t]*("(?:[^"\\\n]|\\.)*)`), // a JSON member's string, without the closing quote that a cut-off one lacks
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
func FindMail(text string) []Passage { return findMail(text, 0) }

// findMail is FindMail for the content of a JSON string that is nested so deep.
func findMail(text string, depth int) (passages []Passage) {
	if !mayHoldMail(text) {
		return nil
	}
	for l := (&lines{text: text}); l.at < len(text); {
		start := l.at
		l.startQuote()
		header := l.header()
		if header == "" {
			l.next()
		}
		if encoding := syntax().encoding.FindStringSubmatch(header); encoding != nil {
			if body := l.body(strings.EqualFold(encoding[1], "base64")); strings.TrimSpace(body) != "" {
				passages = append(passages, Passage{Start: start, End: l.at, Data: []byte(header + "\n" + body)})
			}
		} else if mayHoldMail(text[start:l.at]) {
			passages = append(passages, encodedLines(&lines{text: text[:l.at], at: start, quote: l.quote}, depth)...)
		}
	}
	return passages
}

// encodedLines finds the header fields that have encoded words, and the mail in lines of JSON.
func encodedLines(l *lines, depth int) (passages []Passage) {
	for l.at < len(l.text) {
		start := l.at
		field := l.field()
		if field == "" {
			l.next()
		}
		if found := mailInJSON(l.text[start:l.at], start, depth+1); len(found) > 0 {
			passages = append(passages, found...)
		} else if syntax().encodedWord.MatchString(field) {
			passages = append(passages, Passage{Start: start, End: l.at, Data: []byte(field + "\n")})
		}
	}
	return passages
}

// mailInJSON finds mail in the strings of some JSON, which starts at offset in the whole text. Tools that fetch mail answer so.
func mailInJSON(source string, offset, depth int) (passages []Passage) {
	if depth > maxDepth {
		return nil
	}
	for _, match := range syntax().member.FindAllStringSubmatchIndex(source, -1) {
		value, err := jsonscan.Parse([]byte(source[match[2]:match[3]] + `"`))
		if err != nil {
			continue
		}
		text := value.Str()
		found := findMail(text, depth)
		if len(found) == 0 && !strings.ContainsAny(text, "\r\n") && syntax().encodedWord.MatchString(text) {
			found = []Passage{{End: len(text), Data: []byte(bareLabel + text + "\n"), bare: true}}
		}
		places := make([]jsonscan.Edit, len(found))
		for i, p := range found {
			places[i] = jsonscan.Edit{Start: p.Start, End: p.End}
		}
		for i, place := range value.Within(places) {
			p := found[i]
			p.Start, p.End, p.escapes = offset+match[2]+place.Start, offset+match[2]+place.End, p.escapes+1
			passages = append(passages, p)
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

// lines reads a text from at, line by line.
type lines struct {
	text string
	at   int
	// quote is what stands before each line of a quoted mail, such as "> ".
	quote string
}

// startQuote takes the next line's quote marks for those of the lines after it.
func (l *lines) startQuote() {
	l.quote = ""
	line, _, _ := l.peek()
	l.quote = syntax().quote.FindString(line)
}

// peek returns the next line without its number, its quote marks and its ending, and where the one after it starts.
// inQuote is false for a line that follows the quoted mail.
func (l *lines) peek() (line string, after int, inQuote bool) {
	line, _, _ = strings.Cut(l.text[l.at:], "\n")
	after = min(l.at+len(line)+1, len(l.text))
	line = strings.TrimSuffix(line[len(syntax().gutter.FindString(line)):], "\r")
	if line == strings.TrimRight(l.quote, " ") {
		return "", after, true
	}
	line, inQuote = strings.CutPrefix(line, l.quote)
	return line, after, inQuote
}

func (l *lines) next() (line string) {
	line, l.at, _ = l.peek()
	return line
}

// while takes the lines that pass a test.
func (l *lines) while(passes func(line string) bool) string {
	var taken strings.Builder
	for l.at < len(l.text) {
		line, after, inQuote := l.peek()
		if !inQuote || !passes(line) {
			break
		}
		taken.WriteString(line + "\n")
		l.at = after
	}
	return taken.String()
}

// field takes a header field with the lines that continue it, if one is next.
func (l *lines) field() string {
	if line, _, inQuote := l.peek(); !inQuote || !syntax().field.MatchString(line) {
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
		return l.while(func(line string) bool { return syntax().base64.MatchString(strings.TrimSpace(line)) })
	}
	return l.while(func(line string) bool {
		isBoundary := strings.HasPrefix(line, "--") && strings.Trim(line, "-= ") != "" && !strings.Contains(line, " ") && line != "--=20"
		return !isBoundary && !strings.HasPrefix(line, "```")
	})
}
