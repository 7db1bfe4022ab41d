package config

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
)

// Router is a custom router.
type Router struct {
	// Shown in X-Sluice-Reason.
	Name string `json:"name"`
	// An expression over chars, tokens, messages, text, level, tier, score, model, tools, kinds, headers, client and team.
	When string `json:"when"`
	// Redirects to this provider/model.
	Model string `json:"model,omitempty"`
	// Picks this tier.
	Tier string `json:"tier,omitempty" enum:"SIMPLE,MEDIUM,COMPLEX,RESEARCH,REASONING"`
	// Raises the level to this.
	Level string `json:"level,omitempty" enum:"S1,S2,S3"`
	// Refuses the request with a 403.
	Block bool `json:"block,omitempty"`
	// The heaviest redirect wins. 50 and above runs in the fast phase, so also for S3 requests.
	Weight int `json:"weight,omitempty"`
}

// RouterNames returns the names of the top level's routers and of every team's, sorted.
func (c *Config) RouterNames() (names []string) {
	routers := slices.Clone(c.Routers)
	for _, team := range c.Teams {
		if team.Routers != nil {
			routers = append(routers, *team.Routers...)
		}
	}
	for _, r := range routers {
		names = append(names, r.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// foldTeams puts the texts that an expression compares with team into lower case, as teams' names are.
// Otherwise team == "HR" would never hold for the team HR.
func foldTeams(when string) string {
	tree, err := parser.Parse(when)
	if err != nil { // the router reports it
		return when
	}
	var folder teamFolder
	if ast.Walk(&tree.Node, &folder); !folder.changed {
		return when
	}
	return tree.Node.String()
}

type teamFolder struct{ changed bool }

func (f *teamFolder) Visit(node *ast.Node) {
	comparison, ok := (*node).(*ast.BinaryNode)
	if !ok || !slices.Contains([]string{"==", "!=", "in", "contains", "startsWith", "endsWith"}, comparison.Operator) {
		return
	}
	isTeam := func(n ast.Node) bool {
		name, ok := n.(*ast.IdentifierNode)
		return ok && name.Value == "team"
	}
	if sides := []ast.Node{comparison.Left, comparison.Right}; slices.ContainsFunc(sides, isTeam) {
		f.fold(sides)
	}
}

func (f *teamFolder) fold(nodes []ast.Node) {
	for _, node := range nodes {
		switch n := node.(type) {
		case *ast.ArrayNode:
			f.fold(n.Nodes)
		case *ast.StringNode:
			if lower := strings.ToLower(n.Value); lower != n.Value {
				n.Value, f.changed = lower, true
			}
		}
	}
}
