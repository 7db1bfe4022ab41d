package proxy_test

import (
	"net/http"
	"testing"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
	"github.com/sluice-proxy/sluice/internal/store/storetest"
)

const safeQuestion = "What is in the safe?"

func says(text string) func(fakecloud.Request) fakecloud.Reply {
	return func(fakecloud.Request) fakecloud.Reply { return fakecloud.Reply{Text: text} }
}

// answerPrivately has the local model give an answer to safeQuestion with an S3 record in view.
func (r *rig) answerPrivately(answer string) {
	r.t.Helper()
	r.converse("m", list{user("The safe has canary")}, "X-Sluice-Level", "S3")
	r.settle()
	r.home.Script = says(answer)
	equal(r.t, "notes", r.converse("home/small", list{user(safeQuestion)}).Header.Get("X-Sluice-Recalled") != "", true)
	r.settle()
}

func TestAPrivateAnswerStaysOffTheCloudOutsideItsTurn(t *testing.T) {
	for _, answer := range []string{"A canary.", "The safe in the cellar holds a canary, as you told me earlier today."} {
		r := memoryRig(t, newMemoryStore(t), "")
		r.answerPrivately(answer)
		whole := list{user(safeQuestion), assistant(answer), user("Tell a joke")}

		for _, space := range []string{"work", "off"} { // the client keeps only its latest messages
			resp := r.converse("m", whole[1:], memoryHeader, space)
			equal(t, "the model", resp.Header.Get("X-Sluice-Model"), "openai/m")
			holds(t, string(last(t, r.openai).Body), "Tell a joke", "withheld")
		}
		for _, path := range []string{"/v1/responses/compact", "/v1/responses/input_tokens"} {
			equal(t, path, r.post(path, obj{"model": "m", "input": whole}).StatusCode, http.StatusOK)
			sent := string(last(t, r.openai).Body)
			holds(t, sent, "Tell a joke", "This exchange is private")
			lacks(t, sent, "canary")
		}
		if len(answer) > 40 { // a short text that no model is said to have written could be anybody's
			equal(t, "speech", r.post("/v1/audio/speech", obj{"model": "tts-1", "voice": "alloy", "input": answer}).StatusCode, http.StatusForbidden)
			equal(t, "embeddings", r.post("/v1/embeddings", obj{"model": "e", "input": list{answer}}).StatusCode, http.StatusForbidden)
			r.converse("m", append(list{user("Ask a subagent")}, toolRound("call_1", "task", obj{}, answer)...), memoryHeader, "off")
			holds(t, string(last(t, r.openai).Body), "withheld this tool result")
		}

		// What a local model makes of it is private in turn.
		r.home.Script = says("Once more, for all who have not been listening: it is a canary.")
		later := list{assistant(answer), user("Say that again")}
		again := r.converse("home/small", later, memoryHeader, "off").get("choices.0.message.content").Str
		holds(t, string(last(t, r.home).Body), answer)
		r.settle()
		r.converse("m", list{later[1], assistant(again), user("Thanks")}, memoryHeader, "off")
		lacks(t, r.cloudSaw(), "canary")
	}
}

func TestAPrivateCallStaysOffTheCloudOutsideItsTurn(t *testing.T) {
	r := memoryRig(t, newMemoryStore(t), "")
	r.answerPrivately("Yes.")
	r.home.Script = func(fakecloud.Request) fakecloud.Reply {
		return fakecloud.Reply{Calls: []fakecloud.Call{{Name: "feed", Arguments: `{"bird":"canary"}`}}}
	}
	r.converse("home/small", list{user("Feed what is in the safe")})
	r.settle()
	r.converse("m", append(toolRound("call_1", "feed", obj{"bird": "canary"}, "The canary is fed"), user("Tell a joke")))
	holds(t, string(last(t, r.openai).Body), "Tell a joke")
	lacks(t, r.cloudSaw(), "canary")
}

func TestAPrivateAnswerIsInNoTrial(t *testing.T) {
	r := &trialRig{running: runWith(t, `
store: {url: "sqlite:m.db"}
memory: {enabled: true, timeout: 20s}
providers: {anthropic: {api_key: k}}
routing: {tiers: {SIMPLE: home/small, COMPLEX: home/large}}
prices: {home/large: {input: 1, output: 1}, anthropic/claude-judge: {input: 1, output: 1}}
trials: {sample_rate: 1, daily_budget: 5, judge: anthropic/claude-judge}`)}
	r.script(says("Noted."))
	r.answerPrivately("A canary.")
	r.home.Script = says("Hello.")
	r.tried("large") // such a request is sampled
	r.converse("large", list{user(safeQuestion), assistant("A canary."), user("Hello")}, memoryHeader, "off", "X-Sluice-Tier", "SIMPLE")
	holds(t, r.home.Recording(), "A canary.")
	r.tried("large")
	r.stop()
	equal(t, "trials", r.logged(`trial"`), 2)
	lacks(t, r.cloudSaw(), "canary")
}

func TestACutPrivateAnswerStaysOffTheCloudWhileTheStoreIsDown(t *testing.T) {
	db := storetest.NewPostgres(t)
	r := memoryRig(t, db.URL, "")
	r.answerPrivately("It is a canary, and the rest of this answer was stopped by the user.")
	db.Crash()
	r.converse("m", list{user(safeQuestion), assistant("It is a canary, and"), user("Tell a joke")})
	lacks(t, r.cloudSaw(), "canary")
	db.Start() // or closing would wait for the last writes
}

