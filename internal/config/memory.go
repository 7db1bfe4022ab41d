package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// Memory configures long-term memory.
type Memory struct {
	// Keeps the turns of requests that name a space, and recalls them in later ones. It stores users' text, and needs store.url.
	Enabled bool `json:"enabled"`
	// The most notes that one turn is given.
	MaxNotes int `json:"max_notes"`
	// The most tokens that those notes take together.
	MaxTokens int `json:"max_tokens"`
	// How long a request waits for its notes before it goes on without them.
	Timeout Duration `json:"timeout"`
	// A local provider/model whose embeddings find records by their meaning, such as ollama/all-minilm. Empty: only words and dates count.
	EmbeddingModel string `json:"embedding_model"`
	// The cosine from which that model's embeddings make a record relevant on their own.
	MinSimilarity float64 `json:"min_similarity"`
	// Lets local.model distil turns into notes and a profile, in the background.
	Distil bool `json:"distil"`
	// Records that are older than this many days are forgotten. 0: never.
	RetentionDays int `json:"retention_days"`
}

var spaceName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN][\pL\pM\pN _.:@/+-]{0,127}$`) })

// SpaceName returns the name of a memory's space in its usual spelling.
func SpaceName(given string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(given))
	if !spaceName().MatchString(name) {
		return "", errors.New("a space's name starts with a letter or a digit, and has up to 128 of those, spaces and _.:@/+-")
	}
	return name, nil
}

func (c *Config) validateMemory(p *problems) {
	m := c.Memory
	if m.Enabled && c.Store.URL == "" {
		p.add("memory.enabled needs store.url, such as sqlite:sluice.db")
	}
	if m.MaxNotes < 1 || m.MaxNotes > 100 || m.MaxTokens < 100 {
		p.add("memory.max_notes must be from 1 to 100, and memory.max_tokens at least 100")
	}
	if m.MinSimilarity <= 0 || m.MinSimilarity > 1 {
		p.add("memory.min_similarity must be above 0, and at most 1")
	}
	check := func(key, name string) {
		if _, err := SpaceName(name); name != "" && err != nil {
			p.add("%s.memory_space: %w", key, err)
		}
	}
	for i, key := range c.Auth.Keys {
		check(fmt.Sprintf("auth.keys[%d]", i), key.MemorySpace)
	}
	for name, team := range c.Teams {
		check("teams."+name, team.MemorySpace)
	}
}
