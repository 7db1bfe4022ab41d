package engine

import "fmt"

// Team returns the engine of a team in the configuration, or nil if there is no such team.
// For no name it returns e.
func (e *Engine) Team(name string) *Engine {
	if name == "" {
		return e
	}
	return e.teams[name]
}

// newTeams builds each team's engine. They share what no team's settings change: the providers with
// their health and queues, the file readers, the catalogue, and the room in the caches.
func (e *Engine) newTeams() (map[string]*Engine, error) {
	teams := map[string]*Engine{}
	for _, name := range e.Config.TeamNames() {
		team := *e
		team.team, team.Config = name, e.Config.ForTeam(name)
		team.Planner = e.Planner.ForTeam(name, team.Config)
		if err := team.applyRules(); err != nil {
			return nil, fmt.Errorf("teams.%s: %w", name, err)
		}
		teams[name] = &team
	}
	return teams, nil
}
