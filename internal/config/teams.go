package config

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/knadh/koanf/v2"
)

// Team is a group of clients with rules and limits of its own.
//
// A field that Config has too is a section. Once loaded, it holds the top level's
// settings with the team's laid over them, or nil if the team changes nothing there.
type Team struct {
	// The models that it may use, as provider/model or an alias; * matches anything. Empty: all. S3 requests may always use local.model and its fallbacks.
	Models []string `json:"models,omitempty"`
	// Requests a minute, for all its clients together. 0: no limit.
	RateLimit int `json:"rate_limit,omitempty"`
	// Dollars a day (UTC). 0: no limit.
	DailyBudget float64 `json:"daily_budget,omitempty"`
	// Dollars a calendar month (UTC). 0: no limit.
	MonthlyBudget float64 `json:"monthly_budget,omitempty"`
	// The values of auth.oidc.team_claim that mean this team, such as a group's id. Empty: the team's name.
	Claims []string `json:"claims,omitempty"`
	// The ids of objects at a provider that it may use although it did not make them through sluice, such as an older vector store.
	Objects []string `json:"objects,omitempty"`
	// The space in memory for requests that name none. Each of its clients has its own space of that name. Empty: none.
	MemorySpace string `json:"memory_space,omitempty"`
	// Any keys of privacy, laid over the top level's.
	Privacy *Privacy `json:"privacy,omitempty"`
	// Any keys of redact, laid over the top level's.
	Redact *Redact `json:"redact,omitempty"`
	// Any keys of routing, laid over the top level's.
	Routing *Routing `json:"routing,omitempty"`
	// Routers that replace the top level's.
	Routers *[]Router `json:"routers,omitempty"`
	// Any keys of governor, laid over the top level's.
	Governor *Governor `json:"governor,omitempty"`
}

// HasBudget reports whether the team's spending is limited.
func (t Team) HasBudget() bool { return t.DailyBudget > 0 || t.MonthlyBudget > 0 }

// TeamNames returns the teams' names, sorted.
func (c *Config) TeamNames() []string { return slices.Sorted(maps.Keys(c.Teams)) }

// ForTeam returns the configuration that a team's requests follow. It has no teams of its own.
func (c *Config) ForTeam(name string) *Config {
	own, team := *c, c.Teams[name]
	own.Teams = nil
	for _, section := range teamSections() {
		if value := reflect.ValueOf(team).FieldByName(section.Name); !value.IsNil() {
			reflect.ValueOf(&own).Elem().FieldByName(section.Name).Set(value.Elem())
		}
	}
	return &own
}

// teamSections returns the fields of Team that override the top level.
func teamSections() []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(reflect.TypeFor[Team]()), func(field reflect.StructField) bool {
		_, atTop := reflect.TypeFor[Config]().FieldByName(field.Name)
		return !atTop
	})
}

// A team's name appears in headers, metrics and the store. Its length is checked apart, since a count in the pattern costs megabytes.
var teamName = regexp.MustCompile(`^[\pL\pN][\pL\pN_.-]*$`)

// loadTeams lays each team's sections over the top level, as one more layer. The result goes
// through finish like the top level did, so that every key is checked and read in the same way.
func (c *Config) loadTeams(merged *koanf.Koanf, finish func(*koanf.Koanf) (*Config, error)) error {
	top := merged.Copy()
	top.Delete("teams")
	top.Delete("auth") // its keys name the teams
	var p problems
	for name, team := range c.Teams {
		if !teamName.MatchString(name) || utf8.RuneCountInString(name) > 63 {
			p.add("teams.%s: a team's name is up to 63 letters, digits, dots, dashes and underscores", name)
		}
		sections := slices.DeleteFunc(teamSections(), func(section reflect.StructField) bool {
			return reflect.ValueOf(team).FieldByName(section.Name).IsNil()
		})
		if len(sections) == 0 {
			continue
		}
		layered := top.Copy()
		_ = layered.Merge(merged.Cut("teams\x00" + name)) // only a strict merge fails; keys that are no section are ignored
		own, err := finish(layered)
		if err != nil {
			for line := range strings.Lines(err.Error()) {
				p.add("teams.%s: %s", name, strings.TrimSpace(line))
			}
			continue
		}
		for _, section := range sections {
			reflect.ValueOf(&team).Elem().FieldByName(section.Name).Set(reflect.ValueOf(own).Elem().FieldByName(section.Name).Addr())
		}
		c.Teams[name] = team
	}
	return p.join()
}

// TeamOf returns a team's name as it is configured. Its error lists the teams.
func (c *Config) TeamOf(given string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(given))
	if _, ok := c.Teams[name]; ok {
		return name, nil
	}
	if len(c.Teams) == 0 {
		return "", fmt.Errorf("there is no team %q; add it to teams", given)
	}
	return "", fmt.Errorf("there is no team %q; the teams are: %s", given, strings.Join(c.TeamNames(), ", "))
}

// weakerTeams names the settings of teams in which c protects less than old does. What a
// team only inherits is in top, and is not named again.
func (c *Config) weakerTeams(old *Config, top map[string]bool) (weaker []string) {
	for name, was := range old.Teams {
		now, stays := c.Teams[name]
		if !stays { // its clients are refused
			continue
		}
		settings := slices.DeleteFunc(c.ForTeam(name).WeakerThan(old.ForTeam(name)), func(setting string) bool { return top[setting] })
		for setting, is := range map[string]bool{
			"models":         len(was.Models) > 0 && (len(now.Models) == 0 || hasMore(now.Models, was.Models)),
			"rate_limit":     looser(was.RateLimit, now.RateLimit),
			"daily_budget":   looser(was.DailyBudget, now.DailyBudget),
			"monthly_budget": looser(was.MonthlyBudget, now.MonthlyBudget),
		} {
			if is {
				settings = append(settings, setting)
			}
		}
		for _, setting := range settings {
			weaker = append(weaker, "teams."+name+"."+setting)
		}
	}
	return weaker
}
