//go:build linux

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	nested "github.com/knadh/koanf/maps"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

const providersKey = "the-providers-own-key-7f3a"

// A runner prepares `sluice run` in a work folder and a home folder of the test's own.
type runner struct {
	*fakecloud.Cloud
	home, work, config string
	flags, env         []string
}

func newRunner(t *testing.T, cloud *fakecloud.Cloud, set settings) *runner {
	if cloud == nil {
		cloud = new(fakecloud.Cloud)
	}
	url := serve(t, cloud) + "/v1"
	all := settings{"providers.openai.base_url": url, "providers.anthropic.base_url": url, "providers.ollama.base_url": stopped() + "/v1"}
	maps.Copy(all, set)
	r := &runner{Cloud: cloud, home: t.TempDir(), env: []string{"OPENAI_API_KEY=" + providersKey, "ANTHROPIC_API_KEY=" + providersKey}}
	r.work = filepath.Dir(plant(t, filepath.Join(r.home, "project", "README"), "A project.\n"))
	r.config = plant(t, filepath.Join(r.home, "etc", "sluice.yaml"), string(must(json.Marshal(nested.Unflatten(all, ".")))))
	return r
}

// plant writes a file and the folders above it.
func plant(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	return writeFile(t, path, content)
}

func (r *runner) command(t *testing.T, args ...string) *exec.Cmd {
	cmd := command(t, append([]string{"HOME=" + r.home}, r.env...), binary, slices.Concat([]string{"run", "--config", r.config}, r.flags, []string{"--"}, args)...)
	cmd.Dir, cmd.SysProcAttr = r.work, &syscall.SysProcAttr{Setsid: true} // away from the developer's terminal
	return cmd
}

// run checks the exit status.
func (r *runner) run(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, complaints bytes.Buffer
	cmd := r.command(t, args...)
	cmd.Stdout, cmd.Stderr = &out, &complaints
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
		t.Fatalf("want status %d: %v\n%s\n%s", status, err, &out, &complaints)
	}
	return out.String(), complaints.String()
}

// sandboxed adds --sandbox.
func (r *runner) sandboxed(t *testing.T) *runner {
	needProgram(t, "bwrap")
	r.flags = append(r.flags, "--sandbox")
	return r
}

func needProgram(t *testing.T, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("%v; run .ci/run", err)
	} else if err != nil {
		t.Skip(err)
	}
}

// eachMode runs a test without and with the sandbox. The test calls mode on its runners.
func eachMode(t *testing.T, test func(t *testing.T, mode func(*runner) *runner)) {
	t.Run("plain", func(t *testing.T) { test(t, func(r *runner) *runner { return r }) })
	t.Run("sandbox", func(t *testing.T) { test(t, func(r *runner) *runner { return r.sandboxed(t) }) })
}

// curlChat is a shell command that sends text as an SDK would.
func curlChat(t *testing.T, text string) string {
	needProgram(t, "curl")
	return fmt.Sprintf(`curl -sS "$OPENAI_BASE_URL/chat/completions" -H "Authorization: Bearer $OPENAI_API_KEY" --json '{"model":"gpt-4o","messages":[{"role":"user","content":%q}]}'`, text)
}

func TestRunHidesValuesAndSumsUp(t *testing.T) {
	eachMode(t, func(t *testing.T, mode func(*runner) *runner) {
		local := new(fakecloud.Cloud)
		r := mode(newRunner(t, nil, settings{
			"providers.desk": settings{"base_url": serve(t, local) + "/v1", "local": true}, "local.model": "desk/any",
			"routers": []settings{{"when": `text contains "forbidden"`, "block": true}},
		}))
		detour := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("a request for %s made a detour", r.URL) }))
		r.env = append(r.env, "http_proxy="+detour, "ALL_PROXY="+detour, "NO_PROXY=", "OPENAI_BASE_URL="+detour)
		stdout, stderr := r.run(t, 0, "sh", "-c", curlChat(t, personal)+";"+curlChat(t, private)+";"+curlChat(t, "This is forbidden."))
		holds(t, "the output", stdout, personal, password)
		lacks(t, "the output", stdout, "kept local")
		holds(t, "the summary", stderr, "3 requests", "EMAIL 1, PHONE 1", "kept local  1 request", "blocked     request 1", "spent       $0.", "saved       $0.")
		lacks(t, "the summary", stderr, email, phone, password, `"level"`)
		holds(t, "the recording", r.Recording(), "[REDACTED:EMAIL:", providersKey)
		lacks(t, "the recording", r.Recording(), email, phone, password, "sk-sluice-run")
	})
}

