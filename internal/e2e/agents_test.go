package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

// An agent is a real coding agent, and how a model uses its tools.
type agent struct {
	command func(t *testing.T, s *sluice, dir, prompt string) *exec.Cmd
	read    func(path string) fakecloud.Reply
	// shown returns the file that the last call read, as the model sees it.
	shown func(fakecloud.Request) string
	write func(path, content string) fakecloud.Reply
}

func eachAgent(t *testing.T, test func(*testing.T, agent)) {
	t.Run("Claude Code", func(t *testing.T) { test(t, claudeCode) })
	t.Run("Codex", func(t *testing.T) { test(t, codex) })
}

func installed(t *testing.T, program string) string {
	return filepath.Join(need(t, "SLUICETEST_NODE_MODULES"), ".bin", program)
}

var claudeCode = agent{
	command: func(t *testing.T, s *sluice, dir, prompt string) *exec.Cmd {
		env := append(s.clientEnv(), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_MAX_RETRIES=0")
		cmd := command(t, env, installed(t, "claude"), "--print", prompt, "--permission-mode", "acceptEdits")
		cmd.Dir = dir
		return cmd
	},
	read: func(path string) fakecloud.Reply { return call("Read", map[string]any{"file_path": path}) },
	shown: func(r fakecloud.Request) string {
		result := r.Get(`messages.#.content|@flatten|#(type=="tool_result")#|@reverse|0.content`).String()
		var lines []string
		for _, numbered := range regexp.MustCompile(`(?m)^ *\d+\t(.*)`).FindAllStringSubmatch(result, -1) {
			lines = append(lines, numbered[1])
		}
		return strings.Join(lines, "\n")
	},
	write: func(path, content string) fakecloud.Reply {
		return call("Write", map[string]any{"file_path": path, "content": content})
	},
}

const codexConfig = `model_provider = "sluice"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false

[model_providers.sluice]
name = "sluice"
base_url = "%s/v1"
env_key = "OPENAI_API_KEY"
request_max_retries = 0
stream_max_retries = 0
`

var codex = agent{
	command: func(t *testing.T, s *sluice, dir, prompt string) *exec.Cmd {
		// Its sandbox does not work from a home in the temporary folder.
		home := must(os.MkdirTemp(filepath.Dir(need(t, "SLUICETEST_NODE_MODULES")), "codex-home"))
		t.Cleanup(func() { os.RemoveAll(home) })
		writeFile(t, filepath.Join(home, "config.toml"), fmt.Sprintf(codexConfig, s.url))
		cmd := command(t, []string{"CODEX_HOME=" + home, "OPENAI_API_KEY=" + clientKey},
			installed(t, "codex"), "exec", "--skip-git-repo-check", "--sandbox", "workspace-write", prompt)
		cmd.Dir = dir
		return cmd
	},
	read: func(path string) fakecloud.Reply {
		return javaScript(`text(await tools.exec_command({cmd: %q, login: false}))`, "cat "+path)
	},
	shown: func(r fakecloud.Request) string {
		return r.Get(`input.#(type=="custom_tool_call_output")#|@reverse|0.output|@reverse|0.text|@fromstr|output`).Str
	},
	write: func(path, content string) fakecloud.Reply {
		added := strings.ReplaceAll("\n"+strings.TrimSuffix(content, "\n"), "\n", "\n+")
		return javaScript(`text(await tools.apply_patch(%q))`, "*** Begin Patch\n*** Add File: "+path+added+"\n*** End Patch")
	},
}

func javaScript(format, argument string) fakecloud.Reply {
	return call("exec", map[string]any{"input": fmt.Sprintf(format, argument)})
}

func TestAnAgentsOwnPromptIsS1(t *testing.T) {
	eachAgent(t, func(t *testing.T, a agent) {
		s := start(t, setup{cloud: inTurn()})
		holds(t, "the agent's output", string(output(t, a.command(t, s, t.TempDir(), harmless))), "Done.")
		holds(t, "the recording", s.Recording(), harmless)
		lacks(t, "the recording", s.Recording(), "[REDACTED:")
	})
}

func TestAnAgentsDefaultModelHasAPrice(t *testing.T) {
	eachAgent(t, func(t *testing.T, a agent) {
		s := start(t, setup{cloud: inTurn()})
		output(t, a.command(t, s, t.TempDir(), harmless))
		if cost := s.await(t, `"route":"/v1/(?:messages|responses)".*"cost":([^,]+)`)[1]; cost == "null" {
			t.Error("its cost is unknown; add the model to internal/catalog/generate/newer.json")
		}
	})
}

func TestAnAgentWorksInATeamWithABudget(t *testing.T) {
	eachAgent(t, func(t *testing.T, a agent) {
		dir := t.TempDir()
		path := writeFile(t, filepath.Join(dir, "notes.txt"), "Buy milk.\n")
		// Without a store, anything that sluice took for an object at the provider would be refused.
		s := start(t, setup{
			cloud: inTurn(func(fakecloud.Request) fakecloud.Reply { return a.read(path) }),
			set:   settings{"teams.dev.daily_budget": 5, "auth.keys": []settings{{"key": clientKey, "team": "dev"}}},
		})
		holds(t, "the agent's output", string(output(t, a.command(t, s, dir, "Read notes.txt"))), "Done.")
		holds(t, "the recording", s.Recording(), "Buy milk.")
	})
}

func TestAnAgentWritesBackWhatItRead(t *testing.T) {
	token, keyLine := "ghp_"+strings.Repeat("x7Kq2mVb9ZtR", 3), "MC4CAQAwBQYDK2VwBCIEI"+"Jr8hV3kQm5ZtW1xYc7NbL0aPd2sFg9uEo4iTy6wKqXz"
	const escaped = `p4\\ss\"w0rd-Zq81`
	file := "# Ask Ingrid Halvorsen <" + email + ">, " + phone + "\n" +
		"GITHUB_TOKEN=" + token + "\nDATABASE_URL=postgres://shop:" + password + "@db.internal:5432/shop\n" +
		`SMTP_PASSWORD="` + escaped + "\"\nGREETING=\"grüß dich\t[REDACTED:EMAIL:abc123]\"\n" +
		"SIGNING_KEY=\"-----BEGIN PRIVATE" + " KEY-----\n" + keyLine + "\n-----END PRIVATE KEY-----\"\n"

	eachAgent(t, func(t *testing.T, a agent) {
		dir := t.TempDir()
		path, copied := writeFile(t, filepath.Join(dir, ".env"), file), filepath.Join(dir, "copy.txt")
		var shown string
		s := start(t, setup{preset: "coding", cloud: inTurn(
			func(fakecloud.Request) fakecloud.Reply { return a.read(path) },
			func(r fakecloud.Request) fakecloud.Reply { shown = a.shown(r); return a.write(path, shown) },
			// The copy proves that the writing worked.
			func(fakecloud.Request) fakecloud.Reply { return a.write(copied, shown) },
			func(r fakecloud.Request) fakecloud.Reply {
				return fakecloud.Reply{Text: "Ring " + marker(r, "PHONE") + "."}
			},
		)})
		said := output(t, a.command(t, s, dir, "Copy the settings for "+email+"."))

		holds(t, "the agent's output", string(said), "Ring "+phone+".")
		for _, name := range []string{path, copied} {
			if got, err := os.ReadFile(name); string(got) != file {
				t.Errorf("%s: %v\n%s\nThe model saw:\n%s", name, err, got, shown)
			}
		}
		lacks(t, "the recording", s.Recording(), email, phone, password, token, keyLine, "w0rd-Zq81", "Halvorsen")
	})
}

func TestAnAgentThatReadsAnEnvFileGoesLocal(t *testing.T) {
	const setting = "FLAVOUR=rhubarb" // no detector finds this, so only the file's name protects it
	eachAgent(t, func(t *testing.T, a agent) {
		dir := t.TempDir()
		path := writeFile(t, filepath.Join(dir, ".env"), setting+"\n")
		// An agent's prompt does not fit the test's Ollama model, so a recorder stands in for a local server.
		local := inTurn()
		s := start(t, setup{
			cloud: inTurn(func(fakecloud.Request) fakecloud.Reply { return a.read(path) }),
			set:   settings{"providers.desk.base_url": serve(t, local) + "/v1", "providers.desk.local": true, "local.model": "desk/any"},
		})
		holds(t, "the agent's output", string(output(t, a.command(t, s, dir, "Which settings are there?"))), "Done.")
		holds(t, "the local server's recording", local.Recording(), "/v1/chat/completions", setting)
		lacks(t, "the recording", s.Recording(), setting)
	})
}

// A chat provider has none of the agents' own dialect, so both ways are translated.
func TestAnAgentWorksThroughAChatProvider(t *testing.T) {
	eachAgent(t, func(t *testing.T, a agent) {
		path := filepath.Join(t.TempDir(), "contact.txt")
		cloud := inTurn(func(r fakecloud.Request) fakecloud.Reply { return a.write(path, marker(r, "EMAIL")+"\n") })
		cloud.Provider = "compatible" // OpenAI itself takes the tools of Codex's model only in Responses
		s := start(t, setup{
			cloud: cloud,
			set:   settings{"providers.openai.apis": []string{"chat"}, "providers.anthropic.kind": "openai", "providers.anthropic.apis": []string{"chat"}},
		})
		holds(t, "the agent's output", string(output(t, a.command(t, s, filepath.Dir(path), "Note down "+email+"."))), "Done.")
		if got, err := os.ReadFile(path); string(got) != email+"\n" {
			t.Errorf("the agent wrote %q: %v", got, err)
		}
		lacks(t, "the recording", s.Recording(), email, "POST /v1/responses", "POST /v1/messages")
	})
}

// Each of these models rejects a tool loop that loses its reasoning or breaks its other rules.
func TestAnAgentCompletesALoopOnModelsThatThink(t *testing.T) {
	eachAgent(t, func(t *testing.T, a agent) {
		for _, c := range []struct{ provider, model, returned string }{
			{"deepseek", "deepseek-v4-pro", `"reasoning_content":"` + fakecloud.Thought},
			{"openrouter", "google/gemini-3.8-flash", `"data":"CiQB`},
			{"mistral", "mistral-medium-3-5", `"role":"tool"`},
			{"openai", "gpt-6.2-sol", "_call_output"},
			{"anthropic", "claude-opus-5-6", `"type":"tool_result"`},
		} {
			t.Run(c.provider, func(t *testing.T) {
				dir := t.TempDir()
				path, copied := writeFile(t, filepath.Join(dir, "contact.txt"), email+"\n"), filepath.Join(dir, "copy.txt")
				// The first marker comes in the middle of the loop.
				cloud := inTurn(
					func(fakecloud.Request) fakecloud.Reply { return a.read(path) },
					func(r fakecloud.Request) fakecloud.Reply { return a.write(copied, marker(r, "EMAIL")+"\n") },
				)
				cloud.Thinks = true
				provider := "providers." + c.provider
				s := start(t, setup{cloud: cloud, set: settings{
					provider + ".base_url": serve(t, cloud) + "/v1", provider + ".api_key": "key",
					"routers": []settings{{"when": "true", "model": c.provider + "/" + c.model}},
				}})
				holds(t, "the agent's output", string(output(t, a.command(t, s, dir, "Copy the contact."))), "Done.")
				if got, err := os.ReadFile(copied); string(got) != email+"\n" {
					t.Errorf("the agent wrote %q: %v", got, err)
				}
				requests := s.Requests()
				final := requests[len(requests)-1]
				holds(t, "the last request", string(final.Body), c.returned, `"model":"`+c.model+`"`)
				if c.provider == "anthropic" && final.Get("thinking").Exists() { // Claude Code's own request
					holds(t, "the last request", string(final.Body), `"signature":"Ebound`)
				}
				lacks(t, "the recording", s.Recording(), email)
			})
		}
	})
}
