package dialect

import (
	"strings"

	"github.com/sluice-proxy/sluice/internal/complexity"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/router"
)

// EndUnansweredTurns starts a new turn wherever the user speaks again after a private text, with no answer in
// between. It reports whether it changed any turn. private holds indexes in Texts. The request must CanWithhold.
//
// A turn normally ends with an answer, so one that was refused would run on into all that the user says next.
// The new words come as a message of their own or, from Claude Code, as one more part of the unanswered message.
func (r *Request) EndUnansweredTurns(private map[int]bool) bool {
	const most = 64 // each renumbers all that follows. Past these, a turn runs on and stays local
	splits := 0
	var turn struct {
		number         int
		private, asked bool // asked: a model was called, on the user's words or on a result
	}
	var message struct {
		index            int
		asked, hasResult bool
	}
	fromAgent := false // a harness has written some of the texts so far
	for i := range r.Texts {
		t, p := &r.Texts[i], &r.places[i]
		if t.Turn == 0 {
			continue
		}
		if t.Turn != turn.number {
			turn.number, turn.private, turn.asked = t.Turn, false, false
		}
		if t.Message != message.index {
			message.index, message.asked, message.hasResult = t.Message, false, false
		}
		isText := t.Source == router.UserMessage && p.value.Exists() && p.base64At == 0 && p.value.Key() != "data"
		speaks := isText && complexity.HasOwnWords(t.Value)
		opensMessage := r.Texts[max(i-1, 0)].Message != t.Message
		// An app's parts are one question, such as a document and what to do with it. Its text after a result may
		// be a note of its own, so that counts only until the turn is over, and then goes with the turn.
		goesOn := message.asked && (fromAgent || message.hasResult && t.Turn == r.Turn) && p.part > r.places[max(i-1, 0)].part
		if splits < most && turn.private && turn.asked && (goesOn && speaks || opensMessage && r.userSpeaksIn(i)) && r.startTurn(i, opensMessage) {
			turn.number, turn.private, turn.asked, splits = t.Turn, false, false, splits+1
		}
		turn.private = turn.private || private[i]
		if speaks || t.Source == router.ToolResult {
			turn.asked, message.asked = true, true
		}
		message.hasResult = message.hasResult || t.Source == router.ToolResult
		fromAgent = fromAgent || isText && !speaks && strings.TrimSpace(t.Value) != ""
	}
	return splits > 0
}

// userSpeaksIn reports whether the message that opens with Texts[first] holds a user's own words, and no tool's result.
func (r *Request) userSpeaksIn(first int) bool {
	for _, t := range r.Texts[first:] {
		if t.Message != r.Texts[first].Message || t.FollowsCall {
			break
		}
		if t.Source == router.UserMessage && complexity.HasOwnWords(t.Value) {
			return true
		}
	}
	return false
}

// startTurn makes Texts[first] the start of a new turn, unless that would part a result from its call.
func (r *Request) startTurn(first int, opensMessage bool) bool {
	at, old := r.Texts[first].Message, r.Texts[first].Turn
	for _, call := range r.Calls {
		if n := len(call.Results); call.Message < at && n > 0 && call.Results[n-1] >= first {
			return false
		}
	}
	if m := &r.Messages[at]; !opensMessage {
		if m.earlierParts == 0 {
			m.earlierTurn = old
		}
		m.earlierParts = r.places[first].part
	}
	for i := first; i < len(r.Texts); i++ {
		if t := &r.Texts[i]; t.Turn >= old {
			t.Turn, t.FollowsCall = t.Turn+1, t.FollowsCall && t.Message != at
		}
	}
	for i := at; i < len(r.Messages); i++ {
		m := &r.Messages[i]
		if m.Turn >= old {
			m.Turn++
		}
		if i > at && m.earlierTurn >= old {
			m.earlierTurn++
		}
	}
	for _, call := range r.Calls {
		if call.Message > at {
			call.Turn++
		}
	}
	if r.SignedTurn > old {
		r.SignedTurn++
	}
	r.Turn++
	return true
}

func (m *Message) withoutEarlierParts() []jsonscan.Edit {
	seen := 0
	return m.Value.Get("content").Remove(func(jsonscan.Value) bool {
		seen++
		return seen <= m.earlierParts
	})
}
