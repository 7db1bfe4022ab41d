package governor

import (
	"hash/maphash"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sluice-proxy/sluice/router"
)

// A Round is a tool call and its result.
type Round struct {
	router.Call
	Result string
	Turn   int // the user's turn that it belongs to
}

// A Verdict says what to do about an agent that repeats itself.
type Verdict int

// The verdicts, in rising order.
const (
	None Verdict = iota
	Note         // add LoopNote for the model
	Stop         // answer with LoopStop
)

// The texts for the model and for the client.
const (
	LoopNote = "You have made the same tool call several times and got the same result each time. Repeating it will not help. Try another approach, or tell the user what blocks you."
	LoopStop = "sluice stopped this turn: the same tool call kept returning the same result. Send a new message to go on."
)

// Loops judges each call of one user turn by the calls up to it, and returns nil if none repeats. A call
// earns a Note once it has come with the same result repeats times, each repeat within window
// calls, and a Stop at three times as many. A call not seen before starts every count again.
func Loops(calls []Round, repeats, window int) []Verdict {
	if repeats <= 0 || len(calls) < repeats || !mayRepeat(calls, repeats, window) {
		return nil
	}
	type history struct {
		result string
		at     []int // where it came with that result
	}
	seed, seen := maphash.MakeSeed(), map[uint64]*history{}
	verdicts, start := make([]Verdict, len(calls)), 0
	for i, call := range calls {
		key := maphash.String(seed, canonical(call.Call))
		last := seen[key]
		if last == nil {
			last, start = &history{result: call.Result}, i
			seen[key] = last
		} else if last.result != call.Result {
			// A changed result counts as progress. It also resets the other calls, such as a sleep between two polls.
			last.result, last.at, start = call.Result, nil, i
		}
		if n := len(last.at); n > 0 && i-last.at[n-1] >= window {
			last.at = nil
		}
		last.at = append(last.at, i)
		countFrom := func(from int) int {
			before, _ := slices.BinarySearch(last.at, from)
			return len(last.at) - before
		}
		switch {
		case countFrom(max(start, i+1-window)) < repeats:
		case countFrom(start) >= 3*repeats:
			verdicts[i] = Stop
		default:
			verdicts[i] = Note
		}
	}
	return verdicts
}

// mayRepeat is a quick look at names and results. Nearly always they differ, and no arguments need be read.
func mayRepeat(calls []Round, repeats, window int) bool {
	for i, call := range calls {
		same := 0
		for _, earlier := range calls[max(i+1-window, 0) : i+1] {
			if earlier.Name == call.Name && earlier.Result == call.Result {
				same++
			}
		}
		if same >= repeats {
			return true
		}
	}
	return false
}

// canonical spells a call the same whatever its arguments' key order and spacing.
func canonical(call router.Call) string {
	value := jsontext.Value(call.Arguments)
	// Integers stay as written: large ids would be rounded into one.
	if value.Canonicalize(jsontext.CanonicalizeRawInts(false)) != nil {
		return call.Name + "\x00" + call.Arguments
	}
	return call.Name + "\x00" + string(value)
}