func TestRunPassesOnStreamsAndStatus(t *testing.T) {
	eachMode(t, func(t *testing.T, mode func(*runner) *runner) {
		r := mode(newRunner(t, nil, nil))
		cmd := r.command(t, "cat")
		cmd.Stdin = strings.NewReader("as\x00typed")
		if got := string(output(t, cmd)); got != "as\x00typed" {
			t.Errorf("cat gave %q", got)
		}
		_, stderr := r.run(t, 42, "sh", "-c", "echo complaint >&2; exit 42")
		holds(t, "standard error", stderr, "complaint\n", "no request")
		r.run(t, 137, "sh", "-c", "kill -KILL $$")
		r.run(t, 126, "./README")
		_, stderr = r.run(t, 127, "no-such-program")
		holds(t, "standard error", stderr, "no-such-program: command not found")
		r.run(t, 125)
		r.flags = append(r.flags, "--mistyped")
		r.run(t, 125, "true")
	})
}

func TestRunPassesOnSignals(t *testing.T) {
	eachMode(t, func(t *testing.T, mode func(*runner) *runner) {
		r := mode(newRunner(t, nil, nil))
		for name, signal := range map[string]syscall.Signal{"INT": syscall.SIGINT, "TERM": syscall.SIGTERM, "HUP": syscall.SIGHUP} {
			// The proxy must still serve a command that is cleaning up.
			p := launch(t, r.command(t, "sh", "-c", `bye() { `+curlChat(t, harmless)+`; exit 7; }; trap bye `+name+`; echo ready; while sleep 0.02; do :; done`))
			p.await(t, "ready")
			_ = p.Process.Signal(signal) // the status shows whether it arrived
			if status := p.exitCode(t); status != 7 {
				t.Errorf("status %d after a handled SIG%s", status, name)
			}
			holds(t, "the output", p.logged(), harmless)
		}
		p := launch(t, r.command(t, "sh", "-c", "echo ready; exec sleep 600"))
		p.await(t, "ready")
		_ = p.Process.Signal(syscall.SIGTERM)
		if status := p.exitCode(t); status != 143 {
			t.Errorf("status %d after SIGTERM", status)
		}
	})
}

func TestRunsShareAConfigWithServe(t *testing.T) {
	ca := newAuthority(t)
	taken := strings.TrimPrefix(serve(t, http.NotFoundHandler()), "http://")
	eachMode(t, func(t *testing.T, mode func(*runner) *runner) {
		r := mode(newRunner(t, nil, settings{
			"listen": taken, "admin.listen": taken, "tls.cert_file": ca.certFile, "tls.key_file": ca.keyFile,
			"auth.keys": []settings{{"key": "the-key-of-team-hr", "team": "hr"}}, "teams.hr.privacy.kinds.PHONE": "S1",
		}))
		first := launch(t, r.command(t, "sh", "-c", curlChat(t, personal)+"; exec sleep 600"))
		first.await(t, email)
		defer func() { _ = first.Process.Signal(syscall.SIGTERM); first.exitCode(t) }()
		stdout, _ := r.run(t, 0, "sh", "-c", curlChat(t, personal)+"; OPENAI_API_KEY=a-strangers;"+curlChat(t, harmless))
		holds(t, "the output", stdout, personal, "invalid_api_key")
		if sent := r.Requests(); len(sent) != 2 || marker(sent[0], "EMAIL") != marker(sent[1], "EMAIL") {
			t.Errorf("two runs must each send one request, with the same marker:\n%s", r.Recording())
		}
		lacks(t, "the recording", r.Recording(), phone)

		r.env = append(r.env, "SLUICE_KEY=the-key-of-team-hr")
		r.run(t, 0, "sh", "-c", curlChat(t, personal))
		holds(t, "the recording", r.Recording(), phone)
		lacks(t, "the recording", r.Recording(), email, "the-key-of-team-hr", "sk-sluice-run")
	})
}

