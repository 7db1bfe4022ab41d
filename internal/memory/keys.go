package memory

import (
	"strings"
	"unicode"
)

// A conversation has no id, so its turns are known by their content, under three kinds of key:
//
//   - An asked key stands for the user's words so far. Its pin is stored before the request leaves.
//   - An answered key stands for a turn's words and what the model wrote. It tells apart two conversations that
//     began alike, and still fits when a client has dropped earlier turns.
//   - A private key marks something that a model wrote after it had read an S3 record. It belongs to the
//     client and not to the space, so it still fits when a later request names another space, or none.

// essence drops what clients change when they send an answer back, such as white space and the spelling of JSON.
func essence(output string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, output)
}

func (c *Conversation) answeredKey(t *Turn, output string) string {
	return digest("answered", c.space.Key(), t.Words, essence(output))
}

// distinctive is the number of bytes from which an essence is private wherever it stands.
// A shorter one, such as "Done", could be anybody's.
const distinctive = 40

// privateKey stands for an output. That of a short one also stands for the words that it answered.
func (s *Space) privateKey(words, output string) string {
	if output = essence(output); len(output) >= distinctive {
		words = ""
	}
	return digest("private", s.Team, s.Client, words, output)
}

// IsPrivateAnswer reports whether a text that stands outside its turn is something that a model wrote with an
// S3 record in view. A short text counts only if byModel says that the request gives it as a model's.
func (s *Space) IsPrivateAnswer(text string, byModel bool) bool {
	if s.library.private.isEmpty() || !byModel && len(text) < distinctive {
		return false
	}
	text = essence(text)
	return (byModel && text != "" || len(text) >= distinctive) && s.library.private.has(s.privateKey("", text))
}

func answerID(turnID string) string { return idOf(turnID, Answer) }
