package extract

import (
	"bytes"
	"encoding/base64"
	"strings"

	"golang.org/x/net/html"
)

// html reads the body of a mail, whose tags and entities may stand in the middle of a value.
func (r *reading) html(data []byte) {
	var out layout
	for tokens, inStyle := html.NewTokenizer(bytes.NewReader(data)), false; ; {
		kind := tokens.Next()
		switch token := tokens.Token(); kind {
		case html.ErrorToken:
			out.flush(r)
			return
		case html.TextToken:
			if !inStyle {
				out.text(strings.ReplaceAll(token.Data, "\n", " "))
			}
		case html.CommentToken:
			out.note("Comment", token.Data)
		case html.StartTagToken, html.SelfClosingTagToken:
			inStyle = token.Data == "style"
			r.htmlAttributes(&out, token.Attr)
			if htmlRoles[token.Data] == cell { // the one before need not have been closed
				out.close(cell)
			}
			out.open(htmlRoles[token.Data], "")
		case html.EndTagToken:
			if inStyle = false; token.Data == "tr" {
				out.close(cell)
			}
			out.close(htmlRoles[token.Data])
		}
	}
}

var htmlRoles = map[string]role{
	"p": paragraph, "div": paragraph, "li": paragraph, "title": paragraph, "dt": paragraph, "dd": paragraph, "blockquote": paragraph,
	"h1": paragraph, "h2": paragraph, "h3": paragraph, "h4": paragraph, "br": lineBreak, "tr": tableRow, "td": cell, "th": cell,
}

func (r *reading) htmlAttributes(out *layout, attributes []html.Attribute) {
	for _, a := range attributes {
		if _, payload, ok := strings.Cut(a.Val, ";base64,"); ok && strings.HasPrefix(a.Val, "data:") {
			r.file(r.unpack(base64.NewDecoder(base64.StdEncoding, strings.NewReader(payload))))
		} else if a.Key == "href" || a.Key == "src" {
			out.note("Link", a.Val)
		} else if a.Key == "alt" || a.Key == "title" || a.Key == "value" {
			out.note("Description", a.Val)
		}
	}
}
