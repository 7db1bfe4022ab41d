package standin

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// Many languages change a name's ending with its place in the sentence. sluice swaps the root and leaves the ending,
// and it makes the stand-in's root end like the real one. Whatever ending the model then puts on the stand-in is
// the right one for the real name too: Петров|ым, Велоров|ым.

// A declension is a class of names that take the same endings.
type declension struct {
	// rootEnds are the ways in which a real root of this class ends, and tail is how a made-up one does.
	rootEnds []string
	tail     string
	// endings has "" for a root that is a whole name.
	endings []string
}

// undeclined is for all other names. Its endings are those that languages add to a foreign name: a possessive s,
// the cases of Polish, Czech, Croatian, Finnish and Hungarian, a Turkish plural, and Hindi's and Marathi's postpositions.
var undeclined = declension{endings: list(`- s es a e u em ie owi ovi iem ów owie ami ův ova ová ovou ovej om ovim
	in ille ilta illa iltä illä lle lta lla nak nek nál nél tól től ról ről hoz hez höz val vel né lar ler
	जी ने को से का की के ला चा ची चे ंनी ंना`)}

const hardEndings = "- а у ом ым им е ы и і ой ою ої ій ых ыми ові"

// declensions are tried in order.
var declensions = sync.OnceValue(func() map[script][]declension {
	return map[script][]declension{
		latin: {
			{list("sk ck dzk"), "sk", list("i a iego iej iemu im ą ich ý á ého ému ým é ou")},
			{list("ov"), "ov", list("á é ou")},
		},
		cyrillic: {
			{list("ск цк"), "ск", list("ий ая ого ому им ом ой ую ие их ими")},
			{list("ськ цьк"), "ськ", list("ий а ого ому им ій ої у ою")},
			{list("енк"), "енк", list("о а у ом ові")},
			{list("ич"), "ович", list("- а у ем е і")},
			{list("овн евн івн ївн ичн"), "овн", list("а ы е у ой и і ою")},
			{list("ов ев"), "ов", list(hardEndings)},
			{list("ин ын"), "ин", list(hardEndings)},
			{list("и"), "и", list("я и ю ей й ем е")},
			{list("і"), "і", list("я ї ю єю й єм єві")},
			{list("ь"), "ь", list("я и е ю ей")},
			{list("е"), "е", list("й я ю ем е")},
			{list("г к х"), "ик", list("- а у ом е и ой ою ові")},
			{list("б в д з л м н п р с т ф"), "ан", list(hardEndings)},
		},
	}
})

// irregular names lose a vowel, or are men's names that would read as women's.
var irregular = sync.OnceValue(func() map[string]bool {
	return setOf("павел павл пётр лев льв никит иль фом лук кузьм данил микол")
})

func list(items string) []string {
	all := strings.Fields(items)
	if i := slices.Index(all, "-"); i >= 0 {
		all[i] = ""
	}
	return all
}

// decline splits a word into its root and ending. how is nil if its forms cannot be told.
func (t *Table) decline(name string, script script) (root, ending string, how *declension) {
	if script == "" {
		return "", "", nil
	}
	role := roles()[keyOf(name)]
	if role.isGiven() {
		return name, "", &undeclined
	}
	for i := range declensions()[script] {
		how := &declensions()[script][i]
		if root, ok := how.root(name, how.fits); ok {
			if irregular()[fold(root)] {
				return "", "", nil
			}
			return root, name[len(root):], how
		}
	}
	if script == cyrillic {
		return "", "", nil
	}
	// Okafors and Nowakowi are forms of a name, if the conversation has that name.
	root, ok := undeclined.root(name, func(root string) bool {
		s := t.byKey[keyOf(root)]
		return s != nil && !s.vague && (!s.dropsEndings || !isVowel(firstRune(name[len(root):])))
	})
	if ok && role == unknown && t.byKey[keyOf(name)] == nil {
		return root, name[len(root):], &undeclined
	}
	return name, "", &undeclined
}

// root returns the shortest root that one of the endings leaves, and that accept takes.
func (d *declension) root(name string, accept func(root string) bool) (root string, found bool) {
	for _, ending := range d.endings {
		size := len(name) - len(ending)
		if size > 0 && (!found || size < len(root)) && strings.EqualFold(name[size:], ending) && accept(name[:size]) {
			root, found = name[:size], true
		}
	}
	return root, found
}

func (d *declension) fits(root string) bool {
	const shortest = 3
	root = fold(root)
	return utf8.RuneCountInString(root) >= shortest && slices.ContainsFunc(d.rootEnds, func(end string) bool { return strings.HasSuffix(root, end) })
}
