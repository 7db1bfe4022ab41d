package words

import (
	"cmp"
	_ "embed"
	"encoding/binary"
	"errors"
	"math"
	"slices"
)

// Flags say which word lists hold a word or a phrase.
type Flags uint16

// The flags, in the order of FlagNames.
const (
	Common      Flags = 1 << iota // an English or Chinese dictionary word
	Frequent                      // mostly written in lower case, and often
	Foreign                       // an everyday word of another language
	Code                          // frequent in source code
	Given                         // a given name
	TopGiven                      // one of the most usual given names
	Surname                       // a family name
	TopSurname                    // one of the most usual family names
	Place                         // a town
	Proper                        // a dictionary lists it with a capital
	Capitalised                   // mostly written with a capital, and often
	Famous                        // enough to name a public or fictional figure
	Thing                         // a product, a company, a landmark or a work
	Listed                        // the word or phrase is in the lexicon in its own right
	Continues                     // a longer phrase begins with it
)

// FlagNames are the flags' names in the training word list, lowest bit first.
const FlagNames = "common frequent foreign code given topgiven surname topsurname place proper capitalised famous thing"

// An Entry is what the lexicon knows of a word or a phrase. It is zero for an unknown one.
type Entry struct {
	Flags   Flags
	Part    uint8 // part of speech
	Cluster uint8 // shared by words that are used alike
	Role    Role
	Concept Concept
}

// A Lexicon is a set of hash tables that are read in place. It holds no spellings, so about one unknown word in
// 15,000 is taken for a known one.
type Lexicon struct {
	// hot holds the most frequent words, and is small enough to stay in the processor's cache.
	// Each slot is 16 bits of a key and an entry.
	hot string
	// pairs has a bit for the first two words of each phrase, which spares most searches for one.
	pairs string
	// slots holds every word and phrase as 16 bits of its key and an index into entries.
	slots, entries string
}

const (
	hotSlots  = 1 << 14
	pairBits  = 1 << 19
	slotSize  = 4
	entrySize = 6
	hotSize   = 2 + entrySize
	batchSize = 128
)

//go:embed lexicon.bin
var lexiconData string

// Embedded returns the lexicon that the embedded models were trained with.
func Embedded() Lexicon { return Open(lexiconData) }

// Open reads what Encode wrote: the number of slots, then the tables.
func Open(data string) Lexicon {
	const pairs, slots = slotSize + hotSlots*hotSize, slotSize + hotSlots*hotSize + pairBits/8
	entries := slots + slotSize*int(uint32At(data, 0))
	return Lexicon{data[slotSize:pairs], data[pairs:slots], data[slots:entries], data[entries:]}
}

func uint32At(s string, i int) uint32 {
	s = s[i : i+4]
	return uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
}

// read sets the fields one by one, which is several times faster than copying a whole Entry into place.
func (e *Entry) read(s string) {
	_ = s[entrySize-1]
	e.Flags, e.Part, e.Cluster, e.Role, e.Concept = Flags(s[0])|Flags(s[1])<<8, s[2], s[3], Role(s[4]), Concept(s[5])
}

func appendEntry(b []byte, e Entry) []byte {
	return append(b, byte(e.Flags), byte(e.Flags>>8), e.Part, e.Cluster, byte(e.Role), byte(e.Concept))
}

// locate returns a key's place in a table, and the part of the key that is kept there.
func locate(key uint64, size int) (place int, check uint16) {
	key = (key ^ key>>29) * multiplier
	return int(key >> 32 * uint64(size) >> 32), uint16(key >> 16)
}

// lookup returns the bytes of a key's entry. Those of an unknown key are zeros.
func (l *Lexicon) lookup(key uint64) string {
	slot, check := locate(key, len(l.slots)/slotSize)
	for at := slot * slotSize; ; at += slotSize {
		if at == len(l.slots) {
			at = 0
		}
		v := uint32At(l.slots, at)
		if v == 0 || uint16(v) == check {
			return l.entries[int(v>>16)*entrySize:]
		}
	}
}

