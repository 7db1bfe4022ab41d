package translate

import "slices"

// noResult answers a call whose result the client never sent, as when its user interrupted it.
const noResult = "The call was interrupted, and has no result."

// pairCalls puts each call's result right after its message, as OpenAI and Anthropic both require.
// A call without a result gets one, and a result without a call becomes the user's words.
func (r *Request) pairCalls() {
	paired := make([]Message, 0, len(r.Messages))
	var calls []Call
	var open map[string]int // how many of those calls await a result, by id
	var waiting []Message   // what came between the calls and their last result
	finish := func() {
		for _, c := range calls {
			if open[c.ID] > 0 {
				open[c.ID]--
				paired = append(paired, Message{Role: "tool", CallID: c.ID, Parts: Text(noResult)})
			}
		}
		paired, waiting = append(paired, waiting...), nil
	}
	for _, m := range r.Messages {
		switch {
		case m.Role == "assistant":
			finish()
			paired, calls, open = append(paired, m), m.Calls, map[string]int{}
			for _, c := range calls {
				open[c.ID]++
			}
		case m.Role != "tool":
			waiting = append(waiting, m)
		case open[m.CallID] > 0:
			open[m.CallID]--
			paired = append(paired, m)
		default:
			waiting = append(waiting, Message{Role: "user", Parts: slices.Concat(Text("The result of an earlier tool call:"), m.Parts)})
		}
	}
	finish()
	r.Messages = paired
}

// InToolLoop reports whether the model's last message holds calls.
func (r *Request) InToolLoop() bool {
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == "assistant" {
			return len(m.Calls) > 0
		}
	}
	return false
}
