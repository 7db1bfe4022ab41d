package standin

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"unicode"
)

// email swaps each word before the @ as a name, so that the address follows its owner's stand-in.
// Nobody can register a domain under .example.
func (t *Table) email(address string) (string, bool) {
	local, domain, ok := strings.Cut(address, "@")
	if !ok || strings.ContainsAny(address, " \t\r\n") {
		return "", false
	}
	local, ok = eachRun(local, isLetterOrDigit, func(run string) (string, bool) {
		letters := strings.TrimRightFunc(run, isDigit)
		if letters == run && scriptOfWord(run) == latin && !strings.ContainsFunc(run, isDigit) {
			return t.name(run, true)
		}
		return t.swapFor(run, func() swap { // okafor87
			dice := t.dice("mailbox", fold(run))
			name := t.inventName(cmp.Or(letters, run), latin)
			return swap{standIn: fmt.Sprint(name, 10+roll(dice, 990)), vague: true}
		}).spell(run)
	})
	domain, known := t.swapFor(domain, func() swap {
		return swap{standIn: invent(t.dice("domain", fold(domain)), "latin.family") + ".example", vague: true}
	}).spell(domain)
	return local + "@" + domain, ok && known
}

// streetWords say what kind of thing each part of an address is, and nothing of where it is.
var streetWords = sync.OnceValue(func() map[string]bool {
	return setOf(`street st road rd avenue ave av boulevard blvd lane ln drive dr court ct place pl square way terrace close crescent highway
		apartment apt flat suite ste unit floor building room box po of the
		straße strasse str weg platz allee gasse am an im rue chemin impasse route quai bis calle avenida plaza paseo piso rua praça
		via viale piazza corso straat laan gatan vägen ul ulica aleja ulice náměstí sokak sok sk cadde caddesi cad mahallesi mah daire
		jalan jl no nr de del della des du da do dos la le улица ул проспект пр переулок пер дом д квартира кв корпус вулиця вул будинок буд г м`)
})

// address swaps every word and number, so that a model may split the address into fields.
func (t *Table) address(address string) (string, bool) {
	return eachRun(address, isLetterOrDigit, func(run string) (string, bool) {
		switch script := scriptOfWord(run); {
		case streetWords()[fold(run)]:
			return run, true
		case strings.ContainsFunc(run, unicode.IsDigit) && !strings.ContainsFunc(run, isUnspaced):
			// A plain number could not be told from the answer's own. None of these letters is a unit.
			return t.swapFor(run, func() swap {
				dice := t.dice("number", fold(run))
				return swap{standIn: fmt.Sprintf("%d%c", 1000+roll(dice, 9000), "JNQRUYZ"[roll(dice, 7)]), vague: true}
			}).spell(run)
		case streetEnding(run) != "":
			return t.swapFor(run, func() swap { return swap{standIn: t.inventName(run, latin) + streetEnding(run), vague: true} }).spell(run)
		case script == latin || script == cyrillic:
			return t.name(run, true)
		}
		return "", false
	})
}

// streetEnding returns the word for a street that ends a compound such as Hauptstraße, or "".
func streetEnding(compound string) string {
	for _, ending := range [...]string{"straße", "strasse", "gasse", "allee", "platz", "weg", "straat", "laan", "gracht", "gatan"} {
		if strings.HasSuffix(fold(compound), ending) {
			return ending
		}
	}
	return ""
}
