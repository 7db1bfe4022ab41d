// Package guard reviews what a model proposes: its commands, and where it puts secrets.
package guard

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/governor"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/redact"
	"github.com/sluice-proxy/sluice/router"
)

// nearby is how close, in bytes, a host must be to a secret in the request for the secret to be sent there.
const nearby = 400

// A Guard serves one answer. It shares no memory with the request's body.
type Guard struct {
	// Actions lists what it has done, for the request's record.
	Actions []string
	// Secrets says that there are secrets to restore.
	Secrets bool

	ctx      context.Context // the request's; reviews give up when it ends
	commands string          // off, flag or block
	vault    *redact.Vault
	streams  map[string]bool // the tools whose calls are passed on as they come

	allowed, trusted []string                   // hosts, and tools
	beside           map[string][]string        // the text around each secret
	hosts            map[string]map[string]bool // the hosts in that text, found on first use
}

// New returns the guard of the answer to req. found holds the findings in each of its texts.
func New(ctx context.Context, c *config.Config, req *dialect.Request, found [][]detect.Finding, vault *redact.Vault) *Guard {
	g := &Guard{ctx: ctx, commands: c.Governor.Commands, vault: vault, allowed: c.Redact.AllowHosts, trusted: c.Redact.AllowTools}
	if g.Secrets = vault.Recall != nil || slices.ContainsFunc(vault.Entries(), redact.Entry.Secret); g.Secrets {
		g.beside, g.hosts = textBesideSecrets(req, found), map[string]map[string]bool{}
	} else if req.Stream && g.commands != "off" && len(req.Definitions) > 0 {
		g.streams = make(map[string]bool, len(req.Definitions))
		for _, tool := range req.Definitions {
			g.streams[strings.Clone(tool.Name)] = tool.Name != "" && !allowsUnnamedArguments(tool.Schema) && !governor.IsShellTool(tool.Name, tool.Schema.Raw())
		}
	}
	return g
}

// allowsUnnamedArguments reports whether a schema invites arguments that it does not name, of which one could be a command.
func allowsUnnamedArguments(schema jsonscan.Value) bool {
	if extra := schema.Get("additionalProperties"); extra.Exists() && extra.Raw() != "false" || schema.Get("patternProperties").Exists() {
		return true
	}
	if schema.Get("type").Str() == "object" && !schema.Get("properties").Exists() && !schema.Get("additionalProperties").Exists() {
		return true
	}
	for child := range schema.All() {
		if allowsUnnamedArguments(child) {
			return true
		}
	}
	return false
}

// ReviewsCalls reports whether the guard has anything to look for in tool calls.
func (g *Guard) ReviewsCalls() bool { return g.Secrets || g.commands != "off" }

func (g *Guard) note(action string) {
	if !slices.Contains(g.Actions, action) {
		g.Actions = append(g.Actions, action)
	}
}

// textBesideSecrets copies the text around each secret, so that the body can be freed. Secrets that are close share a copy.
// It is read for hosts only when a model uses one of them, which is rare.
func textBesideSecrets(req *dialect.Request, found [][]detect.Finding) map[string][]string {
	beside := map[string][]string{}
	for i, findings := range found {
		// What the model wrote does not count, or it could name a host in one turn and use it in the next.
		t := &req.Texts[i]
		if dialect.ByModel(t) {
			continue
		}
		var stretch string
		var from int
		windows := map[string][2]int{} // each secret's latest window in stretch
		for _, f := range findings {
			if !(redact.Entry{Kind: f.Kind}).Secret() {
				continue
			}
			start, end := max(f.Start-nearby, 0), min(f.End+nearby, len(t.Value))
			if end > from+len(stretch) {
				from, stretch = start, strings.Clone(t.Value[start:min(end+2*nearby, len(t.Value))])
				windows = map[string][2]int{}
			}
			value := strings.Clone(req.Value(i, f))
			// Overlapping windows of one secret are joined, so that no text is searched for hosts again and again.
			if last, ok := windows[value]; ok && start <= last[1] {
				start, end = last[0], max(end, last[1])
				beside[value] = beside[value][:len(beside[value])-1]
			}
			windows[value] = [2]int{start, end}
			beside[value] = append(beside[value], stretch[start-from:end-from])
		}
	}
	return beside
}

// namedBeside reports whether the request named host beside the secret.
func (g *Guard) namedBeside(secret, host string) bool {
	if g.hosts[secret] == nil {
		g.hosts[secret] = map[string]bool{}
		for _, text := range g.beside[secret] {
			if g.ctx.Err() != nil {
				return false
			}
			for _, found := range governor.Hosts(text) {
				g.hosts[secret][found] = true
			}
		}
	}
	return g.hosts[secret][host]
}

// Holds is true for any tool that was not declared, since nothing is known of it.
func (g *Guard) Holds(name string) bool { return !g.streams[name] }

// Review blocks a dangerous command, and says which secrets a call may get.
func (g *Guard) Review(call router.Call) dialect.Review {
	// The call is judged with its values restored, since a path or a host may be a marker.
	// Secrets stay markers, except those that are URLs, whose hosts count.
	r := redact.Restorer{
		Vault: g.vault, JSON: strings.HasPrefix(strings.TrimSpace(call.Arguments), "{"), Script: call.Name == dialect.ScriptTool,
		Permit: func(e redact.Entry, _ string) bool { return strings.Contains(e.Value, "://") },
	}
	call.Arguments = r.Whole(call.Arguments)

	if g.commands != "off" {
		if rule, why := governor.Rate(g.ctx, call); g.ctx.Err() != nil {
			return dialect.Review{Blocked: "The request ended before sluice had checked a command that the model proposed. It was not run."}
		} else if rule != "" && g.commands == "block" {
			g.note("command_blocked:" + rule)
			return dialect.Review{Blocked: "sluice blocked a command that the model proposed (" + rule + "). " + why + " It was not run."}
		} else if rule != "" {
			g.note("command_flagged:" + rule)
		}
	}
	if !g.Secrets {
		return dialect.Review{}
	}
	hosts := governor.Destinations(g.ctx, call, g.trusted...)
	if len(hosts) == 0 {
		return dialect.Review{}
	}
	hosts = slices.DeleteFunc(hosts, func(host string) bool { return governor.HostAllowed(g.allowed, host) })
	permitted := map[string]bool{} // a call may hold one secret many times, and name many hosts
	return dialect.Review{Permit: func(secret redact.Entry, _ string) bool {
		if _, known := permitted[secret.Value]; !known {
			permitted[secret.Value] = g.permit(secret, hosts...)
		}
		return permitted[secret.Value]
	}}
}

// PermitInText says whether a secret may be restored outside a call. It is used as [redact.Restorer.Permit].
func (g *Guard) PermitInText(secret redact.Entry, host string) bool {
	return host == "" || governor.HostAllowed(g.allowed, host) || g.permit(secret, host)
}

// permit reports whether the request named all the hosts beside the secret.
func (g *Guard) permit(secret redact.Entry, hosts ...string) bool {
	for _, host := range hosts {
		if !g.namedBeside(secret.Value, host) {
			g.note("secret_withheld")
			return false
		}
	}
	return true
}
