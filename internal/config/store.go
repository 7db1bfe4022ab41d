package config

import "strings"

// Store configures the database beside the proxy.
type Store struct {
	// sqlite:PATH for one machine, or postgres://USER:PASSWORD@HOST/DATABASE for many. Empty: counts stay in this process's memory.
	URL Secret `json:"url"`
}

const sqliteScheme = "sqlite:"

// SQLiteFile returns the database's file, if the store is SQLite.
func (s Store) SQLiteFile() (file string, ok bool) {
	return strings.CutPrefix(string(s.URL), sqliteScheme)
}

// anchor gives the URL its usual spelling, and makes a file's path absolute with resolve.
func (s *Store) anchor(resolve func(...*string)) {
	scheme, rest, ok := strings.Cut(strings.TrimSpace(string(s.URL)), ":")
	if !ok {
		return
	}
	if scheme = strings.ToLower(scheme) + ":"; scheme == sqliteScheme {
		rest = strings.TrimPrefix(rest, "//")
		resolve(&rest)
	}
	s.URL = Secret(scheme + rest)
}

func (s Store) validate(p *problems) {
	file, _ := s.SQLiteFile()
	isSQLite := file != "" && file != string(s.URL)
	if url := string(s.URL); url != "" && !isSQLite && !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		p.add("store.url must be sqlite:PATH, or postgres://USER:PASSWORD@HOST/DATABASE") // it may hold a password, so it is not quoted
	}
}
