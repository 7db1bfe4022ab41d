package governor

import (
	"strconv"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/router"
)

func TestLoop(t *testing.T) {
	// A letter is a call. A capital's result is always the same; a small letter's never is.
	for pattern, want := range map[string]Verdict{
		"": None, "AA": None, "AAA": Note, "AAAAAAAA": Note, "AAAAAAAAA": Stop,
		"ABABABAB": Note, strings.Repeat("AB", 10): Stop, strings.Repeat("ABC", 10): Stop,
		"AAAAAAAABA": None, "AAAB": None, "ABACADAEA": None, "pppppppppp": None,
		strings.Repeat("Wp", 12): None, strings.Repeat("ABCDEFGHIJK", 10): None,
	} {
		var calls []Round
		for i, letter := range pattern {
			call := Round{Call: router.Call{Name: string(letter), Arguments: [2]string{`{"a":1,"b":"x"}`, `{ "b": "\u0078", "a": 1.0 }`}[i%2]}}
			if letter >= 'a' {
				call.Result = strconv.Itoa(i)
			}
			calls = append(calls, call)
		}
		if got := lastVerdict(calls, 3, 10); got != want {
			t.Errorf("%s: got %d, want %d", pattern, got, want)
		}
		if lastVerdict(calls, 0, 10) != None {
			t.Errorf("%s: judged while off", pattern)
		}
	}
}

func TestLoopTellsLargeNumbersApart(t *testing.T) {
	var calls []Round
	for i := range 9 {
		calls = append(calls, Round{Call: router.Call{Name: "get", Arguments: `{"id":1234567890123456780` + strconv.Itoa(i) + `}`}})
	}
	if got := lastVerdict(calls, 3, 10); got != None {
		t.Errorf("got %d", got)
	}
}

func lastVerdict(calls []Round, repeats, window int) Verdict {
	if verdicts := Loops(calls, repeats, window); verdicts != nil {
		return verdicts[len(calls)-1]
	}
	return None
}
