package detect

import (
	_ "embed"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

//go:embed testdata/secrets.txt
var secretParts string

var secretSeed = flag.Uint64("secrets.seed", 1, "the seed of the generated secrets")

type secretCase struct {
	group, text string
	start, end  int
}

var randomPart = regexp.MustCompile(`\{([a-zHU])(\d+)\}`)

func fill(r *rand.Rand, shape string) string {
	const digits, small, capitals = "0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	const alnum = digits + small + capitals
	alphabets := map[byte]string{
		'a': alnum, 'h': digits + "abcdef", 'H': digits + "ABCDEF", 'd': digits, 'U': capitals + digits, 'l': small + capitals,
		'u': alnum + "-_", 'b': alnum + "+/", 'p': alnum + "!@#$%^&*()-_=+",
	}
	words := strings.Fields("Summer dragon Falcon maple Liverpool tiger Coffee monkey Orange winter")
	return randomPart.ReplaceAllStringFunc(shape, func(part string) string {
		if part[1] == 'w' {
			return words[r.IntN(len(words))]
		}
		n, _ := strconv.Atoi(part[2 : len(part)-1])
		out, alphabet := make([]byte, n), alphabets[part[1]]
		for i := range out {
			out[i] = alphabet[r.IntN(len(alphabet))]
		}
		return string(out)
	})
}

// secretCases puts every kind of value into every setting of its group, rounds times.
func secretCases(seed uint64, rounds int) (cases []secretCase) {
	r := rand.New(rand.NewPCG(seed, 0))
	parts := strings.ReplaceAll(secretParts, "\r", "")
	for _, block := range strings.Split(strings.TrimSpace(parts), "\n\n")[1:] {
		top, settings, _ := strings.Cut(block, "\n[in]\n")
		shapes := strings.Split(top, "\n")
		for _, shape := range slices.Repeat(shapes[1:], rounds) {
			for setting := range strings.SplitSeq(settings, "\n") {
				before, after, _ := strings.Cut(strings.ReplaceAll(setting, "⏎", "\n"), "§")
				value := strings.ReplaceAll(fill(r, shape), "⏎", "\n")
				cases = append(cases, secretCase{shapes[0], before + value + after, len(before), len(before) + len(value)})
			}
		}
	}
	return cases
}

// respelled returns the case as it is, inside JSON, URL-encoded and in base64.
func (c secretCase) respelled() []secretCase {
	inJSON := func(text string) string {
		quoted, _ := json.Marshal(text)
		return string(quoted[1 : len(quoted)-1])
	}
	all := []secretCase{c}
	for _, spell := range []func(string) string{inJSON, url.PathEscape} {
		all = append(all, secretCase{c.group, spell(c.text), len(spell(c.text[:c.start])), len(spell(c.text[:c.end]))})
	}
	return append(all, secretCase{c.group, encode(c.text), 0, len(encode(c.text))})
}

// A secret counts as caught when every letter and digit of it lies in a finding. Run with -v to see the shares.
func TestGeneratedSecrets(t *testing.T) {
	caught, total := map[string]int{}, map[string]int{}
	for _, plain := range secretCases(*secretSeed, 5) {
		for _, c := range plain.respelled() {
			findings, err := Builtin().Detect(t.Context(), c.text)
			if err != nil {
				t.Fatal(err)
			}
			left := []byte(c.text)
			for _, f := range findings {
				if f.Kind == Secret || f.Kind == Password || f.Kind == PrivateKey {
					clear(left[f.Start:f.End])
				}
			}
			total[c.group]++
			if strings.Trim(string(left[c.start:c.end]), "\x00!@#$%^&*()-_=+/") == "" {
				caught[c.group]++
			} else if c == plain {
				t.Logf("missed: %q", left)
			}
		}
	}
	for group, n := range total {
		t.Logf("%s %.1f%% (%d of %d)", group, 100*float64(caught[group])/float64(n), caught[group], n)
		if 100*caught[group] < 98*n {
			t.Errorf("%s: under 98%% caught", group)
		}
	}
}
