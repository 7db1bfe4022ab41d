package router

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/wildcard"
)

// Allows reports whether a finding in text lies within one of the allowed values.
func (p *Privacy) Allows(text string, f detect.Finding) bool { return len(p.unallowed(text, f)) == 0 }

// wanted drops the kinds that are off, allowed values, and findings that lie inside one, such as a name within an
// allowed address. found may be cached, so it is not changed.
func (p *Privacy) wanted(t *Text, found []detect.Finding) []detect.Finding {
	isOff := func(f detect.Finding) bool { return p.level(f, t) <= S1 }
	if len(p.Allow) == 0 && !slices.ContainsFunc(found, isOff) {
		return found
	}
	var kept []detect.Finding
	for _, f := range found {
		if !isOff(f) && !p.fitsPattern(t.Value, f) {
			kept = append(kept, p.unallowed(t.Value, f)...)
		}
	}
	return kept
}

// fitsPattern reports whether the whole of a finding fits an entry of Allow that has a *. A pattern
// without a letter or a digit would allow nearly everything, so it counts for nothing. A pattern for
// secrets must say how they start, as sk-test-* does: *@acme.example is not meant for a password that ends so.
func (p *Privacy) fitsPattern(text string, f detect.Finding) bool {
	isSecret := f.Kind == detect.Secret || f.Kind == detect.Password || f.Kind == detect.PrivateKey
	return !isDocument(f) && f.Rule != PrivateByModel && slices.ContainsFunc(p.Allow, func(pattern string) bool {
		if isSecret && strings.HasPrefix(strings.TrimSpace(pattern), "*") {
			return false
		}
		return strings.Contains(pattern, "*") && strings.ContainsFunc(pattern, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) &&
			slices.EqualFunc(strings.Fields(pattern), strings.Fields(text[f.Start:f.End]), wildcard.Match)
	})
}

// unallowed returns what is left to hide of a finding. Where a name or an address ends is a model's guess, and an
// allowed value stays allowed whatever the model took along. Any other kind is allowed whole or not at all, since
// an allowed word inside a password is still part of the password.
func (p *Privacy) unallowed(text string, f detect.Finding) []detect.Finding {
	// The name in an allowed mailbox is allowed with it. A password is not, as in user:password@acme.example.
	if f.Kind == detect.Person && len(p.Allow) > 0 {
		if mailbox, ok := mailboxAround(text, f); ok && p.fitsPattern(text, mailbox) {
			return nil
		}
	}
	var holes []detect.Finding
	for _, value := range p.Allow {
		first, last := f.End-len(value), f.Start // the starts from which value covers f
		if f.Kind == detect.Person || f.Kind == detect.Address {
			first, last = f.Start-len(value)+1, f.End-1
		}
		for start := max(first, 0); start <= min(last, len(text)-len(value)) && value != ""; start++ {
			switch end := start + len(value); {
			case !strings.EqualFold(text[start:end], value):
			case start <= f.Start && f.End <= end:
				return nil
			case !splitsWord(text, start) && !splitsWord(text, end):
				holes = append(holes, detect.Finding{Start: start, End: end})
			}
		}
	}
	return detect.Without(text, []detect.Finding{f}, holes)
}

// mailboxAround returns the email address that f is a part of.
func mailboxAround(text string, f detect.Finding) (mailbox detect.Finding, ok bool) {
	const reach = 128
	belongs := func(r rune) bool { return inSpacedWord(r) || strings.ContainsRune("@.+-_", r) }
	before, after := text[max(0, f.Start-reach):f.Start], text[f.End:min(len(text), f.End+reach)]
	before = before[len(strings.TrimRightFunc(before, belongs)):]
	after = strings.TrimRight(after[:len(after)-len(strings.TrimLeftFunc(after, belongs))], ".-_")
	return detect.Finding{Kind: detect.Email, Start: f.Start - len(before), End: f.End + len(after)}, strings.Contains(before+after, "@")
}

// splitsWord reports whether a place in text lies inside a word: an allowed Ann frees no part of Anna.
// Chinese, Japanese and Korean mark no word's end, so there any place may be one.
func splitsWord(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	return inSpacedWord(before) && inSpacedWord(after)
}

func inSpacedWord(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number) &&
		!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}