func TestAPastedMailIsNotRecalledInItsEncoding(t *testing.T) {
	r := memoryRig(t, newMemoryStore(t), "")
	const encoded = "priya=2Enair=40nair=2Eexample"
	mail := "Content-Type: text/plain\nContent-Transfer-Encoding: quoted-printable\n\nWrite to " + encoded + " about it.\n"
	r.converse("m", list{user("The plumber sent this:\n\n" + mail)})
	r.tool("work", "add", obj{"text": "The roofer sent this:\n\n" + mail})
	r.settle()
	for _, sender := range []string{"plumber", "roofer"} {
		r.converse("m", list{user("What has the " + sender + " sent?")})
		holds(t, string(last(t, r.openai).Body), "The "+sender+" sent this")
	}
	lacks(t, r.cloudSaw()+r.tool("work", "export", obj{}), "priya")
}

func TestAValueIsHiddenEverywhereInItsRecord(t *testing.T) {
	url := newMemoryStore(t)
	before := memoryRig(t, url, "privacy: {kinds: {NATIONAL_ID: S1}}")
	before.tool("work", "add", obj{"text": "Her passport number is C01X00T47.\n\nWe went for a long walk by the river, and came home late in the evening. Type C01X00T47, which opens the shed too"})
	r := memoryRig(t, url, "")
	r.tool("work", "add", obj{"text": "My dentist is Annegret Kowalczyk.\n\nWe went for a long walk by the river, and came home late in the evening. The folder Kowalczyk opens the barn too"})
	clean := r.tool("work", "export", obj{})
	holds(t, clean, "opens the shed", "opens the barn")
	lacks(t, clean, "C01X00T47", "Kowalczyk")
}

func TestAValueFromANoteStaysHiddenInALocalAnswer(t *testing.T) {
	r := memoryRig(t, newMemoryStore(t), "")
	r.tool("work", "add", obj{"text": "The depot gate takes my passport number 48219377"})
	r.home.Script = says("Type 48219377.")
	question := user("How do I open the depot gate?")
	equal(t, "notes", r.converse("home/small", list{question}).Header.Get("X-Sluice-Recalled"), "1")
	r.converse("m", list{question, assistant("Type 48219377."), user("Thanks")}, memoryHeader, "off")
	lacks(t, r.cloudSaw(), "48219377")
}

func TestNotesPassTheRoutersOfTheRequestThatRecallsThem(t *testing.T) {
	r := memoryRig(t, newMemoryStore(t), `
auth: {keys: [{key: client-key, name: intern}]}
routers:
  - {when: 'model == "risky" && text contains "Bluebird"', block: true}
  - {when: 'headers["X-Region"] == "abroad" && text contains "Bluebird"', level: S3}
  - {when: 'client == "intern" && text contains "Redwing"', level: S3}`)
	r.tool("work", "add", obj{"text": "The merger is called Bluebird"})
	r.tool("work", "add", obj{"text": "The lawsuit is called Redwing"})
	merger := list{user("What is the merger called?")}
	r.converse("risky", merger)
	r.converse("m", merger, "X-Region", "abroad")
	r.converse("m", list{user("Which lawsuit?")})
	lacks(t, r.cloudSaw(), "Bluebird", "Redwing")
	lacks(t, r.tool("work", "export", obj{}), "Redwing")
	r.converse("m", merger)
	holds(t, r.cloudSaw(), "Bluebird")
}

func TestMemoryHidesValuesInOtherLanguages(t *testing.T) {
	for _, style := range []string{"marker", "natural"} {
		for _, c := range []struct {
			said, question, kept string
			values               []string
		}{
			{"Meine Zahnärztin heißt Frau Annegret Kowalczyk, Telefon +49 30 91827364.", "Wie heißt meine Zahnärztin?", "Zahnärztin heißt", []string{"Annegret", "Kowalczyk", "91827364"}},
			{"Моего стоматолога зовут Аркадий Воронцов, телефон +7 916 482-19-37.", "Как зовут моего стоматолога?", "стоматолога зовут", []string{"Аркади", "Воронцов", "482-19-37"}},
			{"我的牙医叫王建国，电话是13812345678。", "我的牙医叫什么？", "我的牙医叫", []string{"王建国", "13812345678"}},
		} {
			r := memoryRig(t, newMemoryStore(t), "redact: {style: "+style+"}")
			r.script(fakecloud.Echo)
			r.converse("m", list{user(c.said)})
			lacks(t, r.cloudSaw(), c.values...)
			r.settle()
			r.script(func(req fakecloud.Request) fakecloud.Reply {
				return fakecloud.Reply{Text: req.Get(`messages.#(role=="user").content`).Str}
			})
			answer := r.converse("m", list{user(c.question)}).get("choices.0.message.content").Str
			holds(t, answer, append(c.values, notesTag, c.kept)...)
			r.converse("m", list{user(c.question), assistant(answer), user("OK")})
			r.settle()
			lacks(t, r.cloudSaw()+r.tool("work", "export", obj{}), c.values...)
		}
	}
}
