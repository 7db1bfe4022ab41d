package engine

import (
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/answer"
	"github.com/sluice-proxy/sluice/internal/governor"
	"github.com/sluice-proxy/sluice/internal/wire"
	"github.com/sluice-proxy/sluice/redact"
	"github.com/sluice-proxy/sluice/router"
)

// nearby is how many bytes on either side of a secret count as standing with it.
const nearby = 400

// A guard reviews what a model proposes: its commands, and where it puts secrets.
type guard struct {
	commands string // off, flag or block
	vault    *redact.Vault
	tally    *Tally
	isShell  map[string]bool // for each declared tool

	secrets bool
	allowed []string
	beside  map[string][]string        // the text around each secret
	hosts   map[string]map[string]bool // those in it, once asked for
}

func (j *Job) newGuard(vault *redact.Vault) *guard {
	c := j.engine.Config
	g := &guard{commands: c.Governor.Commands, vault: vault, tally: j.Tally, allowed: c.Redact.AllowHosts}
	g.secrets = vault.Recall != nil || slices.ContainsFunc(vault.Entries(), redact.Entry.Secret)
	if tools := j.Request.Definitions; len(tools) > 0 && j.Request.Stream && !g.secrets { // only a stream holds calls
		g.isShell = make(map[string]bool, len(tools))
		for _, tool := range tools {
			g.isShell[strings.Clone(tool.Name)] = tool.Name == "" || governor.IsShellTool(tool.Name, tool.Schema.Raw())
		}
	}
	if g.secrets {
		g.beside, g.hosts = j.textBesideSecrets(), map[string]map[string]bool{}
	}
	return g
}

// textBesideSecrets copies the text, so that the body can go; close secrets share a copy.
// It is read for hosts only when a model uses one of them, which is rare.
func (j *Job) textBesideSecrets() map[string][]string {
	beside := map[string][]string{}
	for i, findings := range j.Findings {
		// What the model wrote does not count, or it could name a host in one turn and use it in the next.
		t := &j.Request.Texts[i]
		if byModel(t) {
			continue
		}
		var stretch string
		var from int
		for _, f := range findings {
			if !(redact.Entry{Kind: f.Kind}).Secret() {
				continue
			}
			start, end := max(f.Start-nearby, 0), min(f.End+nearby, len(t.Value))
			if end > from+len(stretch) {
				from, stretch = start, strings.Clone(t.Value[start:min(end+2*nearby, len(t.Value))])
			}
			value := strings.Clone(j.Request.Value(i, f))
			beside[value] = append(beside[value], stretch[start-from:end-from])
		}
	}
	return beside
}

// stoodWith reports whether the request named host beside the secret.
func (g *guard) stoodWith(secret, host string) bool {
	if g.hosts[secret] == nil {
		g.hosts[secret] = map[string]bool{}
		for _, text := range g.beside[secret] {
			for _, found := range governor.Hosts(text) {
				g.hosts[secret][found] = true
			}
		}
	}
	return g.hosts[secret][host]
}

// Holds is true for any tool that was not declared, since nothing is known of it.
func (g *guard) Holds(name string) bool {
	isShell, declared := g.isShell[name]
	return g.secrets || isShell || !declared
}

func (g *guard) Review(call router.Call) answer.Review {
	// Paths and hosts may be markers. Secrets stay markers, unless they are addresses themselves.
	r := redact.Restorer{
		Vault: g.vault, JSON: strings.HasPrefix(strings.TrimSpace(call.Arguments), "{"), Script: call.Name == wire.ScriptTool,
		Permit: func(e redact.Entry, _ string) bool { return strings.Contains(e.Value, "://") },
	}
	call.Arguments = r.Whole(call.Arguments)

	if g.commands != "off" {
		if rule, why := governor.Rate(call); rule != "" && g.commands == "block" {
			g.tally.note("command_blocked:" + rule)
			return answer.Review{Blocked: "sluice blocked a command that the model proposed (" + rule + "). " + why + " It was not run."}
		} else if rule != "" {
			g.tally.note("command_flagged:" + rule)
		}
	}
	if !g.secrets {
		return answer.Review{}
	}
	hosts, network := governor.Destinations(call)
	if !network {
		return answer.Review{}
	}
	if len(hosts) == 0 {
		hosts = []string{"?"}
	}
	return answer.Review{Permit: func(secret redact.Entry, _ string) bool { return g.permit(secret, hosts...) }}
}

func (g *guard) permitInText(secret redact.Entry, host string) bool {
	return host == "" || g.permit(secret, host)
}

func (g *guard) permit(secret redact.Entry, hosts ...string) bool {
	for _, host := range hosts {
		if !governor.HostAllowed(g.allowed, host) && !g.stoodWith(secret.Value, host) {
			g.tally.note("secret_withheld")
			return false
		}
	}
	return true
}
