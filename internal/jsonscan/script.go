package jsonscan

import "strings"

var (
	scriptEscaper   = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `'`, `\'`, "`", "\\`", "${", `\${`, "\n", `\n`, "\r", `\r`)
	scriptUnescaper = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`, "\\`", "`", `\${`, "${", `\n`, "\n", `\r`, "\r")
)

// EscapeScript spells text for the inside of a JavaScript string, whichever quotes it has.
func EscapeScript(text string) string {
	if !strings.ContainsAny(text, "\\\"'`$\n\r") { // the replacer would copy it all the same
		return text
	}
	return scriptEscaper.Replace(text)
}

// UnescapeScript undoes [EscapeScript].
func UnescapeScript(source string) string { return scriptUnescaper.Replace(source) }
