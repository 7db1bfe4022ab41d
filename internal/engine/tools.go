package engine

import (
	"slices"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/governor"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/router"
)

// selectTools keeps the n tools that suit the turn's own words best, and those in use.
func (j *Job) selectTools(n int) {
	req := j.Request
	best, changedAt := j.bestTools(n)
	needed := map[string]bool{"": true} // a tool without a name is the provider's own
	for _, call := range req.Calls {
		needed[call.Name] = true
	}
	addStrings(needed, req.Root.Get("tool_choice"))
	addStrings(needed, req.Root.Get("function_call"))
	edits := req.KeepTools(func(i int) bool {
		_, isBest := slices.BinarySearch(best, i)
		return isBest || needed[req.Definitions[i].Name]
	})
	if len(edits) > 0 {
		j.Draft.Edits = append(j.Draft.Edits, edits...)
		j.Tally.note("tools_selected")
	}
	j.changedSince(-1, slices.IndexFunc(req.Messages, func(m dialect.Message) bool { return m.Turn == changedAt }))
}

// bestTools replays the selection for each turn, and returns the last with the turn that made it. A new list
// costs the provider's whole cache, so the old one stays until a turn's words match a tool that it lacks.
func (j *Job) bestTools(n int) (best []int, changedAt int) {
	req := j.Request
	described := make([]string, len(req.Definitions))
	for i, tool := range req.Definitions {
		described[i] = tool.Name + "\n" + tool.Description
	}
	queries := make([][]byte, req.Turn+1)
	for i := range req.Texts {
		if t := &req.Texts[i]; t.Source == router.UserMessage && !t.FollowsCall {
			queries[t.Turn] = append(append(queries[t.Turn], t.Value...), '\n')
		}
	}
	const mostTurns = 256 // beyond these, the replay starts anew at every such multiple
	index := governor.NewToolIndex(described)
	for turn := max(req.Turn/mostTurns*mostTurns, min(req.Turn, 1)); turn <= req.Turn; turn++ {
		ranked, matching := index.Rank(string(queries[turn]))
		if best == nil || slices.ContainsFunc(ranked[:min(matching, n)], func(i int) bool { return !slices.Contains(best, i) }) {
			best, changedAt = slices.Sorted(slices.Values(ranked[:n])), turn
		}
	}
	return best, changedAt
}

// addStrings adds every string in v, at any depth, to the set.
func addStrings(set map[string]bool, v jsonscan.Value) {
	set[v.Str()] = true
	for child := range v.All() {
		addStrings(set, child)
	}
}
