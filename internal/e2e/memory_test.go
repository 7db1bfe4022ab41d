package e2e

import (
	"path/filepath"
	"testing"
)

func TestAnAgentRemembersItsLastSession(t *testing.T) {
	eachAgent(t, func(t *testing.T, a agent) {
		s := start(t, setup{cloud: inTurn(), set: settings{
			"memory.enabled": true, "memory.timeout": "20s", "store.url": "sqlite:" + filepath.Join(t.TempDir(), "memory.db"),
			"auth.keys": []settings{{"key": clientKey, "memory_space": "work"}},
		}})
		home := t.TempDir() // Claude Code keeps its device's id there
		for _, prompt := range []string{"We deploy billing on Tuesdays", "When do we deploy billing?"} {
			cmd := a.command(t, s, t.TempDir(), prompt)
			cmd.Env = append(cmd.Env, "CLAUDE_CONFIG_DIR="+home)
			output(t, cmd)
		}
		requests := s.Requests()
		holds(t, "the second session", string(requests[len(requests)-1].Body), `\"text\":\"We deploy billing on Tuesdays\"}`)
	})
}
