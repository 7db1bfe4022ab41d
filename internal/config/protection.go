package config

import (
	"crypto/sha256"
	"maps"
	"slices"
)

// WeakerThan names the settings in which c protects less than old does, or may.
func (c *Config) WeakerThan(old *Config) []string {
	was, now := old.Privacy, c.Privacy
	weaker := map[string]bool{
		"auth.keys":               old.Auth.Required() && !c.Auth.Required() || loosensLimits(old.Auth.Keys, c.Auth.Keys),
		"auth.oidc":               old.Auth.OIDC.TeamClaim != "" && c.Auth.OIDC.Issuer != "" && c.Auth.OIDC.TeamClaim == "",
		"store.url":               old.Store.URL != "" && c.Store.URL == "",
		"auth.allow_open":         c.Auth.AllowOpen && !old.Auth.AllowOpen,
		"auth.cors_origins":       hasMore(c.Auth.CORSOrigins, old.Auth.CORSOrigins),
		"auth.hosts":              hasMore(c.Auth.Hosts, old.Auth.Hosts),
		"admin.token":             old.Admin.Token != "" && c.Admin.Token == "",
		"audit.path":              old.Audit.Path != "" && c.Audit.Path == "",
		"audit.key":               old.Audit.Key != "" && c.Audit.Key == "",
		"audit.payloads":          old.Audit.Payloads != "" && c.Audit.Payloads == "",
		"audit.payload_retention": c.Audit.Payloads != "" && c.Audit.PayloadRetention < old.Audit.PayloadRetention,
		"governor.commands":       lowered(old.Governor.Commands, c.Governor.Commands, "off", "flag", "block"),
		"routers":                 hasMore(old.Routers, c.Routers),

		"files.ocr":       old.Files.OCR && !c.Files.OCR,
		"files.languages": hasMore(old.Files.Languages, c.Files.Languages),
		"files.timeout":   c.Files.Timeout < old.Files.Timeout,

		"redact.key":         old.Redact.Key != "" && c.Redact.Key == "",
		"redact.allow_hosts": hasMore(c.Redact.AllowHosts, old.Redact.AllowHosts),
		"redact.allow_tools": hasMore(c.Redact.AllowTools, old.Redact.AllowTools),

		"privacy.mode":        now.Observes() && !was.Observes(),
		"privacy.private":     lowered(was.Private, now.Private, "withhold", "withhold_results", "local"),
		"privacy.allow":       hasMore(now.Allow, was.Allow),
		"privacy.history":     lowered(was.History, now.History, "placeholder", "local"),
		"privacy.unscannable": lowered(was.Unscannable, now.Unscannable, "allow", "local", "block"),
		"privacy.checkpoints": hasMore(was.Checkpoints.UserMessage, now.Checkpoints.UserMessage) ||
			hasMore(was.Checkpoints.ToolCall, now.Checkpoints.ToolCall) || hasMore(was.Checkpoints.ToolResult, now.Checkpoints.ToolResult),
		"privacy.rules.credential_files": now.Rules.CredentialFiles < was.Rules.CredentialFiles, // S1 < S2 < S3
		"privacy.rules.env_files":        now.Rules.EnvFiles < was.Rules.EnvFiles,
	}
	for kind, level := range was.Kinds {
		weaker["privacy.kinds."+kind] = now.Kinds[kind] < level
	}
	for kind, rule := range was.Custom {
		weaker["privacy.custom."+kind] = hasMore(rule.Keywords, now.Custom[kind].Keywords) || hasMore(rule.Patterns, now.Custom[kind].Patterns)
	}
	for _, level := range []string{"S2", "S3"} {
		weaker["privacy.rules.keywords."+level] = hasMore(was.Rules.Keywords[level], now.Rules.Keywords[level])
		weaker["privacy.rules.patterns."+level] = hasMore(was.Rules.Patterns[level], now.Rules.Patterns[level])
		before, after := was.Rules.Tools[level], now.Rules.Tools[level]
		weaker["privacy.rules.tools."+level] = hasMore(before.Tools, after.Tools) || hasMore(before.Paths, after.Paths)
	}
	exempt, wasExempt := now.Rules.Tools["S1"], was.Rules.Tools["S1"]
	weaker["privacy.rules.tools.S1"] = hasMore(exempt.Tools, wasExempt.Tools) || hasMore(exempt.Paths, wasExempt.Paths)
	for name, p := range c.Providers {
		before, existed := old.Providers[name]
		weaker["providers."+name+".local"] = existed && p.Local && !before.Local
	}
	for _, setting := range c.weakerTeams(old, weaker) {
		weaker[setting] = true
	}
	maps.DeleteFunc(weaker, func(_ string, is bool) bool { return !is })
	return slices.Sorted(maps.Keys(weaker))
}

// hasMore reports whether a holds something that b lacks.
func hasMore[T comparable](a, b []T) bool {
	inB := make(map[T]bool, len(b))
	for _, item := range b {
		inB[item] = true
	}
	return slices.ContainsFunc(a, func(item T) bool { return !inB[item] })
}

func lowered(was, now string, rising ...string) bool {
	return slices.Index(rising, now) < slices.Index(rising, was)
}

// looser reports whether a limit is raised or removed.
func looser[N int | float64](was, now N) bool { return was > 0 && (now == 0 || now > was) }

// loosensLimits reports whether a key that stays loses its team, its expiry or a limit, or gets a higher one.
func loosensLimits(was, now []Key) bool {
	before := make(map[[sha256.Size]byte]Key, len(was))
	for _, key := range was {
		before[key.Digest()] = key
	}
	return slices.ContainsFunc(now, func(key Key) bool {
		old := before[key.Digest()]
		return old.Team != "" && key.Team != old.Team || old.Expires != "" && key.Expires == "" ||
			looser(old.RateLimit, key.RateLimit) || looser(old.DailyBudget, key.DailyBudget) || looser(old.MonthlyBudget, key.MonthlyBudget)
	})
}
