package jsonscan

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/sluice-proxy/sluice/internal/seeded"
)

func decode(v Value) any {
	switch v.Kind() {
	case Object:
		members := map[string]any{}
		for m := range v.All() {
			members[m.Key()] = decode(v.Get(m.Key()))
		}
		return members
	case Array:
		elements := []any{}
		for e := range v.All() {
			elements = append(elements, decode(e))
		}
		return elements
	case String:
		return v.Str()
	case Number:
		return json.Number(v.Raw())
	case Bool:
		return v.True()
	}
	return nil
}

func FuzzParseAgreesWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{`{"a":[1,"x\n\ud83d\ude00",{"\u0062":null}],"":true}`, ` [ ] `, `"\ud83d"`, `{"a":1,"a":2}`, `-1e9`, `[1,]`, `{} x`, `["a long string, \t\"with\" escapes \u00C9\\ in every word\n", 0.5E+1]`, "\"01234567\x01\"", `{"a":1,}`, `"\ud83d\uZZZZ"`, `"\n! #        \`, `01`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, src []byte) { checkAgainstTheStandardLibrary(t, src) })
}

func checkAgainstTheStandardLibrary(t interface{ Fatalf(string, ...any) }, src []byte) {
	v, err := Parse(src)
	if err != nil {
		if json.Valid(src) && (strings.Contains(err.Error(), "invalid JSON") || strings.Contains(err.Error(), "early")) {
			t.Fatalf("valid JSON refused: %v", err)
		}
		return
	}
	var want any
	dec := json.NewDecoder(strings.NewReader(string(src)))
	dec.UseNumber()
	if err := dec.Decode(&want); err != nil || !json.Valid(src) {
		t.Fatalf("invalid JSON accepted: %v", err)
	}
	if got := decode(v); !reflect.DeepEqual(got, want) {
		t.Fatalf("got %#v, want %#v", got, want)
	}
}

// Long strings are decoded in blocks, whose borders any escape or mistake may straddle.
func TestLongStringsAgreeWithTheStandardLibrary(t *testing.T) {
	good := []string{"a", "u", "#", "]", " ", "some plain words", strings.Repeat("x", 61), "é", `\n`, `\"`, `\\`, `\/`, `\u00e9`, `\ud83d\ude00`, `\ud83d`, `","`}
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(rapid.SampledFrom(good), 50, 300).Draw(t, "parts")
		checkAgainstTheStandardLibrary(t, []byte(`["`+strings.Join(parts, "")+`"]`))
		parts[rapid.IntRange(0, 49).Draw(t, "at")] = rapid.SampledFrom([]string{"\n", "\x1f", `\x`, `\u12`, `"`}).Draw(t, "mistake")
		checkAgainstTheStandardLibrary(t, []byte(`["`+strings.Join(parts, "")+`"]`))
	})
}

func TestParseRefusalsQuoteNothing(t *testing.T) {
	for src, want := range map[string]string{
		`{"secret":1,"s\u0065cret":2}`:  "duplicate key at byte 12",
		"{\"secret\":\"\xff\"}":         "invalid UTF-8",
		`{"secret":`:                    "the JSON ends too early",
		``:                              "the JSON ends too early",
		`{"secret":x}`:                  "invalid JSON at byte 10",
		`{} {"secret":1}`:               "unexpected text after the JSON value, at byte 3",
		strings.Repeat("[", MaxDepth+1): "nested more than 200 levels deep",
	} {
		if _, err := Parse([]byte(src)); err == nil || err.Error() != want {
			t.Errorf("Parse(%.30q) = %v, want %s", src, err, want)
		}
	}
}

func TestWithinEditsOnlyTheChosenCharacters(t *testing.T) {
	spellings := []string{"a", "é", "😀", `\n`, `\"`, `\\`, `\/`, `\u00e9`, `\ud83d\ude00`, `\ud83d`, `\u0041`}
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOf(rapid.SampledFrom(spellings)).Draw(t, "parts")
		src := []byte(`"` + strings.Join(parts, "") + `"`)
		var edits []Edit
		at := 0
		for i, part := range parts {
			alone, _ := Parse([]byte(`"` + part + `"`))
			size := len(alone.Str())
			if rapid.Bool().Draw(t, "edit") {
				edits, parts[i] = append(edits, Edit{at, at + size, `<">`}), `<\">`
			}
			at += size
		}
		v, err := Parse(src)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := string(splice(t, src, v.Within(edits))), `"`+strings.Join(parts, "")+`"`; got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestRemoveLeavesValidJSON(t *testing.T) {
	src := []byte(`{ "a": 1 , "b": [2], "c": "x" ,"d":{} }`)
	v, _ := Parse(src)
	rapid.Check(t, func(t *rapid.T) {
		keys := rapid.SliceOfDistinct(rapid.SampledFrom([]string{"a", "b", "c", "d"}), rapid.ID).Draw(t, "keys")
		// The edit inside "c" must vanish with it.
		edits := append(v.Delete(keys...), v.Get("c").AppendText("y"))
		var got map[string]any
		if err := json.Unmarshal(splice(t, src, edits), &got); err != nil || len(got) != 4-len(keys) {
			t.Fatalf("%s: %v", splice(t, src, edits), err)
		}
		if !slices.Contains(keys, "c") && got["c"] != "xy" {
			t.Fatalf("c = %v", got["c"])
		}
	})
}

func splice(t *rapid.T, src []byte, edits []Edit) []byte {
	out, err := Splice(src, edits)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestEditsThatPartlyOverlapAreAnError(t *testing.T) {
	src := []byte("0123456789")
	for _, edits := range [][]Edit{{{2, 5, "a"}, {4, 7, "b"}}, {{4, 7, "b"}, {3, 4, "c"}, {2, 5, "a"}}} {
		if out, err := Splice(src, edits); !errors.Is(err, ErrOverlap) || len(out) > 0 {
			t.Errorf("Splice(%v) = %q, %v", edits, out, err)
		}
		if out, err := Pieces(src, edits); !errors.Is(err, ErrOverlap) || len(out) > 0 {
			t.Errorf("Pieces(%v) = %q, %v", edits, out, err)
		}
	}
	if out, err := Splice(src, []Edit{{2, 5, "a"}, {3, 5, "inside"}, {5, 7, "b"}}); err != nil || string(out) != "01ab789" {
		t.Errorf("edits that nest or touch give %q, %v", out, err)
	}
}
