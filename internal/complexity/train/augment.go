package main

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"unicode"

	"github.com/sluice-proxy/sluice/internal/complexity/model"
)

// A slot in a prompt stands for pasted material: {doc}, {code}, {data} and {log} for one piece,
// {docs} and {files} for several, {quote} for a sentence, often another prompt's.
var slot = regexp.MustCompile(`\s*\{(docs?|code|data|log|files|quote)\}`)

// statement matches a sentence that tells and does not ask.
var statement = regexp.MustCompile(`^(We|Our|The|There|This|A) `)

// An augmenter adds the variation of real traffic to prompts, differently each time.
type augmenter struct {
	*rand.Rand
	corpus
	passages, statements []string
}

func newAugmenter(c corpus, seed uint64) *augmenter {
	a := &augmenter{Rand: rand.New(rand.NewPCG(seed, 1)), corpus: c}
	for _, q := range c.questions {
		if passage, _, _ := strings.Cut(q.Text, "\nA. "); len(passage) > 400 {
			a.passages = append(a.passages, passage[:strings.LastIndex(passage, ". ")+1])
		}
	}
	for _, p := range c.prompts {
		if first, _, more := strings.Cut(p.Text, ". "); more && statement.MatchString(first) && !slot.MatchString(first) {
			a.statements = append(a.statements, first)
		}
	}
	for _, text := range c.material["DOC"] {
		a.statements = append(a.statements, strings.Split(strings.TrimSuffix(text, "."), ". ")...)
	}
	return a
}

func (a *augmenter) pick(from ...string) string { return from[a.IntN(len(from))] }

func (a *augmenter) chance(p float64) bool { return a.Float64() < p }

// dress returns the prompt's text, and the material that it pasted in.
func (a *augmenter) dress(p prompt) (text, material string) {
	text, language := p.Text, ""
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
		language = "-ZH"
	}
	if !slot.MatchString(text) {
		text = a.restyle(text, language)
		if p.class != model.FollowUp && p.class != model.Simple && a.chance(0.06) {
			text += a.pick(" {doc}", " {code}", " {data}", " {docs}")
		}
	}
	if at := slot.FindStringSubmatchIndex(text); at != nil {
		task, rest := text[:at[0]], text[at[1]:]
		material = a.paste(text[at[2]:at[3]], language)
		switch {
		case task == "":
			text = material + "\n\n" + rest
		case rest != "":
			text = task + "\n\n" + material + "\n\n" + rest
		case a.chance(0.25):
			text = material + a.pick("\n\n", "\n\n---\n", "\n") + strings.TrimRight(task, ":：")
		default:
			text = task + a.pick("\n\n", "\n\n", "\n", " ") + material
		}
	}
	if a.chance(0.15) {
		text = a.pick(a.material["BEFORE"+language]...) + a.pick(" ", " ", "\n\n") + text
	}
	if a.chance(0.1) {
		text += a.pick(" ", " ", "\n\n") + a.pick(a.material["AFTER"+language]...)
	}
	if strings.TrimSpace(slot.ReplaceAllString(p.Text, "")) == "" {
		return text, "" // material that comes alone is all there is to go by
	}
	return text, material
}

// restyle varies the punctuation and spelling, which say more about the writer than about the task.
func (a *augmenter) restyle(text, language string) string {
	if bare := strings.TrimRight(text, ".。?？!！"); bare != text && bare != "" && a.chance(0.3) {
		text = bare
	} else if bare == text && a.chance(0.5) {
		text += "."
	}
	if i := a.IntN(len(text)); language == "" && a.chance(0.15) && text[i] >= 'a' && text[i] <= 'z' {
		text = text[:i] + text[i+1:]
	}
	return text
}

func (a *augmenter) paste(kind, language string) string {
	switch kind {
	case "docs", "files":
		var b strings.Builder
		for range 2 + a.IntN(3) {
			if kind == "docs" {
				b.WriteString(a.pick("Document 1:\n", "--- B ---\n", "## Source 2\n", "") + a.prose(language) + "\n\n")
			} else {
				b.WriteString(a.pick("// src/api/users.ts\n", "app/models.py:\n", "File: main.go\n", "") + a.paste("code", language) + "\n\n")
			}
		}
		return b.String()
	case "quote":
		text := slot.ReplaceAllString(a.prompts[a.IntN(len(a.prompts))].Text, "")
		if a.chance(0.6) {
			text, _, _ = strings.Cut(a.prose(language), ". ")
		}
		return `"` + text + `"`
	case "doc":
		text := a.prose(language)
		for more := 0.8 * a.Float64(); a.chance(more + 0.15); {
			text += "\n\n" + a.prose(language)
		}
		return text
	}
	text := a.pick(a.material[strings.ToUpper(kind)]...)
	for kind == "code" && a.chance(0.35) {
		text += "\n\n" + a.pick(a.material["CODE"]...)
	}
	if a.chance(0.5) {
		return "```\n" + text + "\n```"
	}
	return text
}

func (a *augmenter) prose(language string) string {
	switch {
	case language != "" && a.chance(0.7) || a.chance(0.03):
		return a.pick(a.material["DOC-ZH"]...)
	case a.chance(0.25): // sentences on any subject, those of the hard tiers too
		var sentences []string
		for range 2 + a.IntN(5) {
			sentences = append(sentences, a.pick(a.statements...))
		}
		return strings.Join(sentences, ". ") + "."
	case a.chance(0.35):
		return a.pick(a.passages...)
	}
	return a.pick(a.material["DOC"]...)
}
