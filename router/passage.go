package router

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/sluice-proxy/sluice/detect"
)

// This file says how much of a text is private, given what was found in it. Where it is in doubt, it takes more.

// A span is text[start:end].
type span struct{ start, end int }

func (s span) touches(f detect.Finding) bool { return f.Start < s.end && f.End > s.start }

var (
	paragraphEnd = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\n[ \t\r]*\n`) })
	// A line's end ends no sentence, since text is often wrapped and a login takes several lines.
	sentenceEnd = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\n[ \t\r]*\n|[.!?؟]\s|[。！？।]`) })
	// ownLine matches the lines that are no part of the sentence before them: a code fence, and a question.
	ownLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?m)^(?:```\\w*|[\\p{Lu}\\p{Lo}¿].*[?？؟])[ \\t\\r]*$")
	})
)

func cutParagraphs(text string) []span { return cut(text, endsOf(text, paragraphEnd())) }

func cutSentences(text string) []span {
	ends := slices.Concat(endsOf(text, sentenceEnd()), slices.Concat(ownLine().FindAllStringIndex(text, -1)...))
	slices.Sort(ends)
	return cut(text, ends)
}

func endsOf(text string, pattern *regexp.Regexp) (ends []int) {
	for _, match := range pattern.FindAllStringIndex(text, -1) {
		ends = append(ends, match[1])
	}
	return ends
}

// cut returns the pieces of text between the ordered ends, without the white space around them.
func cut(text string, ends []int) (pieces []span) {
	start := 0
	for _, end := range append(ends, len(text)) {
		piece := text[start:end]
		if content := strings.TrimSpace(piece); content != "" {
			first := start + strings.Index(piece, content)
			pieces = append(pieces, span{first, first + len(content)})
		}
		start = end
	}
	return pieces
}

// touched returns the range of the pieces that f lies in.
func touched(pieces []span, f detect.Finding) (from, to int) {
	from, _ = slices.BinarySearchFunc(pieces, f.Start, func(s span, start int) int { return s.end - 1 - start })
	to, _ = slices.BinarySearchFunc(pieces, f.End, func(s span, end int) int { return s.start - end })
	return from, to
}

func isDocument(f detect.Finding) bool {
	return f.Kind == detect.Payroll || f.Kind == detect.Medical || f.Kind == detect.Financial
}

// passages widens each private finding to its passage: a value to its sentence, a keyword or pattern to
// its paragraph, and a document to its end. all holds every finding in the text. The result is merged.
func passages(text string, private, all []detect.Finding) []detect.Finding {
	paragraphs, sentences := cutParagraphs(text), cutSentences(text)
	var apart []bool
	var document span // the latest; a long one is found many times
	widened := make([]detect.Finding, 0, len(private))
	for _, f := range private {
		if document.start <= f.Start && f.End <= document.end && isDocument(f) {
			continue
		}
		pieces := paragraphs
		if slices.Contains(valueKinds, f.Kind) {
			pieces = sentences
		}
		switch from, to := touched(pieces, f); {
		case from >= to: // it is white space
		case isDocument(f):
			if apart == nil {
				apart = standApart(text, paragraphs, all)
			}
			from, to = documentAround(text, paragraphs, apart, from, to, all)
			f.Start, f.End = paragraphs[from].start, paragraphs[to-1].end
			document = span{f.Start, f.End}
		case !slices.Contains(valueKinds, f.Kind) && isHeading(text, f):
			f.Start, f.End = 0, len(text)
		default:
			for to < len(pieces) && endsIn(text[pieces[to-1].start:pieces[to-1].end], ":：") { // it introduces the next one
				to++
			}
			f.Start, f.End = min(f.Start, pieces[from].start), max(f.End, pieces[to-1].end)
		}
		widened = append(widened, f)
	}
	return detect.Merge(widened)
}

// isHeading reports whether f stands in a short line that is no sentence, such as "CONFIDENTIAL" or
// "Subject: the merger". Such a line speaks for the whole text.
func isHeading(text string, f detect.Finding) bool {
	const longest = 100
	before, after := text[max(f.Start-longest, 0):f.Start], text[f.End:min(f.End+longest, len(text))]
	after, _, _ = strings.Cut(after, "\n")
	line := before[strings.LastIndexByte(before, '\n')+1:] + text[f.Start:f.End] + after
	return len(line) < longest && (!endsIn(line, sentenceMarks) || len(strings.Fields(line)) < 4 && line == strings.ToUpper(line) && line != strings.ToLower(line))
}

const sentenceMarks, requestMarks = ".!?。！？؟।", "?:？：؟"

func endsIn(text, marks string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimSpace(text))
	return strings.ContainsRune(marks, last)
}

func countDigits(text string) (n int) {
	for _, r := range text {
		if unicode.IsDigit(r) {
			n++
		}
	}
	return n
}

// standApart marks the paragraphs that end a document: full paragraphs of prose, without figures, in which nothing was found.
func standApart(text string, paragraphs []span, all []detect.Finding) []bool {
	const shortest, bytesPerDigit = 160, 50
	apart := make([]bool, len(paragraphs))
	for i, p := range paragraphs {
		words := text[p.start:p.end]
		apart[i] = len(words) >= shortest && countDigits(words)*bytesPerDigit < len(words) && endsIn(words, sentenceMarks)
	}
	for _, f := range all {
		if from, to := touched(paragraphs, f); from < to {
			clear(apart[from:to])
		}
	}
	return apart
}

// documentAround returns the paragraphs of the document that was found in paragraphs[from:to]. A detector knows
// only roughly where a document lies, so it reaches to the next paragraph that stands apart, or to the text's end.
// Only a request that opens or closes the text is spared.
func documentAround(text string, paragraphs []span, apart []bool, from, to int, all []detect.Finding) (first, end int) {
	found := span{from, to} // in paragraphs. A request in which alone the document was found is that document
	for from > 0 && !apart[from-1] {
		from--
	}
	for to < len(paragraphs) && !apart[to] {
		to++
	}
	isRequest := func(p span) bool {
		const longest, mostDigits = 300, 2
		words := text[p.start:p.end]
		return len(words) <= longest && endsIn(words, requestMarks) && !strings.Contains(words, "\n") && countDigits(words) <= mostDigits &&
			!slices.ContainsFunc(all, func(f detect.Finding) bool { return !isDocument(f) && p.touches(f) })
	}
	if to == len(paragraphs) && to-from > 1 && found.start < to-1 && isRequest(paragraphs[to-1]) {
		to--
	}
	if from == 0 && to-from > 1 && found.end > 1 && isRequest(paragraphs[0]) {
		from++
	}
	return from, to
}

// remainder returns text without the passages, which are in order.
func remainder(text string, passages []detect.Finding) string {
	var rest strings.Builder
	at := 0
	for _, p := range passages {
		rest.WriteString(text[at:p.Start])
		at = p.End
	}
	return rest.String() + text[at:]
}

// withinPassages returns the findings, with each document that reaches past its passage cut back to it.
func withinPassages(findings, passages []detect.Finding) []detect.Finding {
	findings = slices.Clone(findings) // they may be cached
	for i, f := range findings {
		at, _ := slices.BinarySearchFunc(passages, f.Start, func(p detect.Finding, start int) int { return p.End - 1 - start })
		if isDocument(f) && at < len(passages) && passages[at].Start < f.End {
			findings[i].Start, findings[i].End = max(f.Start, passages[at].Start), min(f.End, passages[at].End)
		}
	}
	return findings
}
