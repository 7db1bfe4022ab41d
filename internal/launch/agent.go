package launch

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/config"
)

// An Agent is a coding agent that the base URL variables alone do not point at the proxy.
type Agent struct {
	// Provider is the one whose API it speaks.
	Provider string
	// program is its command's name, and npmPackage what npx calls it.
	program, npmPackage string
	// point returns the agent's own arguments with those that aim it at url. It may change env, and write files into folder.
	point func(args []string, env Env, url, folder string) ([]string, error)
}

var agents = []*Agent{
	{Provider: "anthropic", program: "claude", npmPackage: "@anthropic-ai/claude-code", point: pointClaudeCode},
	{Provider: "openai", program: "codex", npmPackage: "@openai/codex", point: pointCodex},
}

// runners are the words that may stand before an agent's name, as in `timeout 60 pnpm dlx codex`.
var runners = []string{"npx", "bunx", "pnpx", "npm", "pnpm", "yarn", "bun", "exec", "dlx", "x", "node", "env", "nice", "nohup", "time", "timeout"}

// FindAgent returns the agent that a command line starts, or nil, and the index at which the agent's own arguments begin.
func FindAgent(args []string) (*Agent, int) {
	for i, word := range args {
		if i > 0 && slices.Contains([]string{"-p", "--package", "-u"}, args[i-1]) {
			continue // the value of one of npx's or env's options
		}
		for _, agent := range agents {
			if agent.isNamed(word) {
				if i > 0 && i+1 < len(args) && args[i+1] == "--" { // as in npm exec codex -- ARGS
					i++
				}
				return agent, i + 1
			}
		}
		isOption := strings.IndexAny(word, "-0123456789") == 0 || strings.Contains(word, "=")
		if !slices.Contains(runners, programName(word)) && (i == 0 || !isOption) {
			break
		}
	}
	return nil, 0
}

func (a *Agent) isNamed(word string) bool {
	if strings.HasPrefix(word, "-") || strings.Contains(word, "=") {
		return false
	}
	name := programName(word)
	return name == a.program || word == a.npmPackage || strings.HasPrefix(word, a.npmPackage+"@") ||
		strings.HasPrefix(name, a.program+"-x86_64-") || strings.HasPrefix(name, a.program+"-aarch64-") || // a release's download
		strings.HasSuffix(filepath.ToSlash(word), a.npmPackage+"/cli.js") || strings.Contains(filepath.ToSlash(word), "/"+a.program+"/versions/")
}

// programName strips a program's folder, extension and @version.
func programName(word string) string {
	name, _, _ := strings.Cut(strings.ToLower(filepath.Base(word)), "@")
	if extension := filepath.Ext(name); slices.Contains([]string{".exe", ".cmd", ".bat", ".js"}, extension) {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// claudeDetours are the variables that make Claude Code ignore ANTHROPIC_BASE_URL.
var claudeDetours = []string{
	"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_USE_MANTLE", "CLAUDE_CODE_USE_GATEWAY",
	"CLAUDE_CODE_USE_ANTHROPIC_AWS", "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", "ANTHROPIC_UNIX_SOCKET",
}

const claudeSettingsFile = "sluice-run-settings.json"

// pointClaudeCode repeats the variables in --settings, because the env section of the user's
// and the project's settings files overrides the environment, and --settings overrides those.
func pointClaudeCode(args []string, env Env, url, folder string) ([]string, error) {
	if key := env["ANTHROPIC_API_KEY"]; strings.HasPrefix(key, throwAwayPrefix) {
		// Claude Code asks the user to approve each new API key, but takes a token as it is.
		delete(env, "ANTHROPIC_API_KEY")
		env["ANTHROPIC_AUTH_TOKEN"] = key
	}
	args, settings, err := takeClaudeSettings(args)
	if err != nil {
		return nil, fmt.Errorf("claude's --settings: %w", err)
	}
	pinned := map[string]any{}
	if own, ok := settings["env"].(map[string]any); ok {
		maps.Copy(pinned, own)
	}
	pinned["ANTHROPIC_BASE_URL"], pinned["NO_PROXY"], pinned["no_proxy"] = url, env["NO_PROXY"], env["no_proxy"]
	for _, name := range claudeDetours {
		delete(env, name)
		pinned[name] = ""
	}
	settings["env"] = pinned
	content, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	file := filepath.Join(folder, claudeSettingsFile)
	return append([]string{"--settings", file}, args...), os.WriteFile(file, content, 0o600)
}

// takeClaudeSettings removes the user's own --settings and returns what it holds, since Claude Code reads only the last one.
func takeClaudeSettings(args []string) (rest []string, settings map[string]any, err error) {
	given := "{}"
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			rest = append(rest, args[i:]...)
			break
		}
		if value, ok := strings.CutPrefix(args[i], "--settings="); ok {
			given = value
		} else if args[i] == "--settings" && i+1 < len(args) {
			i++
			given = args[i]
		} else {
			rest = append(rest, args[i])
		}
	}
	if filepath.Base(given) == claudeSettingsFile { // Claude Code's hint on how to resume names an earlier run's file
		given = "{}"
	}
	content := []byte(given)
	if !strings.HasPrefix(strings.TrimSpace(given), "{") {
		if content, err = os.ReadFile(given); err != nil {
			return nil, nil, err
		}
	}
	if content, err = config.Text(content); err == nil {
		err = json.Unmarshal(content, &settings)
	}
	if settings == nil {
		settings = map[string]any{}
	}
	return rest, settings, err
}

// pointCodex defines a provider, since Codex does not read OPENAI_BASE_URL. The provider's name
// is not "sluice", which would merge with one that the user has set up for `sluice serve`.
func pointCodex(args []string, env Env, url, _ string) ([]string, error) {
	credential := "env_key=OPENAI_API_KEY"
	if env["OPENAI_API_KEY"] == "" {
		credential = "requires_openai_auth=true" // the key from `codex login`
	}
	options := []string{"-c", "model_provider=sluice_run"}
	for _, setting := range []string{"name=sluice", "base_url=" + url + "/v1", credential} {
		options = append(options, "-c", "model_providers.sluice_run."+setting)
	}
	// A -c after a subcommand discards those before it, so ours follow the user's last one.
	at := 0
	for i, arg := range args {
		if arg == "--" {
			break
		}
		switch {
		case arg == "--oss" || arg == "--cloud" || arg == "--remote" || strings.HasPrefix(arg, "--remote="):
			return nil, fmt.Errorf("codex %s would not go through sluice; leave it out", arg)
		case (arg == "-c" || arg == "--config") && i+1 < len(args):
			at = i + 2
		case strings.HasPrefix(arg, "-c") || strings.HasPrefix(arg, "--config="):
			at = i + 1
		}
	}
	return slices.Insert(slices.Clone(args), at, options...), nil
}
