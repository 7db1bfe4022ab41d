package complexity

import (
	"strings"
	"testing"
)

func TestBoilerplateDoesNotDecide(t *testing.T) {
	rules := strings.Repeat(document, 30)
	for name, parts := range map[string][]string{
		"reminders":          {"<system-reminder>\n" + rules + "</system-reminder>\nWORDS\n<system-reminder>" + rules + "</system-reminder>"},
		"separate reminders": {"<system-reminder>" + rules + "</system-reminder>", "WORDS", "<system-reminder>hi</system-reminder>"},
		"a huge reminder":    {"<system-reminder>" + strings.Repeat(rules, 200) + "</system-reminder>WORDS"},
		"words before one":   {"WORDS", "<system-reminder>" + strings.Repeat(rules, 200) + "</system-reminder>"},
		"project rules": {
			"# AGENTS.md instructions for /src\n\n<INSTRUCTIONS>\n" + rules + "</INSTRUCTIONS>",
			"<environment_context>\n<cwd>/src</cwd>\n</environment_context>", "WORDS",
		},
		"unmarked rules":  {"# AGENTS.md\n" + rules + "Use <b>bold</b>.", "WORDS"},
		"a query":         {"<user_info>linux</user_info>\n" + rules + "<user_query>\nWORDS\n</user_query>"},
		"a query apart":   {rules, "<user_query>WORDS</user_query>", rules},
		"a task":          {"<task>\nWORDS\n</task>", "<environment_details>\n# Open Tabs\n" + rules + "</environment_details>"},
		"attributes":      {`<ide_selection file="a.go">` + rules + "</ide_selection> WORDS"},
		"an editor":       {"# Context from my IDE setup:\n\n## Open tabs:\n" + rules + "## My request for Codex:\nWORDS"},
		"bridge metadata": {"Conversation info (untrusted metadata):\r\n```json\r\n{\"id\": 1}\r\n```\r\n\r\nSender (untrusted metadata):\n```json\n{}\n```\n\nWORDS"},
		"a bridge stamp":  {"[Telegram Ann 2026-01-05 09:30 UTC] WORDS\n[message_id: 7]"},
	} {
		for _, words := range []string{"hi", lookUp, proof} {
			var c Conversation
			for _, part := range parts {
				c.Messages = append(c.Messages, Message{User: true, Text: strings.Replace(part, "WORDS", words, 1)})
			}
			if got, want := Classify(c, 0), Classify(chat(words), 0); got != want {
				t.Errorf("%s around %q: %+v, want %+v", name, words, got, want)
			}
		}
	}
}

func TestTheUsersOwnMarkupStays(t *testing.T) {
	for _, text := range []string{
		"Fix <div>this</div>, where a < b.",
		"What does a <system-reminder> tag do?",
		"Convert to JSON: <list><task>buy milk</task></list>",
		"[x for x in a[1:]] is slow",
		"<instructions>\nProve that 7 is prime.\n</instructions>",
	} {
		if got, _ := LastWords(chat(text).Messages); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestATurnOfBoilerplateAloneIsPassedOver(t *testing.T) {
	if got := Classify(chat(design, plan, "<system-reminder>The date changed.</system-reminder>"), 0); got.Tier != Complex {
		t.Errorf("%+v", got)
	}
}
