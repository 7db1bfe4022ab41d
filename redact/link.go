package redact

import (
	"html"
	"strings"
)

// maxAuthority bounds the wait for a link's host.
const maxAuthority = 1024

// unknownHost stands for a host that is made from a marker or is too long to
// read. It is not a valid name, so nothing allows it.
const unknownHost = "?"

// link follows a text byte by byte to know which link, if any, it is inside. A
// chat window fetches an image's URL unasked, so a secret in one is sent away.
type link struct {
	recent    [16]byte // the bytes just passed, to read a scheme from
	part      linkPart
	authority string
	closer    byte // ends the link; 0 for white space
	escape    bool
}

type linkPart int

const (
	outside linkPart = iota
	inAuthority
	inPath
)

func (l *link) pass(text string, isJSON bool) {
	for i := range len(text) {
		c := text[i]
		if isJSON {
			escaped := l.escape
			if l.escape = c == '\\' && !escaped; l.escape {
				continue
			}
			if escaped && (c == 'n' || c == 'r' || c == 't') {
				c = '\n'
			}
		}
		l.step(c)
	}
}

func (l *link) step(c byte) {
	switch {
	case l.part == outside:
		l.watch(c)
	case l.closer == 0 && c <= ' ', c == l.closer, l.part == inAuthority && l.authority == "" && c <= ' ':
		l.part = outside
	case l.part == inAuthority && (c == '/' || c == '\\') && l.authority == "": // browsers skip extra slashes
	case l.part == inAuthority && strings.IndexByte(`/?#\`, c) >= 0:
		l.part = inPath
	case l.part == inAuthority && len(l.authority) < maxAuthority:
		l.authority += string([]byte{c})
	case l.part == inAuthority:
		l.part, l.authority = inPath, unknownHost
	}
	copy(l.recent[:], l.recent[1:])
	l.recent[len(l.recent)-1] = c
}

// watch opens a link wherever Markdown, HTML or a browser would see one begin with c.
func (l *link) watch(c byte) {
	if c != '/' && c != ':' && c != '.' && c != ';' {
		return
	}
	before := strings.ToLower(string(l.recent[:]))
	switch {
	case c == '/' && strings.HasSuffix(strings.TrimRight(before, `\`), "/"):
		l.open(strings.TrimRight(before, `\/`))
	case c == ':' && (strings.HasSuffix(before, "http") || strings.HasSuffix(before, "https")): // the slashes may be left out
		l.open(before + ":")
	case c == '.' && strings.HasSuffix(before, "www"):
		l.open(strings.TrimSuffix(before, "www"))
		l.authority = "www."
	case c == ';' && html.UnescapeString(before[max(strings.LastIndexByte(before, '&'), 0):]+";") == "/":
		l.part, l.authority, l.closer = inPath, unknownHost, 0
	}
}

// open starts a link after before, which ends in its scheme, unless that is one that no page fetches.
func (l *link) open(before string) {
	lead := strings.TrimRight(strings.TrimSuffix(before, ":"), "abcdefghijklmnopqrstuvwxyz0123456789+")
	scheme := before[len(lead):]
	fetched := scheme == "" || scheme == ":"
	for _, known := range []string{"http:", "https:", "ftp:", "ws:", "wss:"} {
		fetched = fetched || strings.HasSuffix(scheme, known)
	}
	if !fetched {
		return
	}
	l.part, l.authority, l.closer = inAuthority, "", 0
	switch {
	case strings.HasSuffix(lead, "<"):
		l.closer = '>'
	case strings.HasSuffix(lead, `"`), strings.HasSuffix(lead, "'"):
		l.closer = lead[len(lead)-1]
	}
}

// passSecret notes a secret, which may be the link's password but never part of a known host.
func (l *link) passSecret() { l.step('*') }

// host returns the host of the link that a marker stands in, given the text
// after the marker. In https://user:MARKER@host it has yet to arrive.
func (l link) host(after string, isJSON, final bool) (host string, known bool) {
	if l.part == outside {
		return "", true
	}
	l.passSecret()
	for i := 0; i < len(after) && l.part == inAuthority; i++ {
		l.pass(after[i:i+1], isJSON)
	}
	if l.part == inAuthority && !final {
		return "", false
	}
	host = l.authority[strings.LastIndexByte(l.authority, '@')+1:]
	// What follows a closing bracket is another word, unless it goes on as a host.
	host = strings.TrimRight(host, ")>\"'`,.;")
	if name, port, ok := strings.Cut(host, ":"); ok && strings.Trim(port, "0123456789") == "" {
		host = name
	}
	if host == "" || strings.Contains(host, "*") {
		return unknownHost, true
	}
	return strings.ToLower(host), true
}
