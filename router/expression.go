package router

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
)

// facts are the variables of an expression.
type facts struct {
	Chars     int               `expr:"chars"`
	Tokens    int               `expr:"tokens"`
	Messages  int               `expr:"messages"`
	Text      string            `expr:"text"`
	Level     string            `expr:"level"`
	Tier      string            `expr:"tier"`
	Score     float64           `expr:"score"`
	Model     string            `expr:"model"`
	BaseModel string            `expr:"base_model"`
	Tools     []string          `expr:"tools"`
	Kinds     []string          `expr:"kinds"`
	Headers   map[string]string `expr:"headers"`
	Client    string            `expr:"client"`
	Team      string            `expr:"team"`
}

// references notes which facts an expression reads, so that costly ones are worked out only if needed.
type references struct {
	variables, literals []string
}

func (u *references) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		u.variables = append(u.variables, n.Value)
	case *ast.StringNode:
		u.literals = append(u.literals, n.Value)
	}
}

// Expression returns a router that decides then for requests of which when, in
// the expr language, is true. docs/routing.md lists its variables.
func Expression(when string, then Decision) (Router, error) {
	var uses references
	program, err := expr.Compile(when, expr.Env(facts{}), expr.AsBool(), expr.Patch(&uses))
	if err != nil {
		return nil, err
	}
	return Func(func(_ context.Context, req *Request) (Decision, error) {
		holds, err := expr.Run(program, uses.gather(req))
		if err != nil { // its wording can quote the request
			return Decision{}, errors.New("its expression failed on this request; try it with `sluice check`")
		}
		if holds == true {
			return then, nil
		}
		return Decision{}, nil
	}), nil
}

func (u *references) gather(req *Request) facts {
	f := facts{Level: req.SoFar.Level.String(), Tier: string(req.SoFar.Tier), Score: req.SoFar.Score, Model: req.Model, Tools: req.Tools}
	f.Client, f.Team = req.Client, req.Team
	// model == "gpt-4.1" holds for every spelling of that model, and model == "openai/gpt-4.1" still holds for that one.
	if f.BaseModel = cmp.Or(req.BaseModel, req.Model); slices.Contains(u.literals, f.BaseModel) && !slices.Contains(u.literals, f.Model) {
		f.Model = f.BaseModel
	}
	wantsChars, wantsText := slices.Contains(u.variables, "chars"), slices.Contains(u.variables, "text")
	var texts []string
	for i := range req.Texts {
		t := &req.Texts[i]
		f.Tokens += len(t.Value) / 4
		f.Messages = max(f.Messages, t.Message+1)
		if t.Source == Definition || t.Source == Field {
			continue
		}
		if wantsChars {
			f.Chars += utf8.RuneCountInString(t.Value)
		}
		if wantsText {
			texts = append(texts, t.Value)
		}
	}
	f.Text = strings.Join(texts, "\n")
	for _, finding := range req.SoFar.Findings {
		if !slices.Contains(f.Kinds, string(finding.Kind)) {
			f.Kinds = append(f.Kinds, string(finding.Kind))
		}
	}
	// Headers are filed under the expression's own spelling, so any letter case works.
	if req.Header != nil && slices.Contains(u.variables, "headers") {
		f.Headers = map[string]string{}
		for _, name := range u.literals {
			if value := req.Header(name); value != "" {
				f.Headers[name] = value
			}
		}
	}
	return f
}
