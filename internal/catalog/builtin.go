package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/sluice-proxy/sluice/presets"
)

// Columns names the columns of presets/models.tsv.
const Columns = "name\tinput\toutput\tcached input\tcache write\tcontext\tmax output\tabilities\tonly on\trejects\t" +
	"cache write for an hour\tefforts\tquirks\tretires"

// Builtin returns a new catalogue of the common models.
func Builtin() *Catalog {
	c := new(Catalog)
	for line := range strings.Lines(presets.Models) {
		if line[0] == '#' {
			continue
		}
		m, err := parseRow(strings.Fields(line))
		if err != nil {
			panic(fmt.Sprintf("presets/models.tsv: %q: %v", line, err))
		}
		c.Add(m)
	}
	return c
}

func parseRow(column []string) (m Model, err error) {
	if len(column) != strings.Count(Columns, "\t")+1 {
		return m, errors.New("it has the wrong number of columns")
	}
	number := func(i int) float64 {
		n, bad := strconv.ParseFloat(column[i], 64)
		err = cmp.Or(err, bad)
		return n
	}
	m = Model{
		Name: column[0], Input: number(1), Output: number(2), CachedInput: number(3), CacheWrite: number(4),
		Context: int(number(5)), MaxOutput: int(number(6)), APIs: list(column[8]), Rejects: list(column[9]),
		CacheWriteHour: number(10), Efforts: list(column[11]), Quirks: ParseQuirks(list(column[12])...), Retires: strings.TrimPrefix(column[13], "-"),
	}
	m.SetAbilities(list(column[7]))
	return m, err
}

// Row returns the model's line in presets/models.tsv.
func (m *Model) Row() string {
	var abilities []string
	for _, a := range m.abilities() {
		if *a.has {
			abilities = append(abilities, a.name)
		}
	}
	join := func(list ...string) string { return cmp.Or(strings.Join(list, ","), "-") }
	return fmt.Sprintf("%s\t%g\t%g\t%g\t%g\t%d\t%d\t%s\t%s\t%s\t%g\t%s\t%s\t%s", m.Name, m.Input, m.Output, m.CachedInput, m.CacheWrite,
		m.Context, m.MaxOutput, join(abilities...), join(m.APIs...), join(m.Rejects...), m.CacheWriteHour, join(m.Efforts...), join(m.Quirks.names()...), join(m.Retires))
}

func list(column string) []string {
	if column == "-" {
		return nil
	}
	return strings.Split(column, ",")
}
