package tagger

import (
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/detect/internal/words"
)

// The network has seen few hex dumps, listings and sums, and takes their mix of numbers and unknown
// words for an address. So a span must also have what every address has.

// mayBeAddress reports whether Tokens[first:last+1] hold a street, or a number and the name of a place.
func mayBeAddress(w *words.Window, first, last int) bool {
	tokens := w.Tokens[first : last+1]
	var figures, names, streets int
	for i := range tokens {
		switch t := &tokens[i]; {
		case t.Shape >= words.Number:
			figures++
		case isArea(w, first+i):
		case t.End-t.Start < 3 && (len(tokens) > 12 || !isStreet(t)) || isHex(w, t): // a hex dump spells every short word
		case isStreet(t):
			streets++
		case mayNamePlace(t):
			names++
		}
	}
	text := w.Text[tokens[0].Start:tokens[len(tokens)-1].End]
	labelled := slices.ContainsFunc(w.Tokens[first-3:last+1], isAddressLabel)
	code := strings.ContainsAny(text, "={}") && !labelled
	switch {
	case isMachineMade(w, tokens):
		return false
	case streets > 0:
		return (figures > 0 || len(tokens) > 1) && (!code || names > 0)
	case figures == 0: // a town alone is no address
		return false
	}
	return labelled || names > 0 && figures <= 2*names+3 && !code || isHouseNumber(w, first, last)
}

func isAddressLabel(t words.Token) bool {
	return t.Role == words.AddressField || t.Role == words.Region
}

// mayNamePlace reports whether t is anything but an everyday word or a part of code.
func mayNamePlace(t *words.Token) bool {
	if t.Shape == words.Lower {
		return !t.Is(words.Frequent|words.Code) || t.Is(words.Place)
	}
	return !t.Is(words.Frequent|words.Code) || t.Is(words.Place|words.Proper|words.Surname)
}

// isMachineMade reports whether tokens are groups of a UUID, or mostly figures too long for a house number or a postcode.
func isMachineMade(w *words.Window, tokens []words.Token) bool {
	long, all, groups := 0, 0, 0
	for i := range tokens {
		t := &tokens[i]
		size := t.End - t.Start
		if all += size; t.Shape < words.Number || !isHex(w, t) {
			continue
		}
		if size > 6 {
			long += size
		}
		if t.Gap == words.Hyphen && t.Shape == words.Mixed && size >= 4 {
			groups++
		}
	}
	return long >= 14 && 2*long > all || groups >= 2 && groups >= len(tokens)-2
}

// isArea reports whether token i is a part of "sq ft", and so no square and no fort.
func isArea(w *words.Window, i int) bool {
	return strings.HasPrefix(w.Text[w.Tokens[i].Start:], "sq ft") || strings.HasSuffix(w.Text[:w.Tokens[i].End], "sq ft")
}

// isHouseNumber reports whether Tokens[first:last+1] are a short number beside a name. The network
// takes a street that is called after someone for a person, and only its number for an address.
func isHouseNumber(w *words.Window, first, last int) bool {
	isName := func(t *words.Token) bool {
		return (t.Shape == words.Capital || t.Shape == words.Uncased) && (!t.Is(words.Common) || t.Is(words.Place))
	}
	t, after := &w.Tokens[first], &w.Tokens[last+1]
	return last-first < 2 && t.Shape >= words.Number && t.End-t.Start <= 3 &&
		(t.Gap == words.Space && isName(&w.Tokens[first-1]) || after.Gap == words.Space && isName(after))
}

// continuesAddress reports whether t comes right after an address, as a postcode that was judged on its own does.
func continuesAddress(spans []span, t *words.Token) bool {
	const near = 40 // bytes
	n := len(spans) - 1
	return n >= 0 && spans[n].Class == Address && t.Start-spans[n].End <= near && t.Shape >= words.Number
}

func isHex(w *words.Window, t *words.Token) bool {
	return t.Shape != words.Capital && strings.Trim(w.Text[t.Start:t.End], "0123456789abcdefABCDEF") == ""
}
