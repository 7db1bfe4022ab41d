package tagger

import "github.com/sluice-proxy/sluice/detect/internal/words"

const (
	anyName  = words.Given | words.Surname
	everyday = words.Common | words.Foreign | words.Code
	// sameLine are the gaps that may lie between the parts of one name or one line of an address.
	sameLine = words.Space | words.Comma | words.Period | words.Hyphen | words.Hash | words.Slash
)

// candidate reports whether a name or an address could include token i. The model is asked only about candidates
// and about the neighbours of what it finds, which is what makes the tagger fast.
func candidate(w *words.Window, i int) bool {
	t, before, after := &w.Tokens[i], &w.Tokens[i-1], &w.Tokens[i+1]
	var likely bool
	switch t.Shape {
	case words.Lower:
		if t.Is(everyday) && !t.Is(words.Given) && t.Role == 0 {
			return false
		}
		likely = t.Is(words.Given) && !t.Is(words.Frequent|words.Code) && t.End-t.Start > 2 ||
			t.Is(words.TopSurname) && !t.Is(everyday) ||
			t.Is(words.TopGiven) && after.Gap == words.Space && after.Is(words.Surname) && !after.Is(everyday) ||
			(!t.Is(everyday) || t.Is(words.TopGiven)) && announced(w, i) ||
			numberedStreet(w, i)
	case words.Uncased: // without capitals, an unknown word is no sign of a name
		likely = t.Is(anyName) && !t.Is(everyday) || announced(w, i) || numberedStreet(w, i) ||
			after.Shape == words.Number && after.Gap == words.Space
	case words.Capital:
		likely = !t.Is(everyday) || t.Is(words.TopGiven) || isStreet(t) || announced(w, i) ||
			t.Is(anyName) && (!t.Is(words.Frequent) || after.Shape == t.Shape && after.Gap == words.Space ||
				t.Is(words.TopSurname))
	case words.Upper:
		likely = t.Is(anyName) && !t.Is(words.Frequent|words.Code) || t.Is(words.TopGiven) ||
			(!t.Is(everyday) || t.Is(anyName)) && announced(w, i) || numberedStreet(w, i)
	case words.Camel:
		likely = !t.Is(everyday) && (t.Is(anyName) || t.Gap == words.Space && announced(w, i))
	case words.Han:
		likely = t.Is(words.Surname) && (!t.Is(words.Frequent) || t.Phrase == 0 && t.Is(words.TopSurname)) ||
			t.Phrase < 2 && t.Is(words.Surname) && announced(w, i) || numberedStreet(w, i)
	case words.Number, words.Mixed:
		likely = t.End-t.Start <= 8 && (after.Gap&^(words.Space|words.Comma) == 0 && after.Shape == words.Capital ||
			t.Gap == words.Space && before.Shape == words.Capital && !before.Is(words.Frequent) ||
			before.Role >= words.Street && before.Role <= words.Region ||
			w.Tokens[i-2].Role == words.AddressField)
	}
	return likely && !inCode(w, i)
}

func isStreet(t *words.Token) bool {
	return t.Role == words.Street || t.Role == words.TitleOrStreet || t.Role == words.Unit
}

// numberedStreet reports whether token i is a word such as "road" with a number near it.
func numberedStreet(w *words.Window, i int) bool {
	if !isStreet(&w.Tokens[i]) {
		return false
	}
	for _, step := range [...]int{-1, 1} {
		for j := i + step; j >= i-4 && j <= i+4 && w.Tokens[max(j, j-step)].Gap&^sameLine == 0; j += step {
			if w.Tokens[j].Shape >= words.Number {
				return true
			}
		}
	}
	return false
}

// announced reports whether one of the two tokens before token i leads one to expect a name.
func announced(w *words.Window, i int) bool {
	near, far := w.Tokens[i-1].Role, w.Tokens[i-2].Role
	if near == words.Title && w.Tokens[i-1].Shape == words.Lower && w.Tokens[i-2].Shape == words.Number {
		return false // a unit, as in "500 ms, max 900"
	}
	return near != 0 && near <= words.Relation || far == words.NameField || far == words.Relation
}

// inCode reports whether token i is part of an identifier, a path, an email address or a marker.
func inCode(w *words.Window, i int) bool {
	t, after := &w.Tokens[i], &w.Tokens[i+1]
	if t.Shape == words.Han {
		return false
	}
	if t.Gap == words.Underscore || after.Gap == words.Underscore || t.Gap == words.At || after.Gap == words.At {
		return true
	}
	if t.Shape == words.Lower && (t.Gap == words.Period || after.Gap == words.Period && after.Shape == words.Lower) {
		return true
	}
	if t.Shape < words.Uncased && t.End < len(w.Text) && w.Text[t.End] == '(' && (t.Shape != words.Capital || !t.Is(anyName) || after.Shape == words.Lower) {
		return true
	}
	return inMarker(w, i) || inHexID(w, i)
}

// inHexID reports whether token i is a group of a UUID or the like, which by chance may hold no digit.
func inHexID(w *words.Window, i int) bool {
	t, after := &w.Tokens[i], &w.Tokens[i+1]
	joined := t.Gap == words.Hyphen && w.Tokens[i-1].Shape >= words.Number || after.Gap == words.Hyphen && after.Shape >= words.Number
	return joined && (t.Shape == words.Lower || t.Shape == words.Upper) && t.End-t.Start >= 4 && isHex(w, t)
}

// inMarker reports whether token i is one of the three of [REDACTED:KIND:suffix].
func inMarker(w *words.Window, i int) bool {
	for j := i; j > i-3; j-- {
		t := &w.Tokens[j]
		if w.Text[t.Start:t.End] == "REDACTED" {
			return true
		}
		if t.Gap != words.Colon {
			break
		}
	}
	return false
}
