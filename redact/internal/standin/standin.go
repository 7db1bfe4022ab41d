// Package standin makes realistic stand-ins for personal values, and finds both again in other text.
//
// A value is swapped piece by piece: each word of a name, an email or an address, the digits of a phone number, the day
// of a date. Each piece can therefore be restored alone, however the model rearranges the value. A keyed hash of the
// piece picks its stand-in, so tables with the same key agree without sharing state.
//
// The words are made up, not drawn from real names. A real Elizabeth in an answer could not be told from a stand-in.
//
// Which stand-in a value gets stays the same in every release.
package standin

import (
	"cmp"
	"encoding/binary"
	"math/rand/v2"
	"strings"

	"github.com/sluice-proxy/sluice/detect"
)

// maxSwaps bounds a table's memory. Past it, stand-ins would begin to collide anyway.
const maxSwaps = 20_000

// maxValue is longer than any real name, email or address.
const maxValue = 256

// A Table holds one request's stand-ins. It is not safe for concurrent use.
type Table struct {
	// Order is the place in the conversation of the text that is being worked on. See [Table.Avoid].
	Order int
	// OneWay says that no answer will be restored, so that none can be changed by mistake.
	OneWay bool

	hash     func(input string) []byte
	swaps    []*swap
	byKey    map[string]*swap
	standIns index // finds what the cloud knows
	reals    index // finds what it must not
	dates    int   // how many swaps are birth dates
	logins   int   // how many of the reals are made of a name's words
	hiding   value // what Hide is working on
}

type value struct {
	kind detect.Kind
	text string
}

// A swap is one piece of a value, and its stand-in.
type swap struct {
	form            form
	actual, standIn string
	// spelled holds a word's real spelling for each letter case in which its stand-in went out.
	spelled [letterCases]string
	// respelled holds the further ones.
	respelled []spelling
	// endings may follow the word. They pass through unchanged, unless dropsEndings.
	endings      []string
	dropsEndings bool
	// needsEnding is for a stand-in that is too short to be known without its ending.
	needsEnding bool
	// vague says that the real word, in a user's text, is likely to mean something else: the town in an address.
	vague bool
	// whole says that it is made of other swaps.
	whole bool
	// login says that it is only looked for. See [Table.watchLogins].
	login bool

	from  value // the first value that it was part of
	order int
	// withdrawn says that there is no stand-in, or that it also means something else. It is then neither used nor restored.
	withdrawn bool
}

// A form says how a swap is recognised in a text.
type form int

const (
	word   form = iota // letter for letter, in any letter case
	digits             // with any separators between them
	day                // a whole date in any format; actual and standIn are as in ISO 8601
)

// New returns an empty table. hash must be keyed, and return at least 16 bytes.
func New(hash func(input string) []byte) *Table {
	return &Table{hash: hash, byKey: map[string]*swap{}}
}

// Empty reports whether the table, which may be nil, has nothing to restore.
func (t *Table) Empty() bool { return t == nil || len(t.swaps) == 0 }

// Hide returns the stand-in for a value. It has none for some kinds, scripts and spellings, and where two would collide.
func (t *Table) Hide(kind detect.Kind, text string) (standIn string, ok bool) {
	// An escape would hide where the words begin and end.
	if len(text) > maxValue || strings.ContainsAny(text, `\%&`) {
		return "", false
	}
	t.hiding = value{kind, strings.Clone(text)}
	switch text := t.hiding.text; kind {
	case detect.Person:
		standIn, ok = t.person(text)
	case detect.Email:
		standIn, ok = t.email(text)
	case detect.Address:
		standIn, ok = t.address(text)
	case detect.Phone:
		standIn, ok = t.phone(text)
	case detect.DOB:
		standIn, ok = t.birthDate(text)
	}
	return standIn, ok && standIn != text
}

// dice returns random numbers that depend on the key, the topic and the real piece alone.
func (t *Table) dice(topic, actual string) *rand.PCG {
	sum := t.hash("stand-in\x00" + topic + "\x00" + actual)
	return rand.NewPCG(binary.BigEndian.Uint64(sum), binary.BigEndian.Uint64(sum[8:]))
}

// roll returns a number below n. It leaves out rand's own methods, whose results a later Go may change.
func roll(dice *rand.PCG, n int) int { return int(dice.Uint64() % uint64(n)) }

// swapFor returns the swap of a real piece, and has invent make it if it is new. It is nil if the piece cannot have one.
func (t *Table) swapFor(actual string, invent func() swap) *swap {
	key := keyOf(actual)
	s := t.byKey[key]
	if s == nil {
		if len(t.swaps) >= maxSwaps {
			return nil
		}
		s = new(invent())
		s.actual, s.from, s.order = cmp.Or(s.actual, actual), t.hiding, t.Order
		// The first to have a stand-in keeps it, so that earlier turns go out as they did before.
		s.withdrawn = s.withdrawn || s.standIn == "" || fold(s.standIn) == fold(s.actual) || t.standIns.add(s.standIn, s) != nil
		t.reals.add(s.actual, s)
		t.swaps, t.byKey[key] = append(t.swaps, s), s
	}
	if s.form == word && (actual != s.actual || key != strings.ToLower(actual)) {
		for _, spelled := range [...]string{actual, key, withoutUmlauts.Replace(strings.ToLower(actual))} {
			t.reals.add(spelled, s)
		}
	}
	if s.withdrawn {
		return nil
	}
	return s
}

// Avoid withdraws the stand-ins that text, which stands at t.Order, already holds with another meaning.
// One that went out earlier in the conversation stays, so the caller must hide that text instead.
func (t *Table) Avoid(text string) {
	for m := range t.standIns.all(text, false) {
		if t.Order <= m.swap.order {
			m.swap.withdrawn = true
		}
	}
}

// Spelled returns the places where text holds one of the stand-ins.
func (t *Table) Spelled(text string) (found []detect.Finding) {
	for m := range t.standIns.all(text, false) {
		if !m.swap.withdrawn {
			found = append(found, detect.Finding{Start: m.start, End: m.after})
		}
	}
	return found
}
