package proxy

import (
	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/identity"
	"github.com/sluice-proxy/sluice/internal/quota"
)

// An account is what a client's requests count against: its key's limits, its team's, or both.
type account struct {
	quota.Accounts
	hasBudget bool
}

// openAccounts gives the ledger a configuration's limits, and returns the account of each team and key by its id.
func openAccounts(ledger *quota.Ledger, c *config.Config) map[string]account {
	accounts := map[string]account{}
	for name, team := range c.Teams {
		id := identity.TeamID(name)
		limits := quota.Limits{PerMinute: team.RateLimit, Daily: team.DailyBudget, Monthly: team.MonthlyBudget}
		accounts[id] = account{quota.Accounts{ledger.Account(id, "team "+name, limits)}, team.HasBudget()}
	}
	for _, key := range c.Auth.Keys {
		id, team := identity.KeyID(key), accounts[identity.TeamID(key.Team)]
		limits := quota.Limits{PerMinute: key.RateLimit, Daily: key.DailyBudget, Monthly: key.MonthlyBudget}
		accounts[id] = account{
			Accounts:  append(quota.Accounts{ledger.Account(id, "this key", limits)}, team.Accounts...),
			hasBudget: team.hasBudget || limits.Daily > 0 || limits.Monthly > 0,
		}
	}
	return accounts
}

func (s *snapshot) accountOf(who *identity.Identity) account {
	if own, isKey := s.accounts[who.ID]; isKey {
		return own
	}
	return s.accounts[who.Owner()]
}
