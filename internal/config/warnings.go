package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Warnings describes the settings that are valid, but protect less than they seem to.
// They go to the log, so they quote no keyword.
func (c *Config) Warnings() []string {
	top := c.Privacy.warnings()
	warnings := slices.Clone(top)
	for _, name := range c.TeamNames() {
		own := c.ForTeam(name).Privacy
		for _, warning := range append(own.warnings(), own.Rules.replaced(c.Privacy.Rules)...) {
			if !slices.Contains(top, warning) {
				warnings = append(warnings, "teams."+name+": "+warning)
			}
		}
	}
	return warnings
}

// replaced warns of a team's lists that seem to add to the top level's, and drop some of its entries. An empty one is clearly meant to.
func (r Rules) replaced(top Rules) (warnings []string) {
	for _, level := range []string{"S2", "S3"} {
		note := func(key string, own, top []string) {
			if len(own) > 0 && hasMore(top, own) {
				warnings = append(warnings, "privacy.rules."+key+" replaces the top level's list, and lacks some of its entries; repeat those that should hold for this team too")
			}
		}
		note("keywords."+level, r.Keywords[level], top.Keywords[level])
		note("patterns."+level, r.Patterns[level], top.Patterns[level])
		note("tools."+level+".tools", r.Tools[level].Tools, top.Tools[level].Tools)
		note("tools."+level+".paths", r.Tools[level].Paths, top.Tools[level].Paths)
	}
	return warnings
}

func (p Privacy) warnings() (warnings []string) {
	if p.Observes() {
		warnings = append(warnings, "privacy.mode is observe, so nothing is protected: every request goes on as it came, with its private data; to protect it, set privacy.mode to enforce")
	}
	keywords := map[string][]string{}
	for level, list := range p.Rules.Keywords {
		keywords["privacy.rules.keywords."+level] = list
	}
	for kind, rules := range p.Custom {
		keywords["privacy.custom."+kind+".keywords"] = rules.Keywords
	}
	for _, key := range slices.Sorted(maps.Keys(keywords)) {
		if i := slices.IndexFunc(keywords[key], looksLikeList); i >= 0 {
			warnings = append(warnings, fmt.Sprintf("%s: keyword %d holds a comma or a semicolon, so it matches only that whole phrase; "+
				"for several keywords, write a list with plain commas, such as [first one, second one]", key, i+1))
		}
	}
	for i, value := range p.Allow {
		if strings.Contains(value, "*") && !strings.ContainsFunc(value, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			warnings = append(warnings, fmt.Sprintf("privacy.allow: entry %d has no letter or digit, so it is no pattern; to turn a kind off, set it to S1 in privacy.kinds", i+1))
		}
	}
	return warnings
}

// innerComma matches the commas that belong to one keyword, as in 10,000 and Acme, Inc.
var innerComma = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\d(?:,\d{3})+\b|, ?(?:inc|ltd|llc|llp|jr|sr)\.?$`)
})

func looksLikeList(keyword string) bool {
	const separators = ",，、﹐﹑､،;；؛" // as Latin, Chinese, Japanese and Arabic text has them
	return strings.ContainsAny(keyword, separators) && strings.ContainsAny(innerComma().ReplaceAllString(keyword, ""), separators)
}
