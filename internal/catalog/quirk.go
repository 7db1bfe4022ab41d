package catalog

import (
	_ "embed" // for the rules
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
)

// Quirks is a set of ways in which a model departs from its API's usual rules.
type Quirks uint32

// The quirks, in the order of quirkNames.
const (
	// Thinks says that the model reasons unless it is told not to. Its efforts say whether it can be.
	Thinks Quirks = 1 << iota
	// ThinkingBudget says that it takes a budget of thinking tokens, and neither an effort nor adaptive thinking.
	ThinkingBudget
	// ThinkingSwitch says that chat's thinking.type turns its reasoning off, and no effort does.
	ThinkingSwitch
	// BindsThinking says that it rejects a thinking block once anything before that block has changed.
	BindsThinking
	// ToolsNeedResponses says that chat completions rejects its function tools while it reasons.
	ToolsNeedResponses
	// NoForcedTool says that it rejects a tool_choice that requires a call.
	NoForcedTool
	// ReasoningReturns says that each message with tool calls must come back with its reasoning_content.
	ReasoningReturns
	// SignsCalls says that each message with tool calls must come back with its signature.
	SignsCalls
	// ReasoningDetails says that signatures travel in reasoning_details, and not in a call's extra_content.
	ReasoningDetails
	// PlainMessages says that it rejects reasoning and signatures in the messages that it is sent.
	PlainMessages
	// StrictTurns says that call ids are nine letters or digits, that only the assistant
	// may follow a tool's result, and that no system message may follow the assistant.
	StrictTurns
)

var quirkNames = []string{
	"thinks", "thinking-budget", "thinking-switch", "binds-thinking", "tools-need-responses", "no-forced-tool",
	"reasoning-returns", "signs-calls", "reasoning-details", "plain-messages", "strict-turns",
}

// Has reports whether the model has any of these quirks.
func (m *Model) Has(q Quirks) bool { return m.Quirks&q != 0 }

// ParseQuirks reads quirks by their names. It panics on an unknown one, as they come from checked sources.
func ParseQuirks(names ...string) (q Quirks) {
	for _, name := range names {
		i := slices.Index(quirkNames, name)
		if i < 0 {
			panic(fmt.Sprintf("there is no quirk %q", name))
		}
		q |= 1 << i
	}
	return q
}

func (q Quirks) names() (names []string) {
	for i, name := range quirkNames {
		if q&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

//go:embed quirks.txt
var ruleText string

// A rule is a line of quirks.txt.
type rule struct {
	patterns         []string
	add, remove      Quirks
	efforts, rejects []string
}

// forMatching spells a name or a pattern so that path.Match lets * pass a slash.
func forMatching(name string) string { return strings.ToLower(strings.ReplaceAll(name, "/", " ")) }

var rules = sync.OnceValue(func() (all []rule) {
	for line := range strings.Lines(ruleText) {
		patterns, facts, ok := strings.Cut(line, "\t")
		if !ok || line[0] == '#' {
			continue
		}
		var r rule
		for pattern := range strings.FieldsSeq(patterns) {
			r.patterns = append(r.patterns, forMatching(pattern))
		}
		for fact := range strings.FieldsSeq(facts) {
			switch key, value, _ := strings.Cut(fact, "="); {
			case key == "efforts":
				r.efforts = list(value)
			case key == "rejects":
				r.rejects = list(value)
			case key[0] == '-':
				r.remove |= ParseQuirks(key[1:])
			default:
				r.add |= ParseQuirks(key)
			}
		}
		all = append(all, r)
	}
	return all
})

// matches runs on each request for an unknown model, so it first looks for the pattern's opening letters, which is far quicker.
func matches(pattern, name string) bool {
	opening := strings.TrimPrefix(pattern, "*")
	for i := range len(opening) {
		if c := opening[i]; c == '*' || c == '?' || c == '[' {
			opening = opening[:i]
			break
		}
	}
	if !strings.Contains(name, opening) {
		return false
	}
	ok, _ := path.Match(pattern, name) // a test checks the patterns
	return ok
}

// applyRules adds what quirks.txt says of the model's name.
func (m *Model) applyRules() {
	name := forMatching(m.Name)
	for _, r := range rules() {
		if !slices.ContainsFunc(r.patterns, func(pattern string) bool { return matches(pattern, name) }) {
			continue
		}
		if m.Quirks = m.Quirks&^r.remove | r.add; r.efforts != nil {
			m.Efforts = r.efforts
		}
		if r.rejects != nil {
			m.Rejects = r.rejects
		}
	}
}
