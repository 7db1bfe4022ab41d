package launch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestFindAgent(t *testing.T) {
	// A | stands where the agent's own arguments begin.
	for line, want := range map[string]string{
		"claude | -p codex": "claude",
		"/home/ana/.local/share/claude/versions/2.1.0 |": "claude",
		"Claude.EXE |": "claude",
		"npx -y @anthropic-ai/claude-code@latest | -p hello": "claude",
		"node lib/@anthropic-ai/claude-code/cli.js |":        "claude",
		"./node_modules/.bin/codex | exec":                   "codex",
		"codex-x86_64-unknown-linux-musl |":                  "codex",
		"npx -p @openai/codex codex | exec":                  "codex",
		"npm exec @openai/codex -- | exec":                   "codex",
		"pnpm dlx @openai/codex@0.1.0 |":                     "codex",
		"env CODEX_HOME=/srv/codex timeout 60 codex | exec":  "codex",
		"codex | -- hello":                                   "codex",
		"cat claude":                                         "",
		"python claude.py":                                   "",
		"node app.js --model claude":                         "",
		"npm test -- codex":                                  "",
		"timeout 60 python eval.py claude":                   "",
		"env A=1 npx -y @openai/codex |":                     "codex",
	} {
		words := strings.Fields(line)
		wantAt := max(0, slices.Index(words, "|"))
		agent, at := FindAgent(slices.DeleteFunc(words, func(word string) bool { return word == "|" }))
		got := ""
		if agent != nil {
			got = agent.program
		}
		if got != want || at != wantAt {
			t.Errorf("%s: found %q at %d", line, got, at)
		}
	}
}

func TestClaudeCodeKeepsTheUsersSettings(t *testing.T) {
	own := filepath.Join(t.TempDir(), "own.json")
	if err := os.WriteFile(own, []byte("\ufeff"+`{"model":"opus","env":{"ANTHROPIC_BASE_URL":"http://old","A":"b"}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	env := Env{"CLAUDE_CODE_USE_BEDROCK": "1"}
	args, err := pointClaudeCode([]string{"--settings=" + own, "-p", "--", "--settings"}, env, "http://new", t.TempDir())
	if err != nil || !slices.Equal(args[2:], []string{"-p", "--", "--settings"}) || len(env) > 0 {
		t.Fatal(args, env, err)
	}
	written, _ := os.ReadFile(args[1])
	for _, part := range []string{`"model":"opus"`, `"A":"b"`, `"ANTHROPIC_BASE_URL":"http://new"`, `"CLAUDE_CODE_USE_BEDROCK":""`} {
		if !strings.Contains(string(written), part) {
			t.Errorf("%s lacks %s", written, part)
		}
	}
	if _, err := pointClaudeCode([]string{"--settings", "/gone/" + claudeSettingsFile, "--resume", "1"}, env, "http://new", t.TempDir()); err != nil {
		t.Errorf("the hint on how to resume: %v", err)
	}
}
