package plan

import (
	"strings"

	"github.com/sluice-proxy/sluice/internal/catalog"
	"github.com/sluice-proxy/sluice/internal/dialect"
)

// NamesLocalModel reports whether a request asks for a model that may see S3.
func (p *Planner) NamesLocalModel(r *dialect.Request) bool {
	t, _ := p.named(Query{Request: r, Default: p.DefaultProvider(r.Dialect.Family)})
	return t.Local
}

// BaseModel returns the one name that a model's spellings share: that of an alias's model, without a provider or a date.
func (p *Planner) BaseModel(name string) string {
	if model, ok := p.config.Aliases[name]; ok {
		name = model
	}
	return catalog.Undated(strings.ToLower(name[strings.LastIndexByte(name, '/')+1:]))
}
