package governor

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
)

// A keyword is a piece of text that a call must hold to match a glob.
type keyword struct {
	text  string
	start bool // it starts a name
}

var bracketed = shell.Pattern(`\[[^\]]*\]|\{.*\}|[^a-z0-9._-]`)

// keywords returns texts of which a matching call holds at least one, or none if there are no such.
func (g glob) keywords() []keyword {
	var out []keyword
	for i, segment := range g {
		longest := ""
		for _, run := range bracketed().Split(segment, -1) {
			if len(run) > len(longest) {
				longest = run
			}
		}
		// Once a folder has given a keyword, two kinds of segment are skipped. The file's name: a call that
		// matches names one of the folders too. And a three-letter name inside a relative pattern, which can
		// match only together with its first folder: the "git" of .config/git would pass every git command.
		redundant := len(out) > 0 && (i == len(g)-1 || g[0] == "**" && len(longest) == 3)
		if len(longest) >= 3 && !redundant {
			out = append(out, keyword{longest, strings.HasPrefix(segment, longest)})
		}
	}
	return out
}

// A prefilter finds any of its keywords in one pass, in any letter case.
type prefilter struct {
	passAll  bool // some glob has no keyword, so everything passes
	starts   [1 << 12]bool
	keywords []keyword
}

func trigram(a, b, c byte) int { return (int(a|0x20)*961 + int(b|0x20)*31 + int(c|0x20)) & (1<<12 - 1) }

func (s *prefilter) add(keywords ...keyword) {
	s.passAll = s.passAll || len(keywords) == 0
	for _, n := range keywords {
		if !slices.Contains(s.keywords, n) {
			s.starts[trigram(n.text[0], n.text[1], n.text[2])] = true
			s.keywords = append(s.keywords, n)
		}
	}
}

func (s *prefilter) passes(text string) bool {
	for i := 0; i+2 < len(text); i++ {
		if !s.starts[trigram(text[i], text[i+1], text[i+2])] {
			continue
		}
		// A letter after a backslash may be an escaped line break.
		inWord := i > 0 && text[i-1]|0x20-'a' < 26 && (i < 2 || text[i-2] != '\\')
		for _, n := range s.keywords {
			if n.text[0]|0x20 != text[i]|0x20 || n.start && inWord {
				continue
			}
			// A wildcard may stand for the rest of a name.
			same := 1
			for same < len(n.text) && i+same < len(text) && n.text[same]|0x20 == text[i+same]|0x20 {
				same++
			}
			if same == len(n.text) || same >= 3 && i+same < len(text) && strings.IndexByte("*?[{", text[i+same]) >= 0 {
				return true
			}
		}
	}
	return s.passAll
}

// contentKeys are the arguments that hold the text of a file being written.
const contentKeys = "content contents file_text new_string old_string new_str old_str newString oldString diff"

// mayMatch is the quick test before any parsing. It skips the content of files being written.
func (c *Checkpoints) mayMatch(arguments string) bool {
	if len(arguments) < 256 || !strings.HasPrefix(arguments, `{"`) {
		return c.prefilter.passes(arguments)
	}
	decoder := jsontext.NewDecoder(bytes.NewBufferString(arguments))
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() == '"' {
		key, bad := decoder.ReadToken()
		if bad != nil {
			return true
		}
		content := shell.Among(key.String(), contentKeys)
		var value jsontext.Value
		if value, err = decoder.ReadValue(); !content && c.prefilter.passes(string(value)) {
			return true
		}
	}
	return decoder.PeekKind() != '}' || err != nil
}
