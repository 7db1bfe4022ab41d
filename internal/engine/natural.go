package engine

import (
	"context"
	"slices"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/redact"
	"github.com/sluice-proxy/sluice/router"
)

// naturalHint asks for what restoring needs. It does not say that the names are made up, which a model would remark on.
const naturalHint = "Write names, addresses, phone numbers and birth dates in full and as they are spelled here: do not shorten, correct or transliterate them. " +
	"Where a placeholder in square brackets stands for a value, treat it as the real value and copy it exactly, brackets included. Do not remark on any of this."

func (e *Engine) newVault(req *dialect.Request, client Client) *redact.Vault {
	switch {
	case e.Config.Redact.Style != "natural":
		return redact.NewVault(e.key, client.Scope)
	case req.Dialect.Embeds:
		return redact.NewIndexVault(e.key, client.Scope)
	}
	return redact.NewNaturalVault(e.key, client.Scope)
}

// onlyEmbeddings is a router that has no opinion on other requests.
type onlyEmbeddings struct{ router.Router }

func (o onlyEmbeddings) Route(ctx context.Context, req *router.Request) (router.Decision, error) {
	if !req.Embeds {
		return router.Decision{}, nil
	}
	return o.Router.Route(ctx, req)
}

// spreadParts picks the stand-ins, and finds each part of a value wherever else it stands: a family name alone, a birth date in another format.
func (j *Job) spreadParts(firstFound map[string]int) {
	texts := j.Request.Texts
	// The system prompt comes first in a conversation, wherever it stands in the body.
	order := make([]int, len(texts))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return texts[a].Message - texts[b].Message })
	passages := make([]redact.Passage, len(texts))
	for n, i := range order {
		passages[n] = redact.Passage{Text: texts[i].Value, Findings: j.Findings[i], Order: texts[i].Message, ByModel: dialect.ByModel(&texts[i])}
	}
	rules := router.Privacy{Allow: j.engine.Config.Privacy.Allow}
	for n, mentions := range j.Vault.Survey(passages) {
		i := order[n]
		for _, m := range mentions {
			if !rules.Allows(texts[i].Value, m.Finding) {
				j.noteLateFind(i, m.Of, firstFound)
				j.Findings[i] = append(j.Findings[i], m.Finding)
			}
		}
		if len(mentions) > 0 {
			j.Findings[i] = detect.Merge(j.Findings[i])
		}
	}
}
