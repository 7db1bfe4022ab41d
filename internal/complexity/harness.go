package complexity

import (
	_ "embed"
	"strings"
	"sync"
)

const (
	// A message is searched for the user's words this far from each end, and a turn as far as turnBytes.
	endBytes, turnBytes = 64 << 10, 512 << 10
	// keptBytes from each end of the user's words are more than the model reads.
	keptBytes = 1200
)

//go:embed harness.txt
var harnessText string

// harnessRules holds the prefixes of harness.txt, by kind.
type harnessRules struct{ words, tags, headings, requests, lines prefixes }

var harness = sync.OnceValue(func() harnessRules {
	kinds := map[string]prefixes{}
	for line := range strings.Lines(harnessText) {
		kind, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		kinds[kind] = append(kinds[kind], value)
	}
	return harnessRules{kinds["words"], kinds["tag"], kinds["heading"], kinds["request"], kinds["line"]}
})

type prefixes []string

func (p prefixes) match(text string) bool {
	for _, prefix := range p {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// LastWords returns what the user wrote in the last turn that has any words of theirs, and the messages before it.
func LastWords(messages []Message) (words string, earlier []Message) {
	marked, budget := false, turnBytes
	for i := len(messages) - 1; i >= 0 && budget > 0; i-- {
		if m := messages[i]; m.User && !marked {
			budget -= min(len(m.Text), 2*endBytes)
			var own string
			if own, marked = ownWords(ends(m.Text, endBytes)); marked {
				words = ""
			}
			words = join(own, words)
		} else if !m.User && words != "" {
			return words, messages[:i+1]
		}
	}
	return words, nil
}

// HasOwnWords reports whether a user wrote any of text, and not only a harness.
func HasOwnWords(text string) bool {
	words, _ := ownWords(ends(text, endBytes))
	return words != ""
}

// ends returns text, or its first and last n bytes if it is longer than both.
func ends(text string, n int) string {
	if len(text) <= 2*n {
		return text
	}
	return text[:n] + "\n" + text[len(text)-n:]
}

func join(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return ends(first, keptBytes) + "\n\n" + ends(second, keptBytes)
}

// ownWords returns text without what an agent harness or a chat bridge has put around the user's words,
// and whether the harness marked those words as the request.
func ownWords(text string) (words string, marked bool) {
	const maxElements = 32
	for range maxElements {
		text = withoutPreamble(text)
		start, name := nextTag(text)
		if name == "" {
			break
		}
		_, opened, _ := strings.Cut(text[start:], ">")
		inside, rest, closed := strings.Cut(opened, "</"+name+">")
		if !closed { // the user is talking about the tag
			break
		}
		if inside = strings.TrimSpace(inside); inside != "" && harness().words.match(text[start+1:]) {
			return inside, true
		}
		words, text = join(words, strings.TrimSpace(text[:start])), rest
	}
	text = strings.TrimSpace(text)
	if at := strings.LastIndexByte(text[max(len(text)-keptBytes, 0):], '\n'); at >= 0 {
		if at += max(len(text)-keptBytes, 0); harness().lines.match(text[at+1:]) {
			text = strings.TrimSpace(text[:at])
		}
	}
	return join(words, text), false
}

// withoutPreamble drops the dumps, metadata blocks and stamps that open text.
func withoutPreamble(text string) string {
	const maxParts, maxStamp = 8, 120
	for range maxParts {
		text = strings.TrimSpace(text)
		line, _, _ := strings.Cut(text[:min(len(text), maxStamp)], "\n")
		stamp, _, stamped := strings.Cut(line, "] ")
		switch {
		case harness().headings.match(line):
			return afterDump(text)
		case harness().lines.match(line) || strings.Contains(line, "(untrusted"):
			_, text, _ = strings.Cut(text, "\n")
			if fenced, ok := strings.CutPrefix(strings.TrimSpace(text), "```"); ok {
				_, text, _ = strings.Cut(fenced, "```")
			}
		case stamped && line[0] == '[' && strings.Count(stamp, "[") == 1 && strings.Contains(stamp, ":"):
			text = text[len(stamp)+1:] // [Telegram Ann 2026-01-05 09:30]
		default:
			return text
		}
	}
	return text
}

// afterDump returns the text from the dump's marked end. A dump that has none fills its message.
func afterDump(text string) string {
	for _, request := range harness().requests {
		if _, words, ok := strings.Cut(text, request); ok {
			return words
		}
	}
	if start, name := nextTag(text); name != "" {
		return text[start:]
	}
	return ""
}

// nextTag finds the first opening tag that a harness wrote. One that follows another tag directly is in the user's markup.
func nextTag(text string) (start int, name string) {
	const maxTags, maxName = 128, 40
	for range maxTags {
		at := strings.IndexByte(text[start:], '<')
		if at < 0 {
			break
		}
		start += at + 1
		tag, nested := text[start:min(start+maxName, len(text))], start > 1 && text[start-2] == '>'
		if end := strings.IndexAny(tag, "> \n"); end > 0 && !nested && (harness().words.match(tag) || harness().tags.match(tag)) {
			return start - 1, tag[:end]
		}
	}
	return 0, ""
}
