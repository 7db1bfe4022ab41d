package document

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/detect/internal/words"
)

// isNobodysRecord reports whether a passage that reads like a medical record is plainly something else.
// The network sees kinds of term and no spellings or layout, so it cannot tell.
func isNobodysRecord(text string, tokens []words.Token) bool {
	return onlyCodes(tokens) || isProgram(text, tokens) || inExamQuestion(text, tokens)
}

func isMedical(t words.Token) bool {
	return t.Concept >= words.FirstMedical && t.Concept < words.FirstMoney
}

// onlyCodes reports whether the telling terms are one or two words in capitals, with no reading and nobody
// they could be about. BP and DX are also registers, CHF and INR currencies, and AST is a syntax tree.
func onlyCodes(tokens []words.Token) bool {
	var terms termSet
	telling, weak := 0, 0
	for i := range tokens {
		switch t := &tokens[i]; {
		case t.Concept == words.Me, t.Concept == words.Third, symbol(tokens, i) == name:
			return false
		case !isMedical(*t):
		case t.Concept < words.WeakMedical && (t.Shape != words.Upper || t.Phrase != 0 || hasReading(tokens[i:])):
			return false
		case !terms.add(t):
		case t.Concept < words.WeakMedical:
			telling++
		default:
			weak++
		}
	}
	return telling > 0 && telling+weak <= 2
}

// hasReading reports whether the first token is a label with its value: "BP 140/90", "DX: HIV".
func hasReading(tokens []words.Token) bool {
	if len(tokens) < 2 {
		return false
	}
	next := &tokens[1]
	return next.Gap&^words.Space == words.Colon || next.Shape == words.Number && next.Gap&^(words.Space|words.Column|words.Operator) == 0
}

// Some medical terms are everyday words of programs. They are taken as such only beside syntax that no note has.
var (
	programTerm   = regexp.MustCompile(`^(?:stroke[sd]?|opacity|[dr]x|pts?|ast|alt|posterior)$`)
	programSyntax = regexp.MustCompile(strings.Join([]string{
		`\.stroke\(`, `stroke(?:="|[A-Z])`, `stroke-(?:width|line|dash|\d)`, `stroke: ?(?:#|(?:none|red|black|currentColor);|rgb|var\()`,
		`opacity(?:="|: ?)[\d.]+[;"]`, `\b[dr]x="-?\d+"`, `\bdx :?= \w+ ?[-*]`, `\bpt-\d\b`, `\w\.pt\b`, `\bast\.\w+[.(]`,
	}, "|"))
	// A note may have one of these by chance, but not several.
	anySyntax = regexp.MustCompile(`:=|[!=<>]=\s|\w\.\w+\(|\(\)|\) \{|(?m:^\s*(?:// |\}))`)
)

// isProgram reports whether the passage is SVG, CSS or code, and has no telling term that those lack.
// A turn of phrase such as "consistent with" tells nothing there.
func isProgram(text string, tokens []words.Token) bool {
	for _, t := range tokens {
		if isMedical(t) && t.Concept < words.Clinical && !programTerm.MatchString(text[t.Start:t.End]) {
			return false
		}
	}
	const several = 2
	passage := text[tokens[0].Start:tokens[len(tokens)-1].End]
	return programSyntax.MatchString(passage) || len(anySyntax.FindAllStringIndex(passage, several)) == several
}

// maxQuestion is the most bytes that a question's stem, or its options, may have.
const maxQuestion = 2500

// inExamQuestion reports whether the medical terms all lie in one multiple-choice question about an unnamed patient.
func inExamQuestion(text string, tokens []words.Token) bool {
	first := slices.IndexFunc(tokens, isMedical)
	if first < 0 {
		return false
	}
	start, end := examQuestion(text, tokens[first].Start)
	if start == end {
		return false
	}
	for i, t := range tokens {
		if outside := t.Start < start || t.Start >= end; isMedical(t) && outside || symbol(tokens, i) == identifier {
			return false
		}
	}
	// Someone who asks about their own case in this form still tells of it.
	question := text[start:end]
	return !slices.ContainsFunc([]string{"My ", " my ", "I have", "I was", "I am", "I'm", "DOB", "Name:"}, func(sign string) bool {
		return strings.Contains(question, sign)
	})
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
