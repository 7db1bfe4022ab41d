package governor

import (
	"slices"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
)

// A property is a yes-or-no question about a command, such as "does it download?". Answers are
// remembered, because each command of a pipeline asks about all the commands before it.
type property struct {
	test          func(*shell.Command) bool
	own, upstream map[*shell.Command]bool
}

func newProperty(test func(*shell.Command) bool) *property {
	return &property{test, map[*shell.Command]bool{}, map[*shell.Command]bool{}}
}

// of reports whether the command itself has the property.
func (p *property) of(c *shell.Command) bool {
	has, known := p.own[c]
	if !known {
		has = p.test(c)
		p.own[c] = has
	}
	return has
}

// reaches reports whether one of the commands has the property, or takes the output of one that has, however indirectly.
func (p *property) reaches(commands ...*shell.Command) bool {
	return slices.ContainsFunc(commands, func(c *shell.Command) bool {
		has, known := p.upstream[c]
		if !known {
			has = p.of(c) || p.feeds(c)
			p.upstream[c] = has
		}
		return has
	})
}

// feeds reports whether the output of a command with the property gets into c's input or arguments.
func (p *property) feeds(c *shell.Command) bool { return p.reaches(c.Piped...) || p.reaches(c.Subs...) }
