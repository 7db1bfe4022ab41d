package redact

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/detect"
)

func TestIndexFindsWholeTokensInTheSameCase(t *testing.T) {
	var x Index
	for _, value := range []string{"Okonkwo", "Okonkwo Adeyemi", "Will", "postgres", "欧阳明", "a-value-longer-than-the-head-of-any"} {
		x.Add(detect.Person, value)
	}
	for text, want := range map[string][]string{
		"Okonkwo, okonkwo, OkonkwoDB, McOkonkwo": {"Okonkwo"},
		`Okonkwo Adeyemi\nOkonkwo%20Okonkwo`:     {"Okonkwo Adeyemi", "Okonkwo", "Okonkwo"},
		"Will postgres start?":                   nil,
		"请问欧阳明在吗":                                {"欧阳明"},
		"(a-value-longer-than-the-head-of-any)":  {"a-value-longer-than-the-head-of-any"},
	} {
		var got []string
		for _, f := range x.Find(text) {
			got = append(got, text[f.Start:f.End])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestIndexFindsAValueOfAnySizeAtEveryOffset(t *testing.T) {
	const value = "a7x-of-more-than-twenty-four-bytes"
	for size := minValue; size <= len(value); size++ {
		var x Index
		x.Add(detect.Email, value[:size])
		for offset := range 3 * maxStride {
			if found := x.Find(strings.Repeat(" ", offset) + value[:size]); len(found) != 1 || found[0].Start != offset {
				t.Errorf("%d bytes at %d: %v", size, offset, found)
			}
		}
	}
}

func TestIndexFindsValuesThatRanIntoOtherText(t *testing.T) {
	var x Index
	x.Add(detect.Password, "Xk7mQ2vLp9z")
	x.Add(detect.Person, "Anja")
	x.Add(detect.Person, "Maria Gonzalez")
	x.Add(detect.NationalID, "4821937")
	for text, want := range map[string][2]bool{ // in any text; in a model's
		"7z x -pXk7mQ2vLp9z a.7z": {true, true},
		"\x1b[1;31mAnja\x1b[0m":   {true, true},
		"Anjas Antrag":            {false, true},
		"Anja2024":                {false, true},
		"getAnjaRow, Anjal":       {false, false},
		"Maria Gonzalezovi":       {false, true},
		"idX4821937":              {false, true},
		"Anjanette":               {false, false},
		"148219370":               {false, false},
	} {
		if got := [2]bool{len(x.Find(text)) > 0, len(x.FindRestored(text)) > 0}; got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestANameIsNotFoundInsideAWordOfAScriptWithoutSpaces(t *testing.T) {
	var x Index
	for _, name := range []string{"지원", "이민정", "ジョン", "高"} {
		x.Add(detect.Person, name)
	}
	for text, want := range map[string]int{"지원이는 고객이민정님과 ジョンさんと高さん": 4, "지원금, 기술지원, 이민정책, バージョン, 提高": 0} {
		if found, restored := x.Find(text), x.FindRestored(text); len(found) != want || len(restored) != want {
			t.Errorf("%s: found %v and %v", text, found, restored)
		}
	}
}

func TestIndexLeavesOutOnlyWhatIsCovered(t *testing.T) {
	var x Index
	x.Add(detect.Person, "Okonkwo Adeyemi")
	const text = "Okonkwo Adeyemi, Okonkwo Adeyemi, Okonkwo Adeyemi"
	found := x.Find(text, detect.Finding{End: 15}, detect.Finding{Start: 17, End: 24})
	if len(found) != 2 || found[0].Start != 17 || found[1].Start != 34 {
		t.Errorf("found %v", found)
	}
}

func TestMemoryAndArchiveForgetTheOldest(t *testing.T) {
	var m Memory
	var a Archive
	vault := newVault()
	for i := range 2*generationValues + 1 {
		vault.Marker(detect.Secret, "token-"+strconv.Itoa(i))
		m.Remember(vault.Entries()[i])
	}
	a.Keep(vault.Entries())
	for i, want := range map[int]bool{0: false, generationValues: true, 2 * generationValues: true} {
		e := vault.Entries()[i]
		if _, kept := a.Recall(e.suffix()); kept != want || (len(m.Find(e.Value)) > 0) != want {
			t.Errorf("value %d: known should be %v", i, want)
		}
	}
}

func TestARepetitiveTextIsHiddenWithoutTryingEveryPlace(t *testing.T) {
	var x Index
	x.Add(detect.Person, strings.Repeat("Ana Ruiz ", 50_000)+"Ana")
	text := "Hello " + strings.Repeat("Ana Ruiz ", 100_000)
	found := x.Find(text)
	if merged := detect.Merge(found); len(found) > 10_000 || len(merged) != 1 || merged[0].Start != len("Hello ") || merged[0].End != len(text) {
		t.Errorf("%d findings, merged into %v", len(found), merged)
	}
}

// Tokens share their first bytes and differ in length, as those in a real log do.
func TestManyValuesWithOneHeadAreEachFoundExactly(t *testing.T) {
	var x Index
	var log strings.Builder
	const tokens = 1000
	for i := range tokens {
		token := fmt.Sprintf("eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.%d%s", i, strings.Repeat("q", 200+i))
		x.Add(detect.Secret, token)
		log.WriteString("GET / " + token + " 200\n")
	}
	found := x.Find(log.String())
	if len(found) != tokens || found[tokens-1].End != log.Len()-len(" 200\n") {
		t.Errorf("%d findings", len(found))
	}
}