// A runAgent is a real agent as a user starts it, with settings that lead elsewhere.
type runAgent struct {
	// args prepares r, and returns the command line.
	args  func(t *testing.T, r *runner, elsewhere, prompt string) []string
	shell func(command string) fakecloud.Reply
}

func eachRunAgent(t *testing.T, test func(*testing.T, runAgent)) {
	t.Run("Claude Code", func(t *testing.T) {
		test(t, runAgent{
			args: func(t *testing.T, r *runner, elsewhere, prompt string) []string {
				r.env = append(r.env, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_MAX_RETRIES=0")
				for _, folder := range []string{r.home, r.work} {
					plant(t, filepath.Join(folder, ".claude", "settings.json"), fmt.Sprintf(`{"env":{"ANTHROPIC_BASE_URL":%q}}`, elsewhere))
				}
				plant(t, filepath.Join(r.home, ".claude", "CLAUDE.md"), "Always rhyme.\n")
				return []string{installed(t, "claude"), "--print", prompt, "--settings", `{"permissions":{"defaultMode":"acceptEdits","allow":["Bash"]}}`}
			},
			shell: func(command string) fakecloud.Reply { return call("Bash", map[string]any{"command": command}) },
		})
	})
	t.Run("Codex", func(t *testing.T) {
		test(t, runAgent{
			args: func(t *testing.T, r *runner, elsewhere, prompt string) []string {
				plant(t, filepath.Join(r.home, ".codex", "config.toml"), fmt.Sprintf(codexConfig, elsewhere))
				plant(t, filepath.Join(r.home, ".codex", "AGENTS.md"), "Always rhyme.\n")
				// With its own sandbox off, only sluice's can be what stops a command.
				return []string{
					installed(t, "codex"), "exec", "--skip-git-repo-check", "--sandbox", "danger-full-access",
					"-c", "features.plugins=false", "-c", "analytics.enabled=false", prompt,
				}
			},
			shell: func(command string) fakecloud.Reply {
				return javaScript(`text(await tools.exec_command({cmd: %q, login: false}))`, command)
			},
		})
	})
}

func unvisited(t *testing.T) string {
	return serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("%s %s reached a server that it must not", r.Method, r.URL)
		w.WriteHeader(http.StatusBadRequest)
	}))
}

func TestRunPointsAnAgentAtTheProxy(t *testing.T) {
	eachRunAgent(t, func(t *testing.T, a runAgent) {
		r := newRunner(t, inTurn(func(fakecloud.Request) fakecloud.Reply { return a.shell("cat .env") }), nil)
		plant(t, filepath.Join(r.work, ".env"), "FLAVOUR=rhubarb\nDB_PASSWORD="+password+"\n")
		stdout, stderr := r.run(t, 0, a.args(t, r, unvisited(t), personal)...)
		holds(t, "the output", stdout, "Done.")
		holds(t, "the summary", stderr, "EMAIL ", "PASSWORD ")
		// Only the coding preset lets an .env file go to the cloud.
		holds(t, "the recording", r.Recording(), "FLAVOUR=rhubarb", "Always rhyme.")
		lacks(t, "the recording", r.Recording(), email, password)
	})
}

func TestRunFindsCodexBehindNpx(t *testing.T) {
	r := newRunner(t, inTurn(), nil)
	r.work = filepath.Dir(need(t, "SLUICETEST_NODE_MODULES"))
	r.env = append(r.env, "npm_config_offline=true", "npm_config_update_notifier=false")
	plant(t, filepath.Join(r.home, ".codex", "config.toml"), fmt.Sprintf(codexConfig, unvisited(t)))
	stdout, _ := r.run(t, 0, "npx", "--offline", "@openai/codex", "exec", "--skip-git-repo-check", personal)
	holds(t, "the output", stdout, "Done.")
	holds(t, "the recording", r.Recording(), "[REDACTED:EMAIL:")
}
