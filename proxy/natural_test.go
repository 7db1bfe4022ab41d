package proxy_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

const (
	natural = "redact: {style: natural}"
	ticket  = "Margaret Okafor (margaret.okafor@acme.com, +1 415-555-2671, born March 14, 1987) paid with " + card + ". OKAFOR is upset."
)

// What the cloud sees of the ticket.
var ticketSeen = regexp.MustCompile(`^(\w+) (\w+) \((\w+)\.(\w+)@\w+\.example, (\+1 4\d\d-\d{3}-\d{4}), born (March \d\d, 1987)\) paid with \[REDACTED:CARD:\w+\]\. (\w+) is upset\.$`)

func TestStandInsGoOutAndValuesComeBackAsTheModelRewroteThem(t *testing.T) {
	eachWay(t, func(t *testing.T, ask func(*rig, string) (response, string, string)) {
		r := newRig(t, natural)
		r.script(func(req fakecloud.Request) fakecloud.Reply {
			seen := ticketSeen.FindStringSubmatch(fakecloud.Echo(req).Text)
			if seen == nil || strings.ToLower(seen[1]) != seen[3] || strings.ToLower(seen[2]) != seen[4] || strings.ToUpper(seen[2]) != seen[7] {
				t.Errorf("the cloud saw %s", fakecloud.Echo(req).Text)
				return fakecloud.Reply{}
			}
			born, _ := time.Parse("January 2, 2006", seen[6])
			phone := strings.NewReplacer("+1 ", "", "-", "").Replace(seen[5])
			return fakecloud.Reply{Piece: 1, Text: "Dear " + seen[1] + ", Ms " + seen[2] + "'s case is open.", Calls: []fakecloud.Call{
				{Name: "save", Arguments: `{"born":"` + born.Format(time.DateOnly) + `","last":"` + seen[2] + `","phone":` + phone + `}`},
			}}
		})
		resp, said, arguments := ask(r, ticket)
		equal(t, "level", resp.Header.Get("X-Sluice-Level"), "S2")
		equal(t, "text", said, "Dear Margaret, Ms Okafor's case is open.")
		equal(t, "arguments", arguments, `{"born":"1987-03-14","last":"Okafor","phone":4155552671}`)
		lacks(t, strings.ToLower(r.cloudSaw()), "margaret", "okafor", "acme", "555-2671", "march 14", card)
	})
}

func TestRestoredPartsGoBackAsTheModelWroteThemOnAnyReplica(t *testing.T) {
	for api, named := range map[string]string{"messages": boundModel, "chat": "openai/gpt-4o", "responses": "openai/gpt-6.2-sol"} {
		c := newWorld(t, "support", "").newClient(api, named, "lookup")
		c.say(ticket)
		c.finish()
		c.round("lookup", `{"user":"okafor","since":"1987-03-14","tel":"4155552671"}`, "found /home/okafor")
		c.finish()
		c.world = newWorld(t, "support", "")
		c.say("Now write to Priya Raman about it.")
		c.finish()
		c.noneRejected()
		equal(t, api+": changes", c.changes(), 0)
		lacks(t, strings.ToLower(string(c.sent[len(c.sent)-1].Body)), "okafor", "1987-03-14", "4155552671", "priya")
	}
}

func TestAnIndexAndAQueryAgreeOnStandIns(t *testing.T) {
	indexer, querier := newRig(t, natural), newRig(t, natural)
	indexer.post("/v1/embeddings", obj{"model": "e", "input": list{"Priya Raman renewed.", "Our customer Margaret Okafor cancelled."}})
	querier.post("/v1/embeddings", obj{"model": "e", "input": "Why did Mrs Okafor cancel?"})
	family := strings.Fields(last(t, indexer.openai).Get("input.1").Str)[3]
	equal(t, "query", last(t, querier.openai).Get("input").Str, "Why did Mrs "+family+" cancel?")
	lacks(t, family, "Okafor", "REDACTED")
}

func TestStandInsOfTurnsThatTheProviderKeepsAreRestored(t *testing.T) {
	r := newRig(t, natural)
	first := r.post("/v1/responses", obj{"model": "m", "input": "Please call Margaret Okafor."})
	said := last(t, r.openai).Get("input").Str
	r.script(func(fakecloud.Request) fakecloud.Reply { return fakecloud.Reply{Text: said} })
	second := r.post("/v1/responses", obj{"model": "m", "input": "What did I say?", "previous_response_id": first.get("id").Str})
	equal(t, "answer", second.get(dialects["responses"].text).Str, "Please call Margaret Okafor.")
}

func TestAPartOfANameStaysInAnAllowedValue(t *testing.T) {
	r := newRig(t, natural+"\nprivacy: {allow: [Okafor Logistics]}")
	r.chat("m", "Margaret Okafor left Okafor Logistics.")
	holds(t, r.cloudSaw(), " left Okafor Logistics.")
	lacks(t, r.cloudSaw(), "Margaret", "Okafor left")
}

func TestAQueryThatIsLittleMoreThanANameFindsItsDocument(t *testing.T) {
	r := newRig(t, natural+"\nprivacy: {allow: [Baumann]}")
	r.post("/v1/embeddings", obj{"model": "e", "input": "Our customer Margaret Okafor cancelled."})
	seen := strings.Fields(last(t, r.openai).Get("input").Str)
	given, family := strings.ToLower(seen[2]), seen[3]
	for query, want := range map[string]string{
		"Okafor":                         family,
		"anything from okafor?":          "anything from " + strings.ToLower(family) + "?",
		"what did margaret okafor order": "what did " + given + " " + strings.ToLower(family) + " order",
		"baumann ticket":                 "baumann ticket",
	} {
		r.post("/v1/embeddings", obj{"model": "e", "input": query})
		equal(t, "query", last(t, r.openai).Get("input").Str, want)
	}
}

func TestABirthDateHasItsStandInAnywhereInABatch(t *testing.T) {
	r := newRig(t, natural)
	var inputs list
	for month := range 400 {
		inputs = append(inputs, "Date of birth: "+time.Date(1960, time.Month(month), 14, 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
	}
	r.post("/v1/embeddings", obj{"model": "e", "input": inputs})
	inBatch := last(t, r.openai).Get("input.399").Str
	r.post("/v1/embeddings", obj{"model": "e", "input": inputs[399]})
	equal(t, "the last input", inBatch, last(t, r.openai).Get("input").Str)
	lacks(t, r.cloudSaw(), "-14", "REDACTED")
}

func TestANameStaysInAnAllowedMailbox(t *testing.T) {
	const text = "Write to Margaret Okafor at margaret.okafor@acme.example."
	r := newRig(t, natural+"\nprivacy: {allow: ['*@acme.example']}")
	r.chat("m", text)
	holds(t, string(last(t, r.openai).Body), " at margaret.okafor@acme.example.")
	r.post("/v1/embeddings", obj{"model": "e", "input": text})
	holds(t, string(last(t, r.openai).Body), " at margaret.okafor@acme.example.")
	lacks(t, r.cloudSaw(), "Margaret", "Okafor")
}
