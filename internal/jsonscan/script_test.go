package jsonscan

import "testing"

func TestScriptEscapes(t *testing.T) {
	for text, want := range map[string]string{
		"Siobhán":        "Siobhán",
		`O'Brien "Bob"`:  `O\'Brien \"Bob\"`,
		"a\\n\r\n`${x}$": "a\\\\n\\r\\n\\`\\${x}$",
	} {
		if got := EscapeScript(text); got != want || UnescapeScript(got) != text {
			t.Errorf("%q: got %q and back %q, want %q", text, got, UnescapeScript(got), want)
		}
	}
}
