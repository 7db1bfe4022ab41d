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

// Loop judges the calls of the current user turn, in order. The last call earns
// a Note once it has come with the same result repeats times, each repeat
// within window calls, and a Stop at three times as many. A call not seen
// before starts every count again.
func Loop(calls []Round, repeats, window int) Verdict {
	if repeats <= 0 || len(calls) < repeats {
		return None
	}
	// Nearly always the last result is new, and no arguments need be read.
	final := calls[len(calls)-1]
	if repeats > 1 && !slices.ContainsFunc(calls[:len(calls)-1], func(x Round) bool { return x.Name == final.Name && x.Result == final.Result }) {
		return None
	}
	type history struct {
		result string
		at     []int // where it came with that result
	}
	seed, seen := maphash.MakeSeed(), map[uint64]*history{}
	var last *history
	start := 0
	for i, call := range calls {
		key := maphash.String(seed, canonical(call.Call))
		if last = seen[key]; last == nil {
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
	}
	count, recent := 0, 0
	for _, at := range last.at {
		if at >= start {
			count++
			if at >= len(calls)-window {
				recent++
			}
		}
	}
	switch {
	case recent < repeats:
		return None
	case count >= 3*repeats:
		return Stop
	}
	return Note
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
