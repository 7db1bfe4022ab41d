package governor

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/router"
)

// Subject returns the paths or commands of a call as the model wrote them, by which its user can recognise it.
func Subject(call router.Call) string {
	calls, _, _ := expandCall(context.Background(), call) // it has a budget of its own
	var subjects []string
	for _, call := range calls[:min(len(calls), 3)] {
		args := parseArguments(call.Arguments)
		subject := strings.Join(args.all(commandKeys), " ")
		if i := slices.IndexFunc(args, func(f field) bool { return pathKey().MatchString(f.key) }); i >= 0 && subject == "" {
			subject = strings.Join(args[i].values, " ")
		}
		if line, _, _ := strings.Cut(strings.TrimSpace(subject), "\n"); line != "" {
			subjects = append(subjects, line)
		}
	}
	return strings.Join(subjects, "; ")
}
