package rules

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var mark = regexp.MustCompile(`(?s)«([A-Z_]+) (.*?)»`)

// cases returns the marked lines of the testdata files.
func cases(t testing.TB) (marked []string) {
	files, _ := filepath.Glob("testdata/*.txt")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
				marked = append(marked, strings.ReplaceAll(line, "⏎", "\n"))
			}
		}
	}
	return marked
}

func TestCases(t *testing.T) {
	for _, marked := range cases(t) {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			marked := strings.ReplaceAll(marked, "\n", lineEnd)
			text := mark.ReplaceAllString(marked, "$2")
			var got []string
			matches, _ := Scan(text)
			slices.SortStableFunc(matches, func(a, b Match) int { return a.Start - b.Start })
			for _, m := range matches {
				got = append(got, fmt.Sprintf("«%s %s»", m.Kind, text[m.Start:m.End]))
			}
			if !slices.Equal(got, mark.FindAllString(marked, -1)) {
				t.Errorf("%q\ngot %q", marked, got)
				break
			}
		}
	}
}

func TestDataFilesNameKnownChecksAndMeanings(t *testing.T) {
	for shape, ids := range load().shapes {
		for _, id := range ids {
			if id.valid == nil {
				t.Errorf("ids.txt: %s has an unknown check", shape)
			}
		}
	}
	for _, stems := range load().cues.slots {
		for _, st := range stems {
			if c := st.value; c.meaning == noCue || c.reach < 1 || c.reach > maxReach {
				t.Errorf("cues.txt: %q has a bad heading", st.pattern)
			}
		}
	}
	for _, stems := range load().keywords.slots {
		for _, st := range stems {
			if st.value == nil {
				t.Errorf("keywords.txt: %q has a bad heading", st.pattern)
			}
			if star := strings.IndexByte(st.pattern, '*'); star >= 0 && star < 4 {
				t.Errorf("keywords.txt: the scanner needs four letters before the ending of %q", st.pattern)
			}
		}
	}
}

func FuzzScan(f *testing.F) {
	for _, marked := range cases(f) {
		f.Add(mark.ReplaceAllString(marked, "$2"), uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, from uint8) {
		checkRanges(t, text, min(int(from), len(text)))
	})
}

// Checks read to both sides of a candidate, so the ends of a text are where they can go wrong.
func TestEveryCutOfEveryCase(t *testing.T) {
	for _, marked := range cases(t) {
		text := mark.ReplaceAllString(marked, "$2")
		for i := range text {
			checkRanges(t, text[:i], 0)
			checkRanges(t, text[i:], 0)
			checkRanges(t, text, i)
		}
	}
}

func checkRanges(t *testing.T, text string, from int) {
	defer func() {
		if r := recover(); r != nil {
			t.Logf("%q", text)
			panic(r)
		}
	}()
	matches, _ := ScanPart(text, from, len(text))
	for _, m := range matches {
		if m.Start < 0 || m.Start >= m.End || m.End > len(text) {
			t.Fatalf("%q: %+v", text, m)
		}
	}
}
