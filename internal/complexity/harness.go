package complexity

import (
	_ "embed"
	"strings"
	"sync"
)

// searchBytes bounds the search for the user's words in one turn.
const searchBytes = 256 << 10

//go:embed harness.txt
var harnessRules string

// harness holds the rules of harness.txt by their kind.
var harness = sync.OnceValue(func() map[string][]string {
	rules := map[string][]string{}
	for line := range strings.Lines(harnessRules) {
		if kind, value, ok := strings.Cut(strings.TrimSpace(line), " "); ok && kind != "#" {
			rules[kind] = append(rules[kind], value)
		}
	}
	return rules
})

// lastWords returns what the user wrote in the last turn that has any words of theirs, and the messages before it.
func lastWords(messages []Message) (words string, earlier []Message) {
	budget := searchBytes
	for i := len(messages) - 1; i >= 0; i-- {
		if !messages[i].User {
			if words != "" {
				return words, messages[:i+1]
			}
			continue
		}
		if budget <= 0 {
			break
		}
		text := ends(messages[i].Text, searchBytes/2)
		budget -= len(text)
		words = join(ownWords(text), words)
	}
	return words, nil
}

// ends returns text, or its first and last n bytes if it is longer than both.
func ends(text string, n int) string {
	if len(text) <= 2*n {
		return text
	}
	return text[:n] + "\n" + text[len(text)-n:]
}

// join puts two parts of a turn together, keeping no more than the model reads.
func join(first, second string) string {
	const read = 1200
	if first == "" || second == "" {
		return first + second
	}
	return ends(first, read) + "\n\n" + ends(second, read)
}

// ownWords returns text without what an agent harness or a chat bridge has put around the user's words.
func ownWords(text string) string {
	const maxBlocks = 48
	words := ""
	for range maxBlocks {
		text = withoutPreamble(text)
		start, name := nextTag(text)
		if name == "" {
			break
		}
		inside, rest := element(text[start:], name)
		if hasPrefixIn(name+">", "words") {
			if inside = strings.TrimSpace(inside); inside != "" {
				return inside
			}
		}
		words, text = join(words, strings.TrimSpace(text[:start])), rest
	}
	return join(words, strings.TrimSpace(text))
}

func hasPrefixIn(text, kind string) bool {
	for _, prefix := range harness()[kind] {
		if len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix) {
			return true
		}
	}
	return false
}

// withoutPreamble drops the headings, metadata blocks and stamps that open text.
func withoutPreamble(text string) string {
	const maxLines, maxStamp = 8, 120
	for range maxLines {
		text = strings.TrimSpace(text)
		line, rest, _ := strings.Cut(text, "\n")
		stamp := strings.Index(line[:min(len(line), maxStamp)], "] ")
		switch {
		case hasPrefixIn(line, "heading"):
			if text = rest; !strings.Contains(rest, "</") {
				return "" // a dump with no marked end fills its message
			}
		case hasPrefixIn(line, "line") || strings.Contains(line[:min(len(line), maxStamp)], "(untrusted"):
			text = strings.TrimSpace(rest)
			if fenced, ok := strings.CutPrefix(text, "```"); ok {
				_, text, _ = strings.Cut(fenced, "```")
			}
		case stamp > 0 && line[0] == '[' && strings.Contains(line[:stamp], ":"): // [Telegram Ann 2026-01-05 09:30]
			text = text[stamp+1:]
		default:
			return text
		}
	}
	return text
}

// nextTag finds the first opening tag that a harness wrote.
func nextTag(text string) (start int, name string) {
	const maxTags, maxName = 64, 40
	for range maxTags {
		at := strings.IndexByte(text[start:], '<')
		if at < 0 {
			break
		}
		start += at + 1
		tag := text[start:min(start+maxName, len(text))]
		if end := strings.IndexAny(tag, "> \n"); end > 0 {
			if name = tag[:end]; hasPrefixIn(name+">", "words") || hasPrefixIn(name+">", "tag") {
				return start - 1, name
			}
		}
	}
	return 0, ""
}

// element splits text, which starts with a tag, into that element's content and what follows it.
// A tag that is never closed is only mentioned, and has no content.
func element(text, name string) (inside, rest string) {
	_, text, _ = strings.Cut(text, ">")
	if inside, rest, ok := strings.Cut(text, "</"+name+">"); ok {
		return inside, rest
	}
	return "", text
}
