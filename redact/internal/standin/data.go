package standin

import (
	_ "embed"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// data/generate.py says where the lists come from. They are read when the first stand-in is made.
var (
	//go:embed data/pools.txt
	poolsFile string
	//go:embed data/names.txt
	namesFile string
	//go:embed data/taken.txt
	takenFile string
)

// A pool is the choices for each part of a made-up word.
type pool [][]string

var pools = sync.OnceValue(func() map[string]pool {
	all, name := map[string]pool{}, ""
	for line := range strings.Lines(poolsFile) {
		switch choices := strings.Fields(line); {
		case len(choices) == 0:
			name = ""
		case choices[0] == "#":
		case name == "":
			name = choices[0]
		default:
			all[name] = append(all[name], choices)
		}
	}
	return all
})

// taken holds the words that the pools could make, but that some language has already.
var taken = sync.OnceValue(func() map[string]bool { return setOf(takenFile) })

// invent returns a word from a pool that is no language's word.
func invent(dice *rand.PCG, poolName string) string {
	for {
		var made string
		for _, choices := range pools()[poolName] {
			made += strings.TrimPrefix(choices[roll(dice, len(choices))], "-")
		}
		if !taken()[made] && !stutters(made) && !isRude(made) {
			return made
		}
	}
}

func isRude(word string) bool {
	return slices.ContainsFunc(pools()["rude"][0], func(start string) bool { return strings.HasPrefix(word, start) })
}

// stutters reports whether a word has the same two Latin letters twice, or one three times in a row: Bowowwick, Cressstrom.
func stutters(word string) bool {
	for i := 0; i+2 < len(word) && word[i] < utf8.RuneSelf; i++ {
		if strings.Contains(word[i+1:], word[i:i+2]) {
			return true
		}
	}
	return false
}

// A role is what a name is mostly used as. It belongs to the word, whatever stands around it, so that
// "Okafor", "Margaret Okafor" and "Okafor, Margaret" agree.
type role string

const (
	unknown role = ""
	female  role = "female"
	male    role = "male"
	family  role = "family"
)

// roles is keyed by keyOf.
var roles = sync.OnceValue(func() map[string]role {
	all, current := make(map[string]role, strings.Count(namesFile, "\n")), unknown
	for name := range strings.FieldsSeq(namesFile) {
		if name[0] == '[' {
			current = role(strings.Trim(name, "[]"))
		} else if key := keyOf(name); key == name || all[key] == unknown { // Koech does not speak for Koch
			all[key] = current
		}
	}
	return all
})

// isGiven reports whether the role is that of a given name with a known gender.
func (r role) isGiven() bool { return r == female || r == male }
