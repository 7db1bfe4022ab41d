package governor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
	"github.com/sluice-proxy/sluice/router"
)

// A Cut replaces calls[Call].Result[Start:End] by Text.
type Cut struct {
	Call, Start, End int
	Text             string
	// Since is the call whose result first made this one old.
	Since int
}

const (
	keepWhole = 2   // latest results that are never cut
	trimStep  = 4   // calls between two moves of the boundary between old and recent results
	headBytes = 200 // kept at the start of an old result
	tailBytes = 120 // and at its end
	minSaving = 200 // a shorter cut is not worth its notice

	replacedText = "[sluice removed this output: a later call read the same again]"
)

// Trim shortens the old results of a conversation, at most one cut for each.
// The boundary between old and recent moves only once in trimStep calls. Between two
// moves the start of the prompt stays the same, so the provider can cache it.
func Trim(ctx context.Context, calls []Round) []Cut {
	border := max(len(calls)-keepWhole, 0) / trimStep * trimStep
	var cuts []Cut
	for i, call := range calls[:border] {
		if len(call.Result) < len(replacedText)+minSaving {
			continue
		}
		// Only a second read within the same group of trimStep calls counts. Replacing an older
		// result would spoil the provider's prompt cache, which costs more than it saves.
		since := (i/trimStep+1)*trimStep + keepWhole - 1
		if readAgain(ctx, call, calls[i+1:since+1]) {
			cuts = append(cuts, Cut{i, 0, len(call.Result), replacedText, since})
		} else if start, end := middle(call.Result); end-start >= minSaving {
			cuts = append(cuts, Cut{i, start, end, fmt.Sprintf("[sluice removed %d bytes of old output]\n", end-start), since})
		}
	}
	return cuts
}

func readAgain(ctx context.Context, call Round, later []Round) bool {
	for _, next := range later {
		// A much shorter result is an error or "unchanged", and replaces nothing.
		if next.Name == call.Name && len(next.Result) >= len(call.Result)/2 &&
			canonical(next.Call) == canonical(call.Call) && readsFile(ctx, call.Call) {
			return true
		}
	}
	return false
}

// middle returns what lies between a text's head and its tail.
func middle(text string) (start, end int) {
	if len(text) <= headBytes+tailBytes {
		return 0, 0
	}
	start, end = headBytes, len(text)-tailBytes
	if i := strings.LastIndexByte(text[:start], '\n'); i >= headBytes/2 {
		start = i + 1
	}
	if i := strings.IndexByte(text[end:], '\n'); i >= 0 && i < tailBytes/2 {
		end += i + 1
	}
	for start > 0 && !utf8.RuneStart(text[start]) {
		start--
	}
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end++
	}
	return start, end
}

// readsFile reports whether a call does nothing but show a file.
func readsFile(ctx context.Context, call router.Call) bool {
	call.Name = shorten(call.Name)
	args := parseArguments(call.Arguments)
	if named(call.Name, "read view open cat") || named(call.Name, "get") && named(call.Name, "file") || args.first("command") == "view" {
		return slices.ContainsFunc(args, func(f field) bool { return f.key == "input" || pathKey().MatchString(f.key) })
	}
	all := scripts(shell.NewBudget(ctx, len(call.Arguments)), call, args)
	return len(all) == 1 && all[0].Complete && !slices.ContainsFunc(all[0].Commands, func(c *shell.Command) bool {
		return !c.Is(printers + " sed cd " + shell.Shells)
	})
}
