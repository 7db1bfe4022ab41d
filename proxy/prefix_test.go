package proxy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/internal/governor"
)

// boundModel rejects its thinking once anything before it has changed.
const boundModel = "anthropic/claude-opus-5-5"

func (c *client) thinkingSent() int {
	return int(c.sent[len(c.sent)-1].Get(`messages.#.content|@flatten|#(type=="thinking")#|#`).Int())
}

func TestTheHintAndLoopNotesStayWhereTheyWereFirstSent(t *testing.T) {
	for api, named := range map[string]string{"messages": boundModel, "chat": "openai/gpt-4o", "responses": "openai/gpt-6.2-sol"} {
		for _, inResult := range []bool{false, true} {
			c := newWorld(t, "", "").newClient(api, named, "lookup")
			c.say("Look it up.")
			for range 4 {
				c.round("lookup", "{}", "nothing")
			}
			if inResult {
				c.round("lookup", `{"q":"who"}`, "ask "+email)
			}
			c.finish()
			c.say("Write to " + email + ".")
			c.finish()

			// Another replica takes over.
			c.world = newWorld(t, "", "")
			c.say("Thanks.")
			c.finish()
			c.noneRejected()
			body := string(c.sent[len(c.sent)-1].Body)
			equal(t, api+": changes", c.changes(), 0)
			equal(t, api+": hints", strings.Count(body, "replaced by placeholders"), 1)
			equal(t, api+": loop notes", strings.Count(body, governor.LoopNote), 2)
			if api == "messages" {
				equal(t, "thinking blocks", c.thinkingSent(), len(c.sent)-1)
			}
		}
	}
}

func TestAValueFoundLaterCostsOnlyTheThinkingThatSawIt(t *testing.T) {
	const key = "k9Xq27LmVt4Zr8Wp"
	c := newWorld(t, "", "").newClient("messages", boundModel, "lookup")
	for _, text := range []string{"Hello.", "I saw " + key + " there.", "Go on.", "api_key=" + key, "And?", "Thanks."} {
		c.say(text)
		c.finish()
	}
	c.noneRejected()
	lacks(t, string(c.sent[3].Body), key)
	equal(t, "changes", c.changes(), 1)
	equal(t, "thinking blocks: those of turns 1, 4 and 5", c.thinkingSent(), 3)
}

func TestTrimmingDropsTheThinkingThatReadTheWholeResult(t *testing.T) {
	c := newWorld(t, "", "governor: {trim: true}").newClient("messages", boundModel, "lookup")
	c.say("Look it all up.")
	for i := range 12 {
		c.round("lookup", fmt.Sprintf(`{"q":"%d"}`, i), strings.Repeat(fmt.Sprintln("line", i), 200))
	}
	c.finish()
	c.noneRejected()
	holds(t, string(c.sent[12].Body), "sluice removed")
	equal(t, "changes, one for each step", c.changes(), 2)
	equal(t, "thinking blocks: the first, and the two since the last step", c.thinkingSent(), 3)
}

func TestSelectedToolsChangeOnlyWhenATurnNeedsAnother(t *testing.T) {
	c := newWorld(t, "", "governor: {max_tools: 1}").newClient("messages", boundModel, "list_files", "get_weather", "send_mail")
	for i, turn := range [][2]string{{"How is the weather?", "get_weather"}, {"And tomorrow?", "get_weather"}, {"Send that by mail.", "send_mail"}, {"Thanks.", "send_mail"}} {
		c.say(turn[0])
		c.finish()
		equal(t, turn[0], c.sent[i].Get("tools.#.name").Raw, `["`+turn[1]+`"]`)
	}
	c.noneRejected()
	equal(t, "changes", c.changes(), 1)
	equal(t, "thinking blocks", c.thinkingSent(), 1)
}

func TestAChangeThatCouldNotBeForeseenIsRetriedWithoutThinking(t *testing.T) {
	c := newWorld(t, "", "").newClient("messages", boundModel, "lookup")
	c.say("Tell me of Bluebird.")
	c.finish()
	c.world = newWorld(t, "", "privacy: {rules: {keywords: {S2: [Bluebird]}}}")
	c.say("Go on.")
	c.finish()
	equal(t, "rejections", len(c.clouds["anthropic"].Rejections()), 1)
	equal(t, "thinking blocks", c.thinkingSent(), 0)
	lacks(t, c.clouds["anthropic"].Recording(), "Bluebird")
}
