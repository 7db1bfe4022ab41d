package standin

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// titles and particles are no part of who somebody is, so they stay. A particle may be a name when it has a capital.
var (
	titles = sync.OnceValue(func() map[string]bool {
		return setOf(`mr mrs ms miss mx dr prof professor doctor sir dame jr sr ii iii iv phd md herr herrn frau mme mlle madame monsieur
			señor señora sra srta senhor senhora dra signor signora dott dhr mevr pani господин госпожа пан пані श्री श्रीमती जी السيد السيدة بن بنت`)
	})
	particles = sync.OnceValue(func() map[string]bool {
		return setOf("van von der den de del della di da das do dos du la le ten ter zu af al el bin binti ibn y e")
	})
)

// nameWord matches initials such as "J.R.", or a word with its apostrophes.
var nameWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\p{Lu}\.)+|[\pL\pM]+(?:['’][\pL\pM]+)*`)
})

func (t *Table) person(name string) (string, bool) {
	ok := !strings.ContainsFunc(name, unicode.IsNumber)
	standIn := nameWord().ReplaceAllStringFunc(name, func(part string) string {
		if titles()[fold(part)] || particles()[part] && caseOf(name) == mixed {
			return part
		}
		part, suffix := cutSuffix(part)
		standIn, known := t.name(part, false)
		ok = ok && known
		return standIn + suffix
	})
	return standIn, ok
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
	root, ending, how := t.decline(actual, script)
	if how == nil {
		return "", false
	}
	s := t.swapFor(root, func() swap {
		return swap{
			standIn: t.inventName(root, script) + how.tail, endings: how.endings, vague: vague,
			dropsEndings: how == &undeclined && script == latin && strings.ContainsRune("aeiouy.", foldRune(lastRune(root))),
		}
	})
	if s != nil && !vague {
		s.vague = false
	}
	standIn, ok := s.spell(root)
	return standIn + ending, ok
}

// inventName keeps a known gender. Other names get a family name, which suits anybody.
func (t *Table) inventName(root string, script script) string {
	pool, role := string(script), roles()[fold(root)]
	switch {
	case script == cyrillic, script == katakana: // a Cyrillic name's gender is in its ending
	case role.isGiven():
		pool += "." + string(role)
	default:
		pool += "." + string(family)
	}
	return invent(t.dice("name", keyOf(root)), pool)
}
