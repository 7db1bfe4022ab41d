package redact

import (
	"fmt"
	"net/url"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// maxInURL is the longest value that is expected in a URL.
const maxInURL = 256

// eachSpelling visits the escaped forms in which programs write a value, possibly with
// duplicates. The value may itself have been found in an escaped form.
func eachSpelling(value string, visit func(string)) {
	other := func(spelling string) {
		if spelling != value {
			visit(spelling)
		}
	}
	if strings.Contains(value, `\`) {
		if v, err := jsonscan.Parse([]byte(`"` + value + `"`)); err == nil {
			other(v.Str())
		}
	} else if decoded, err := url.PathUnescape(value); err == nil && utf8.ValidString(decoded) {
		other(decoded)
	}
	// These two are how a Restorer writes it.
	inJSON := jsonscan.Escape(value)
	other(inJSON)
	other(jsonscan.EscapeScript(value))

	ascii := onlyASCII(inJSON) // Python's JSON; PHP's escapes slashes too
	other(ascii)
	other(strings.ReplaceAll(ascii, "/", `\/`))
	if len(value) <= maxInURL {
		inQuery := url.QueryEscape(value)
		other(inQuery)
		if strings.Contains(value, " ") {
			other(strings.ReplaceAll(inQuery, "+", "%20"))
		}
	}
}

func onlyASCII(source string) string {
	if utf8.RuneCountInString(source) == len(source) {
		return source
	}
	var out []byte
	for _, unit := range utf16.Encode([]rune(source)) {
		if unit < utf8.RuneSelf {
			out = append(out, byte(unit))
		} else {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return string(out)
}
