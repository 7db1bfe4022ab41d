package standin

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/sluice-proxy/sluice/detect"
)

// titles and particles are no part of who somebody is, so they stay. A particle may be a name when it has a capital.
var (
	titles = sync.OnceValue(func() map[string]bool {
		return wordSet(`mr mrs ms miss mx dr prof professor doctor sir dame jr sr ii iii iv phd md herr herrn frau mme mlle madame monsieur
			señor senor señora senora sra srta senhor senhora dra signor signora dott dhr mevr pani
			hanım hanim bey chị ông господин госпожа пан пані श्री श्रीमती जी السيد السيدة بن بنت`)
	})
	particles = sync.OnceValue(func() map[string]bool {
		return wordSet("van von der den de del della di da das do dos du la le ten ter zu af al el bin binti ibn y e anh em bà cô")
	})
)

// nameWord matches initials such as "J.R.", or a word with its apostrophes.
var nameWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\p{Lu}\.)+|[\pL\pM]+(?:['’][\pL\pM]+)*`)
})

func (t *Table) person(name string) (string, bool) {
	ok := !strings.ContainsFunc(name, unicode.IsNumber)
	var parts []string
	standIn := nameWord().ReplaceAllStringFunc(name, func(part string) string {
		if titles()[strings.ToLower(part)] || slices.Contains(addressForms, part) || particles()[part] && caseOf(name) == mixed {
			return part
		}
		part, suffix := cutSuffix(part)
		standIn, known := t.name(part, false)
		ok, parts = ok && known, append(parts, part)
		return standIn + suffix
	})
	if len(parts) > 1 {
		t.watchLogins(parts[0], parts[len(parts)-1])
	}
	return standIn, ok
}

// watchLogins has Mentions find a name where it is written as one word: margaretokafor, mokafor. Such a word gets a
// stand-in of its own, as it does in an email address.
func (t *Table) watchLogins(given, family string) {
	const shortest = 6
	if scriptOfWord(given+family) != latin {
		return
	}
	given, family = plainLetters.Replace(fold(given)), plainLetters.Replace(fold(family))
	for _, login := range [...]string{given + family, family + given, string(firstRune(given)) + family} {
		if len(login) >= shortest && t.logins < maxSwaps && t.reals.add(login, &swap{actual: login, login: true, from: t.hiding}) == nil {
			t.logins++
		}
	}
}

// grammarSuffix matches, once folded, the endings that English, Turkish and Polish put after an apostrophe.
var grammarSuffix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^'(?:s|d|ll|ve|[ny]?[aeiu]|n?[iu]n|n?[dt][ae](?:n|ki)?|y?l[ae]|[dt][iu]r|ego|emu|em|owi)$`)
})

// cutSuffix cuts off the ending of Anna's and Ahmet'in, which goes out unchanged. In O'Brien and Dell'Acqua, all is name.
func cutSuffix(part string) (name, suffix string) {
	at := strings.LastIndexAny(part, "'’")
	if at < 0 || utf8.RuneCountInString(part[:at]) < 2 || !grammarSuffix().MatchString(fold(part[at:])) {
		return part, ""
	}
	return part[:at], part[at:]
}

// name returns the stand-in for one word of a name.
func (t *Table) name(actual string, vague bool) (string, bool) {
	script := scriptOfWord(actual)
	if script == han || script == hangul {
		return t.unspacedName(actual, script)
	}
	article, actual := cutArticle(actual)
	root, ending, how := t.decline(actual, script)
	if how == nil {
		t.watch(actual)
		return "", false
	}
	s := t.swapFor(root, func() swap {
		return swap{
			standIn: t.inventName(root, script) + how.tail, endings: how.endings, vague: vague,
			dropsEndings: how == &undeclined && script == latin && (isVowel(lastRune(fold(root))) || strings.HasSuffix(root, ".")),
		}
	})
	if s != nil && !vague {
		s.vague = false
	}
	standIn, ok := s.spell(root)
	if s != nil && !ok && !vague {
		standIn, ok = s.respell(root, standIn, func(n int) int { return roll(t.dice("accent", root), n) })
	}
	return article + standIn + ending, ok
}

const arabicArticle = "ال"

// cutArticle cuts the article off an Arabic name. It goes out unchanged, since a preposition merges with it.
func cutArticle(word string) (article, name string) {
	if name, ok := strings.CutPrefix(word, arabicArticle); ok && utf8.RuneCountInString(name) > 2 {
		return arabicArticle, name
	}
	return "", word
}

// watch has Mentions find a word of a name that gets no stand-in. 山田さくら is two such words.
func (t *Table) watch(word string) {
	if given := strings.TrimLeftFunc(word, func(r rune) bool { return scriptOf(r) == han }); given != word && given != "" {
		t.name(strings.TrimSuffix(word, given), false)
		word = given
	}
	if utf8.RuneCountInString(word) > 2 && t.hiding.kind == detect.Person {
		t.swapFor(word, func() (s swap) {
			s.spelled[caseOf(word)] = word
			return s
		})
	}
}

// inventName keeps a known gender. Other names get a family name, which suits anybody.
func (t *Table) inventName(root string, script script) string {
	pool, role := string(script), roles()[keyOf(root)]
	switch {
	case script == cyrillic, script == katakana: // a Cyrillic name's gender is in its ending
	case role.isGiven():
		pool += "." + string(role)
	default:
		pool += "." + string(family)
	}
	return strings.TrimPrefix(invent(t.dice("name", keyOf(root)), pool), arabicArticle)
}
