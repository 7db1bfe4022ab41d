// Package rules finds values by their shape, their checksum and the words around them.
//
// One pass splits the text into words and picks candidates with table look-ups. Each
// candidate is then checked by reading a bounded stretch around it, or a longer one
// that is never read again, so the time is linear in the size of any text.
package rules

import (
	"slices"
	"strings"
	"sync"
)

// The kinds, spelled as in package detect.
const (
	kindEmail      = "EMAIL"
	kindPhone      = "PHONE"
	kindDOB        = "DOB"
	kindIP         = "IP"
	kindCard       = "CARD"
	kindIBAN       = "IBAN"
	kindSSN        = "SSN"
	kindID         = "NATIONAL_ID"
	kindSecret     = "SECRET"
	kindPassword   = "PASSWORD"
	kindPrivateKey = "PRIVATE_KEY"
)

// A Match is text[Start:End], of one of package detect's kinds.
type Match struct {
	Kind       string
	Start, End int
	Rule       string
}

// Encoded is a base64 run, text[Start:End], that holds Text.
type Encoded struct {
	Start, End int
	Text       string
}

type scanner struct {
	*tables
	text     string
	from, to int
	found    []Match
	encoded  []Encoded

	// claimed is the end of the last credential or marker. Nothing inside one is a value of its own.
	claimed int
	// read holds, for each check, the place before which it need not look again.
	read struct{ token, number, code, ip, key, value, spelled, cookies, manifest, pem, column, aligned, insert, keyword int }
	// lastCue spares the second look when two checks ask about the same place.
	lastCue struct {
		at int
		meaning
	}
	table    table
	aligned  table
	inserted []insertedCell
}

// The triggers' function values make a scanner escape to the heap.
var scanners = sync.Pool{New: func() any { return new(scanner) }}

// Scan returns the matches in text, and the base64 runs that hold text.
func Scan(text string) ([]Match, []Encoded) { return ScanPart(text, 0, len(text)) }

// ScanPart is Scan for the matches whose candidates lie in text[from:to]. It reads outside that part as needed.
func ScanPart(text string, from, to int) ([]Match, []Encoded) {
	s := scanners.Get().(*scanner)
	s.tables, s.text, s.from, s.to = load(), text, from, to
	if from < to {
		s.checkCandidates()
	}
	found, encoded := append([]Match(nil), s.found...), s.encoded
	*s = scanner{found: s.found[:0]} // matches hold none of the text
	scanners.Put(s)
	return found, encoded
}

func (s *scanner) checkCandidates() {
	text, t, i, to := s.text, s.tables, s.from, s.to
	if s.is(i-1, alnum) {
		i = s.skip(i, to-i, alnum, "") // the word belongs to the part before
	}
	for i < to {
		start, has := i, classes[text[i]]
		i++
		if has&(alnum|notable) == 0 {
			continue
		}
		if has&alnum != 0 {
			for ; i < len(text) && classes[text[i]]&alnum != 0; i++ {
				has |= classes[text[i]]
			}
		}
		if start < s.claimed {
			continue
		}
		if start+2 < len(text) {
			if h := hash(text[start], text[start+1], text[start+2]); t.prefixes.has(h) {
				if s.prefixed(t.triggers[t.prefixes.places[h]], start); start < s.claimed {
					continue
				}
			}
		}
		if i-start >= 4 && has&digit == 0 { // most English words, which their first four letters turn away
			if t.openings.has(hashOpening(text[start:i])) {
				s.keyword(start)
			}
		} else if t.keywords.used.has(stemKey(text, start)) {
			s.keyword(start)
		}
		if has&notable != 0 {
			s.punctuation(start)
			continue
		}
		if i-start >= 2 {
			if h := hashEnd(text[:i], i-start); t.suffixes.has(h) {
				s.suffixed(t.triggers[t.suffixes.places[h]], start, i)
			}
		}
		if i-start >= longCompound && has&digit == 0 {
			s.compoundKeyword(start, i)
		} else if s.at(i) == 0xC3 && i-start > 2 { // the last letter may open a keyword with an accent: "wifilösenord"
			s.keyword(i - 1)
		}
		if start >= s.read.token && mayBeToken(i-start, has) {
			s.token(start, i)
		}
		if has&digit != 0 && start >= s.claimed {
			s.numeric(start, i, has)
		}
		// Most words have one space after them. Passing it here saves a turn that is hard to predict.
		if i < len(text) && text[i] == ' ' {
			i++
		}
	}
}

