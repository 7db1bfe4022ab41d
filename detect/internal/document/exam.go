package document

import (
	"slices"
	"strings"
)

// maxQuestion is the most bytes that a question's stem, or its options, may have.
const maxQuestion = 2500

// Someone who asks about their own case in the form of an exam question still tells of it.
var personalSigns = []string{"My ", " my ", "I have", "I was", "I am", "I'm", "DOB", "Name:", "MRN"}

// inExamQuestion reports whether text[from:to] lies in one multiple-choice question about an unnamed patient. Its case
// reads exactly like a real one, and the options that give it away often lie beyond what the network reads at once.
func inExamQuestion(text string, from, to int) bool {
	start, end := examQuestion(text, from)
	return to <= end && !slices.ContainsFunc(personalSigns, func(sign string) bool { return strings.Contains(text[start:end], sign) })
}

// examQuestion returns the range of the one-paragraph stem and options A to D that hold text[at], or an empty one.
func examQuestion(text string, at int) (start, end int) {
	from := max(0, at-maxQuestion)
	start = from + strings.LastIndexByte(text[from:at], '\n') + 1
	rest := text[start:min(len(text), start+2*maxQuestion)]
	stem, rest, _ := strings.Cut(rest, "\n")
	if !strings.Contains(stem, "of the following") && !strings.HasSuffix(strings.TrimSpace(stem), "?") && !strings.Contains(stem, " most ") {
		return 0, 0
	}
	end = start + len(stem) + 1
	for _, letter := range "ABCD" {
		option := strings.TrimLeft(rest, "\r\n (")
		if len(option) < 3 || rune(option[0]) != letter || option[1] != '.' && option[1] != ')' {
			return 0, 0
		}
		_, after, _ := strings.Cut(option, "\n")
		end, rest = end+len(rest)-len(after), after
	}
	return start, end
}
