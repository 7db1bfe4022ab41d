// Package tagger finds the names of private people and street addresses. A cheap gate picks candidate tokens, a small
// network scores each in its context, and a likely one grows into a span over its neighbours.
package tagger

import (
	_ "embed"
	"slices"

	"github.com/sluice-proxy/sluice/detect/internal/hashnet"
	"github.com/sluice-proxy/sluice/detect/internal/words"
)

// The classes of a span.
const (
	Person = 1 + iota
	Address
)

const (
	// The probabilities that make a finding by themselves. A usual given name is seldom anything else; an address
	// has many tokens, and a real one has some that leave no doubt.
	surePerson  = 0.92
	sureGiven   = 0.75
	sureAddress = 0.98
	// sureAmongFamous holds instead within famousReach tokens of a public figure.
	sureAmongFamous = 0.99
	famousReach     = 60
	// Personal details come together, so within company bytes of a sure finding, likely is enough.
	likely  = 0.25
	company = 400
	// A span grows over neighbours down to this probability: half a name or address is a leak.
	growPerson  = 0.1
	growAddress = 0.06
)

// Embedded is the trained model.
//
//go:embed model.bin
var Embedded string

type span struct {
	words.Span
	sure bool
}

type search struct {
	net    hashnet.Net
	w      *words.Window
	buffer [maxFeatures]hashnet.Feature
}

// Find appends the names and addresses that include one of the window's own tokens, in order.
func Find(found []words.Span, net hashnet.Net, w *words.Window) []words.Span {
	s := search{net: net, w: w}
	spans := make([]span, 0, 32)
	floor := words.Reach // the first token that no span has taken
	for i := w.From; i < w.To; i++ {
		if !candidate(w, i) {
			continue
		}
		if last := authorEnd(w, i); last > i {
			first, _ := s.grow(i, floor-1, Person)
			spans = append(spans, span{words.Span{Class: Person, Start: w.Tokens[first].Start, End: w.Tokens[last].End}, true})
			i, floor = last, last+1
			continue
		}
		p := s.predict(i)
		class, score := Person, p[Person]+p[Address]
		if p[Address] > p[Person] {
			class = Address
		}
		if score < likely || class == Person && s.namedFamous(i) {
			continue
		}
		first, scoreBefore := s.grow(i, floor-1, class)
		last, scoreAfter := s.grow(i, len(w.Tokens)-words.Reach, class)
		score = max(score, scoreBefore, scoreAfter)
		sure := score >= s.threshold(class, first, last)
		end, ok := last, false
		if class == Person {
			first, last = wholeName(w, first, last, floor)
			end, ok = nameEnd(w, first, last)
			ok = ok && (sure || !w.Tokens[i].Is(words.Famous)) && (first < last || !namesCode(w, first))
		} else {
			ok = mayBeAddress(w, first, last) || continuesAddress(spans, &w.Tokens[first])
		}
		if ok {
			spans = append(spans, span{words.Span{Class: class, Start: w.Tokens[first].Start, End: w.Tokens[end].End}, sure})
		}
		i, floor = last, last+1
	}
	return appendSupported(found, spans)
}

func (s *search) predict(i int) [hashnet.Classes]float32 {
	return s.net.Predict(features(&s.buffer, s.w, i))
}

// threshold returns the probability at which Tokens[first:last+1] are surely of the class.
func (s *search) threshold(class, first, last int) float32 {
	switch t := &s.w.Tokens[first]; {
	case class == Address:
		return sureAddress
	case s.amongFamous(first, last):
		return sureAmongFamous
	case t.Is(words.TopGiven) && !t.Is(words.Frequent|words.Famous|words.Thing|words.Code):
		return sureGiven
	}
	return surePerson
}

