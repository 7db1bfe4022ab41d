package catalog

import (
	"fmt"
	"strings"

	"github.com/sluice-proxy/sluice/presets"
)

// Builtin returns a new catalogue of the common models.
func Builtin() *Catalog {
	c := new(Catalog)
	for line := range strings.Lines(presets.Models) {
		if line[0] == '#' {
			continue
		}
		var m Model
		var abilities, apis, rejects string
		_, err := fmt.Sscan(line, &m.Name, &m.Input, &m.Output, &m.CachedInput, &m.CacheWrite,
			&m.Context, &m.MaxOutput, &abilities, &apis, &rejects)
		if err != nil {
			panic(fmt.Sprintf("presets/models.tsv: %q: %v", line, err))
		}
		m.SetAbilities(list(abilities))
		m.APIs, m.Rejects = list(apis), list(rejects)
		c.Add(m)
	}
	return c
}

func list(column string) []string {
	if column == "-" {
		return nil
	}
	return strings.Split(column, ",")
}
