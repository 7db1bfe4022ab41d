package words

import (
	"cmp"
	_ "embed"
	"encoding/binary"
	"errors"
	"math"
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

// A Lexicon is a hash table that is read in place. After a header with the number of slots, each slot holds
// 16 bits of a key and the index of an entry; the distinct entries follow. It holds no spellings, so about one
// unknown word in 20,000 is taken for a known one.
type Lexicon struct{ slots, entries string }

const (
	slotSize  = 4
	entrySize = 6
)

//go:embed lexicon.bin
var lexiconData string

// Embedded returns the lexicon that the embedded models were trained with.
func Embedded() Lexicon { return Open(lexiconData) }

// Open reads what Encode wrote.
func Open(data string) Lexicon {
	end := slotSize * (1 + int(uint32At(data, 0)))
	return Lexicon{data[slotSize:end], data[end:]}
}

func uint32At(s string, i int) uint32 {
	s = s[i : i+4]
	return uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
}

// locate returns the first slot to try for a key, and the part of the key that the slot holds.
func locate(key uint64, slots int) (slot int, check uint16) {
	key = (key ^ key>>29) * multiplier
	return int(key >> 32 * uint64(slots) >> 32), uint16(key >> 16)
}

func (l *Lexicon) lookup(key uint64) Entry {
	slot, check := locate(key, len(l.slots)/slotSize)
	for at := slot * slotSize; ; at += slotSize {
		if at == len(l.slots) {
			at = 0
		}
		v := uint32At(l.slots, at)
		if v == 0 {
			return Entry{}
		}
		if uint16(v) == check {
			e := l.entries[int(v>>16)*entrySize:][:entrySize]
			return Entry{Flags(e[0]) | Flags(e[1])<<8, e[2], e[3], Role(e[4]), Concept(e[5])}
		}
	}
}

// Find returns the entry for a whole word or phrase, in any letter case.
func (l Lexicon) Find(phrase string) Entry {
	keys := prefixKeys(phrase)
	if len(keys) == 0 {
		return Entry{}
	}
	return l.lookup(keys[len(keys)-1])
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
	for _, l := range listings {
		keys := prefixKeys(l.Phrase)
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
			entries = append(entries, byte(e.Flags), byte(e.Flags>>8), e.Part, e.Cluster, byte(e.Role), byte(e.Concept))
		}
		slot, check := locate(key, len(slots))
		for slots[slot] != 0 {
			slot = (slot + 1) % len(slots)
		}
		slots[slot] = uint32(indexes[e])<<16 | uint32(check)
	}
	if len(indexes) > math.MaxUint16 {
		return "", errors.New("the lexicon has too many distinct entries; use fewer clusters or flags")
	}
	data := binary.LittleEndian.AppendUint32(nil, uint32(len(slots)))
	for _, s := range slots {
		data = binary.LittleEndian.AppendUint32(data, s)
	}
	return string(data) + string(entries), nil
}