// grow extends a span from token i towards limit, which it does not reach. It returns the last token that it took
// and the best probability among them.
func (s *search) grow(i, limit, class int) (edge int, best float32) {
	step, threshold, leap := 1, float32(growPerson), 1
	if limit < i {
		step = -1
	}
	if class == Address {
		threshold, leap = growAddress, 3
	}
	edge = i
	for j := i + step; j != limit && (j-edge)*step <= leap && !inCode(s.w, j); j += step {
		gap := s.w.Tokens[max(j, j-step)].Gap
		if class == Person && !joinsName(gap, &s.w.Tokens[min(j, j-step)]) || gap&(words.Quote|words.Colon) != 0 {
			break
		}
		p := s.predict(j)
		if p[Person+Address-class] > max(p[class], 0.5) {
			break
		}
		// Leaping over tokens that look like no part of an address takes more evidence.
		if p[class] >= threshold && (j == edge+step || p[class] >= likely) {
			edge, best = j, max(best, p[class])
		}
	}
	return edge, best
}

// joinsName reports whether a gap after the token before can lie inside one name.
func joinsName(gap words.Gap, before *words.Token) bool {
	if before.End-before.Start <= 2 {
		gap &^= words.Period
	}
	return gap&^(words.Space|words.Hyphen|words.Apostrophe|words.Decoration) == 0
}

// namedFamous reports whether token i stands alone and repeats part of a famous name from shortly before,
// as "Swift" does after "Taylor Swift".
func (s *search) namedFamous(i int) bool {
	t, after := &s.w.Tokens[i], &s.w.Tokens[i+1]
	if t.Phrase != 0 || t.Shape == words.Han || after.Gap == words.Space && after.Shape == words.Capital || announced(s.w, i) {
		return false
	}
	for j := max(i-words.Margin, 0); j < i; j++ {
		if u := &s.w.Tokens[j]; u.Key == t.Key && u.Phrase != 0 && u.Is(words.Famous) {
			return s.predict(j)[Person] < likely
		}
	}
	return false
}

// amongFamous reports whether a public figure is named near Tokens[first:last+1], which nothing announces as a name.
// A text about one painter tends to name others, whom no list holds.
func (s *search) amongFamous(first, last int) bool {
	if announced(s.w, first) {
		return false
	}
	for j := max(first-famousReach, 0); j < min(last+famousReach, len(s.w.Tokens)); j++ {
		if u := &s.w.Tokens[j]; u.Is(words.Famous) && u.Shape == words.Capital && (j < first || j > last) && (u.Phrase != 0 || !u.Is(anyName)) {
			return true
		}
	}
	return false
}

// appendSupported appends the spans that are sure or lie near one that is.
func appendSupported(found []words.Span, spans []span) []words.Span {
	lastEnd, next := -company-1, 0
	for i, s := range spans {
		if s.sure {
			lastEnd = s.End
		}
		for next < len(spans) && (next < i || !spans[next].sure) {
			next++
		}
		if s.Start-lastEnd <= company || next < len(spans) && spans[next].Start-s.End <= company {
			found = append(found, s.Span)
		}
	}
	return found
}

// Examples turns a window with its labelled spans into training examples: one for each token that Find could ask
// about. Tokens in a span of class words.Unsure give none.
func Examples(w *words.Window, labels []words.Span) []hashnet.Example {
	classes := make([]int, len(w.Tokens))
	for i := w.From; i < w.To; i++ {
		for _, l := range labels {
			if l.Start < w.Tokens[i].End && w.Tokens[i].Start < l.End {
				classes[i] = l.Class
			}
		}
	}
	var examples []hashnet.Example
	var buffer [maxFeatures]hashnet.Feature
	for i := w.From; i < w.To; i++ {
		reached := slices.Contains(classes[i-1:i+2], Person) || slices.Contains(classes[i-3:i+4], Address)
		if classes[i] != words.Unsure && (reached || candidate(w, i)) {
			examples = append(examples, hashnet.Example{Features: slices.Clone(features(&buffer, w, i)), Class: classes[i]})
		}
	}
	return examples
}
