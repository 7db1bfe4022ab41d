package shell

import "context"

// Loops, variables and nested scripts let a short text stand for a great many commands. So the work on one
// tool call, counted in bytes read, expanded or examined, is limited in proportion to the call's size.
const (
	baseWork    = 512 << 10
	workPerByte = 32
	maxWork     = 8 << 20
)

// A Budget is the work left for all the scripts of one tool call. It runs out at once when its context ends.
type Budget struct {
	ctx  context.Context
	left int
}

// NewBudget returns the budget for a call of size bytes.
func NewBudget(ctx context.Context, size int) *Budget {
	return &Budget{ctx, min(baseWork+workPerByte*min(size, maxWork), maxWork)}
}

// Spend counts work, and reports whether the budget covers it.
func (b *Budget) Spend(bytes int) bool {
	b.left = max(b.left-bytes, -1)
	return b.left >= 0 && b.ctx.Err() == nil
}

// Spend counts work that is not in proportion to the command's own size. If the budget does not
// cover it, Spend returns false and the command's script is no longer Complete.
func (c *Command) Spend(bytes int) bool {
	covered := c.script.budget.Spend(bytes)
	c.script.Complete = c.script.Complete && covered
	return covered
}

// Cost estimates the work of examining a command. Each of its words may be resolved as a path below its folder.
func (c *Command) Cost() int {
	total := len(c.Path) + len(c.Dir) + len(c.Input)/4 + len(c.Piped) + len(c.Subs)
	for _, words := range [...][]string{c.Args, c.Reads, c.Writes, c.Appends} {
		for _, w := range words {
			total += len(w) + 8 + len(c.Dir)/4
		}
	}
	return total
}
