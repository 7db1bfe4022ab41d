package rules

import (
	"embed"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed data
var data embed.FS

// tables is the data folder, indexed for the scanner.
type tables struct {
	triggers [][]trigger // in slots, of which the first stays empty
	prefixes slots       // by the hash of the first three bytes
	suffixes slots       // and of the last three
	shapes   map[string][]idShape
	phones   []phoneShape
	cues     stemSet[cue]
	keywords stemSet[func(s *scanner, start, end int)]
	// openings holds the keywords that open with four ASCII letters, by hashOpening, and compounds those of them that may start inside a word.
	openings, compounds hashSet
	grammar             stemSet[role]
	fixed               map[string]*stemSet[struct{}] // the other lists of phrases.txt
	lists               map[string][]string
	words               map[listed]bool
	ibanSize            map[[2]byte]int
	pairs               [26]uint32
}

// slots maps hashes to places in triggers.
type slots struct {
	used   hashSet // asked first, as places is too large to stay in the processor's cache
	places [1 << hashBits]uint16
}

func (s *slots) has(hash uint32) bool { return s.used.has(hash) }

type listed struct{ list, word string }

// A trigger is a text at the start or end of a word that is worth a closer look.
type trigger struct {
	text  string
	check func(s *scanner, start, end int)
}

var (
	loadOnce sync.Once
	loaded   *tables
)

// load builds the tables on first use, so that a program that never scans does not pay for them.
func load() *tables {
	loadOnce.Do(func() { loaded = newTables() })
	return loaded
}

func newTables() *tables {
	t := &tables{
		triggers: [][]trigger{nil}, shapes: map[string][]idShape{}, fixed: map[string]*stemSet[struct{}]{}, lists: map[string][]string{},
		words: map[listed]bool{}, ibanSize: map[[2]byte]int{},
	}
	eachEntry("words.txt", func(list, word string) {
		t.lists[list] = append(t.lists[list], word)
		t.words[listed{list, word}] = true
	})
	for _, row := range t.lists["iban"] {
		t.ibanSize[[2]byte{row[0], row[1]}] = atoi(row[2:])
	}
	for _, row := range t.lists["pairs"] {
		for _, next := range row[1:] {
			t.pairs[row[0]-'a'] |= 1 << (next - 'a')
		}
	}
	for _, line := range lines("ids.txt") {
		row := strings.Fields(line)
		for _, shape := range row[3:] {
			shape = strings.ReplaceAll(shape, "_", " ")
			t.shapes[shape] = append(t.shapes[shape], idShape{row[0], idChecks[row[1]], row[2] == "sure"})
		}
	}
	eachEntry("cues.txt", t.addCue)
	eachEntry("keywords.txt", t.addKeyword)
	eachEntry("phrases.txt", t.addPhrase)
	eachEntry("phones.txt", t.addPhoneShape)
	t.addTriggers()
	return t
}

func (t *tables) addKeyword(heading, entry string) {
	check := map[string]func(*scanner, int, int){
		"password": (*scanner).passwordWord, "pin": (*scanner).pin, "passcode": (*scanner).passcode,
		"plate": (*scanner).namedPlate, "vehicle": (*scanner).vehiclePlate, "handle": (*scanner).handle,
		"nothing": func(*scanner, int, int) {},
	}[heading]
	t.keywords.add(entry, check)
	pattern, inside := strings.CutPrefix(strings.Map(foldRune, entry), "*")
	for _, spelling := range []string{pattern, withoutAccents(pattern)} {
		if len(spelling) >= 4 && only(spelling[:4], letter, "") {
			if t.openings.add(hashOpening(spelling)); inside {
				t.compounds.add(hashOpening(spelling))
			}
		}
	}
}

// addPhrase files an entry under each of the lists that its heading names.
func (t *tables) addPhrase(heading, entry string) {
	for list := range strings.SplitSeq(heading, " ") {
		if role, ok := roles[list]; ok {
			t.grammar.add(entry, role)
			continue
		}
		if t.fixed[list] == nil {
			t.fixed[list] = new(stemSet[struct{}])
		}
		t.fixed[list].add(entry, struct{}{})
	}
}

func (t *tables) addTriggers() {
	for _, line := range lines("keys.txt") {
		row := strings.Fields(line)
		format := keyFormat{row[0] + "-key", atoi(row[1]), strings.TrimPrefix(row[2], "none")}
		t.opens(func(s *scanner, start, end int) { s.key(format, start, end) }, row[3:]...)
	}
	t.opens((*scanner).jwt, "eyJ")
	t.opens((*scanner).pem, "BEGIN ")
	t.opens((*scanner).pemEnd, "END ")
	t.opens((*scanner).putty, "PuTTY-User-Key-File-")
	t.opens((*scanner).bareKey, "AGE-SECRET-KEY-1", "b3BlbnNzaC1rZXktdjE", "xprv")
	t.opens((*scanner).marker, "REDACTED:")
	t.opens((*scanner).encryptedValue, "ENC[", "ENC(", "cipher}", "vault:v1:", "vault:v2:")
	t.opens((*scanner).ansibleVault, "ANSIBLE_VAULT;")
	t.opens((*scanner).sealedSecret, "encryptedData")
	t.opens((*scanner).oracleLogin, "jdbc:oracle:", "sqlplus ", "sqlldr ", "expdp ", "impdp ", "rman ", "sqlcl ", "connect ", "CONNECT ", "conn ", "CONN ")
	t.opens((*scanner).handleLink, "paypal.me/", "PayPal.me/", "PayPal.Me/", "Paypal.me/", "paypalme/", "venmo.com/u/", "cash.app/", "revolut.me/", "monzo.me/", "bunq.me/", "toss.me/")
	t.opens((*scanner).weChatID, "wxid_")
	t.opens((*scanner).eraDate, "平成元年", "昭和元年", "令和元年")
	t.opens((*scanner).passwordWithTail, "password", "Password", "PASSWORD")
	t.opens((*scanner).commandLine, slices.Collect(maps.Keys(passwordFlags))...)
	t.opens((*scanner).manifest, "kind: Secret", `kind": "Secret"`)

	t.closes((*scanner).password, t.lists["password"]...)
	t.closes((*scanner).pinName, "pin")
	t.closes((*scanner).secret, t.lists["secret"]...)
	t.closes((*scanner).authScheme, "bearer", "basic", "token")
	t.closes((*scanner).identifiedBy, "identified")
	t.closes((*scanner).insert, "into")
	t.closes((*scanner).login, "login", "creds", "credentials", "auth")
	t.closes((*scanner).loginPair, "auth", "authentication", "credential", "credentials", "creds", "login", "userpwd", "userpass", "userinfo")
	t.closes((*scanner).seedPhrase, "phrase", "mnemonic")
	t.closes((*scanner).spelledEmail, "at", "dot", "gmail", "hotmail", "yahoo", "outlook", "icloud", "protonmail")
}

func (t *tables) opens(check func(*scanner, int, int), texts ...string) {
	for _, text := range texts {
		// The scanner hashes three bytes, so a shorter prefix is filed under every third one.
		thirds := "0123456789abcdef"
		if len(text) > 2 {
			thirds = text[2:3]
		}
		for i := range len(thirds) {
			t.file(&t.prefixes, hash(text[0], text[1], thirds[i]), trigger{text, check})
		}
	}
}

func (t *tables) closes(check func(*scanner, int, int), texts ...string) {
	for _, text := range texts {
		t.file(&t.suffixes, hashEnd(text, len(text)), trigger{text, check})
	}
}

// file puts a trigger into a slot, longest first, so that "sk-ant-" is tried before "sk-".
func (t *tables) file(s *slots, hash uint32, tr trigger) {
	s.used.add(hash)
	slot := &s.places[hash]
	if *slot == 0 {
		*slot = uint16(len(t.triggers))
		t.triggers = append(t.triggers, nil)
	}
	t.triggers[*slot] = append(t.triggers[*slot], tr)
	slices.SortStableFunc(t.triggers[*slot], func(a, b trigger) int { return len(b.text) - len(a.text) })
}

const hashBits = 14

func hash(a, b, c byte) uint32 {
	return (uint32(a) | uint32(b)<<8 | uint32(c)<<16) * 0x9E3779B1 >> (32 - hashBits)
}

// hashOpening hashes a word's first four letters, in any letter case.
func hashOpening(word string) uint32 {
	return (uint32(word[0]) | uint32(word[1])<<8 | uint32(word[2])<<16 | uint32(word[3])<<24 | 0x20202020) * 0x9E3779B1 >> (32 - hashBits)
}

// A hashSet has a bit for each hash.
type hashSet [1 << hashBits / 64]uint64

func (h *hashSet) add(hash uint32) { h[hash/64] |= 1 << (hash % 64) }

func (h *hashSet) has(hash uint32) bool { return h[hash/64]>>(hash%64)&1 != 0 }

// hashEnd hashes, in any letter case, the end of the word of size two or more that text ends in.
func hashEnd(text string, size int) uint32 {
	n := len(text)
	third := text[max(n-3, 0)] | 0x20
	if size < 3 {
		third = 0
	}
	return hash(third, text[n-2]|0x20, text[n-1]|0x20)
}

// in reports whether word is in one of the lists of words.txt, in any letter case.
func (t *tables) in(list, word string) bool {
	var buf [24]byte
	if len(word) > len(buf) {
		return false
	}
	for i := range len(word) {
		buf[i] = lower(word[i])
	}
	return t.words[listed{list, string(buf[:len(word)])}]
}

// lines returns a data file without comments and blank lines.
func lines(name string) []string {
	file, err := data.ReadFile("data/" + name)
	if err != nil {
		panic(err) // the files are compiled in
	}
	return slices.DeleteFunc(strings.Split(strings.ReplaceAll(string(file), "\r", ""), "\n"), func(line string) bool {
		return line == "" || line[0] == '#'
	})
}

// eachEntry reads a file of comma-separated entries under [headings].
func eachEntry(name string, use func(heading, entry string)) {
	var heading string
	for _, line := range lines(name) {
		if line[0] == '[' {
			heading = strings.Trim(line, "[]")
			continue
		}
		for entry := range strings.SplitSeq(line, ", ") {
			use(heading, entry)
		}
	}
}

// atoi is for digits that are known to be there.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