// lookupAll sets the entries of at most batchSize tokens. It avoids branches, so that the reads of memory overlap.
func (l *Lexicon) lookupAll(tokens []Token) {
	var cold [batchSize]uint8
	n := 0
	for i := range tokens {
		t := &tokens[i]
		place, check := locate(t.Key, hotSlots)
		slot := l.hot[place*hotSize:][:hotSize]
		t.read(slot[2:])
		cold[n%batchSize] = uint8(i)
		if uint16(slot[0])|uint16(slot[1])<<8 != check {
			n++
		}
	}
	var first [batchSize]uint32
	for j, i := range cold[:n] {
		slot, _ := locate(tokens[i].Key, len(l.slots)/slotSize)
		first[j] = uint32At(l.slots, slot*slotSize)
	}
	for j, i := range cold[:n] {
		t := &tokens[i]
		if t.Entry = (Entry{}); first[j] != 0 && t.Shape != Number {
			t.read(l.lookup(t.Key))
		}
	}
}

// mayBegin reports whether some phrase may begin with the two words.
func (l *Lexicon) mayBegin(first, second uint64) bool {
	bit, _ := locate(join(first, second), pairBits)
	return l.pairs[bit/8]>>(bit%8)&1 != 0
}

// Find returns the entry for a whole word or phrase, in any letter case.
func (l Lexicon) Find(phrase string) (e Entry) {
	if keys := prefixKeys(phrase); len(keys) > 0 {
		e.read(l.lookup(keys[len(keys)-1]))
	}
	return e
}

// prefixKeys returns the keys of a phrase's first word, of its first two, and so on.
// It returns none for a phrase too long to be listed.
func prefixKeys(phrase string) []uint64 {
	var buffer [maxPhrase + 1]Token
	tokens, _ := split(buffer[:0], phrase, 0)
	if len(tokens) > maxPhrase {
		return nil
	}
	keys := make([]uint64, len(tokens))
	for i, t := range tokens {
		if keys[i] = t.Key; i > 0 {
			keys[i] = join(keys[i-1], t.Key)
		}
	}
	return keys
}

func join(phrase, word uint64) uint64 { return (phrase^phrase>>31)*multiplier + word }

// A Listing is one line of the training word list.
type Listing struct {
	Phrase string
	Entry
}

// Encode builds a lexicon. Listings of the same phrase are merged. Earlier ones win, and are found sooner.
func Encode(listings []Listing) (string, error) {
	merged := map[uint64]Entry{}
	var order []uint64
	hot, pairs := make([]byte, hotSlots*hotSize), make([]byte, pairBits/8)
	for _, l := range listings {
		keys := prefixKeys(l.Phrase)
		if len(keys) > 1 {
			bit, _ := locate(keys[1], pairBits)
			pairs[bit/8] |= 1 << (bit % 8)
		}
		for i, key := range keys {
			e, seen := merged[key]
			if !seen {
				order = append(order, key)
			}
			if i < len(keys)-1 {
				e.Flags |= Continues
			} else {
				e = Entry{e.Flags | l.Flags | Listed, cmp.Or(e.Part, l.Part), cmp.Or(e.Cluster, l.Cluster),
					cmp.Or(e.Role, l.Role), cmp.Or(e.Concept, l.Concept)}
			}
			merged[key] = e
		}
	}
	slots := make([]uint32, len(order)*8/5+1)
	entries := make([]byte, entrySize) // no word has index 0, so a zero slot is an empty one
	indexes := map[Entry]int{}
	for _, key := range order {
		e := merged[key]
		if indexes[e] == 0 {
			indexes[e] = len(entries) / entrySize
			entries = appendEntry(entries, e)
		}
		slot, check := locate(key, len(slots))
		for slots[slot] != 0 {
			slot = (slot + 1) % len(slots)
		}
		slots[slot] = uint32(indexes[e])<<16 | uint32(check)
	}
	for _, key := range slices.Backward(order) {
		place, check := locate(key, hotSlots)
		copy(hot[place*hotSize:], appendEntry(binary.LittleEndian.AppendUint16(nil, check), merged[key]))
	}
	if len(indexes) > math.MaxUint16 {
		return "", errors.New("the lexicon has too many distinct entries; use fewer clusters or flags")
	}
	data := slices.Concat(binary.LittleEndian.AppendUint32(nil, uint32(len(slots))), hot, pairs)
	for _, s := range slots {
		data = binary.LittleEndian.AppendUint32(data, s)
	}
	return string(data) + string(entries), nil
}