func (s *scanner) prefixed(slot []trigger, start int) {
	for _, p := range slot {
		if start >= s.claimed && strings.HasPrefix(s.text[start:], p.text) {
			p.check(s, start, start+len(p.text))
		}
	}
}

// keyword runs the check of the entry of keywords.txt that starts at i, if any.
func (s *scanner) keyword(i int) {
	if i < s.read.keyword {
		return
	}
	if check, end := s.keywords.at(s.text, i); end > 0 {
		// In code, a short keyword is more often a piece of a name: "vcruntime_plat", "pix2".
		inName := end-i <= 4 && s.is(end-1, letter) && (s.oneOf(i-1, "_.") && s.is(i-2, alnum) || s.at(end) == '_' || s.is(end, digit))
		if s.read.keyword = end; !inName || s.follows(i, "pin") {
			check(s, i, end)
		}
	}
}

// longCompound is the size from which a word may end in a keyword, as "Routerpasswort" does.
const longCompound = 10

func (s *scanner) compoundKeyword(start, end int) {
	for i := max(start+2, end-16); i < end-5; i++ {
		if s.compounds.has(hashOpening(s.text[i:end])) {
			s.keyword(i)
		}
	}
}

func (s *scanner) suffixed(slot []trigger, start, end int) {
	longest := 0
	for _, k := range slot {
		at := end - len(k.text)
		if len(k.text) < longest || at < start || !strings.EqualFold(s.text[at:end], k.text) {
			continue
		}
		// A short keyword ends too many other words: bypass, monkey, spin.
		if at == start || len(k.text) > 4 || s.is(at, upper) && !s.is(at-1, upper) {
			longest = len(k.text)
			k.check(s, at, end)
		}
	}
}

func (s *scanner) punctuation(i int) {
	switch s.text[i] {
	case '@':
		if !s.upiID(i) {
			s.email(i)
		}
	case ':':
		if strings.HasPrefix(s.text[i:], "://") {
			s.url(i + 3)
		} else if i >= s.read.ip && s.is(i-1, hexDigit) && (s.is(i+1, hexDigit) || s.at(i+1) == ':') {
			s.ipv6(i)
		}
	case '~':
		s.azureSecret(i)
	}
}

// numeric checks a word that has a digit.
func (s *scanner) numeric(start, end int, has class) {
	if start < s.read.number {
		return
	}
	if end := s.uuidEnd(start, end); end > 0 {
		s.read.number = end
		return
	}
	if (s.is(start-1, wide) || s.is(end, wide)) && s.lonePlate(start, end) {
		return
	}
	if end-start <= 3 && s.oneOf(start, "SHR") && s.oneOf(end, "./") { // the initial of a Japanese era
		if s.eraDate(start, start+1); start < s.read.number {
			return
		}
	}
	if has&letter == 0 {
		if s.at(start-1) == ' ' && s.is(start-2, upper) && !s.is(start-4, alnum) && s.iban(start-3) {
			return
		}
		s.number(start)
	} else if s.iban(start) || s.after(start, 4) == "IBAN" && s.iban(start+4) {
		return
	}
	if start >= s.read.code && (has&letter != 0 || s.is(start-2, upper) || s.oneOf(end, "-./") && s.is(end+1, upper|digit)) {
		s.code(start, end)
	}
}

// add records a match, unless one of the last few covers it and is of the same kind or explains it better.
func (s *scanner) add(kind string, start, end int, rule string) {
	if kind == kindPassword && s.inInvitation(start, end) {
		kind, rule = kindSecret, "meeting-passcode"
	}
	if !slices.ContainsFunc(s.found[max(0, len(s.found)-4):], func(m Match) bool {
		better := (m.Kind == kindPassword || m.Kind == kindSecret) && (kind == kindID || kind == kindPhone || kind == kindSecret)
		better = better || m.Kind == kindID && kind == kindPhone
		return (m.Kind == kind || better) && m.Start <= start && end <= m.End
	}) {
		s.found = append(s.found, Match{kind, start, end, rule})
	}
}

// claim records a credential that starts at the scanner's place or right after it.
func (s *scanner) claim(kind string, start, end int, rule string) {
	s.add(kind, start, end, rule)
	s.claimed = max(s.claimed, end)
}

// marker passes over one of sluice's own markers.
func (s *scanner) marker(_, end int) {
	if kind := s.skip(end, 64, upper|digit, "_"); s.is(end, upper) && s.at(kind) == ':' {
		s.claimed = s.skip(kind+1, 10, alnum, "")
	}
}
