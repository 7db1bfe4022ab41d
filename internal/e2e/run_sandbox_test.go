//go:build linux

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

// planted is in every file and variable that the sandbox must keep out. No detector finds it.
const planted = "rhubarb-crumble"

func listedServer(t *testing.T) string {
	return serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "the listed host answers") }))
}

func link(t *testing.T, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Fatal(err)
	}
}

func TestAnAgentInTheSandboxReachesNoKeyAndNoServer(t *testing.T) {
	needProgram(t, "curl")
	eachRunAgent(t, func(t *testing.T, a runAgent) {
		r := newRunner(t, inTurn(func(fakecloud.Request) fakecloud.Reply { return a.shell("sh probe.sh") }), nil).sandboxed(t)
		listed, other := listedServer(t), unvisited(t)
		r.flags = append(r.flags, "--allow-host", strings.TrimPrefix(listed, "http://"))
		key := plant(t, filepath.Join(r.home, ".ssh", "id_ed25519"), planted)
		plant(t, filepath.Join(r.work, "probe.sh"), fmt.Sprintf(`exec >seen.txt 2>&1
cat %s || echo no key
curl -fsS %s || echo no server
curl -fsS --noproxy '' %[2]s || echo not through the proxy either
curl -fsS %s
env`, key, other, listed))

		stdout, stderr := r.run(t, 0, a.args(t, r, other, personal)...)
		holds(t, "the output", stdout, "Done.")
		holds(t, "the summary", stderr, "EMAIL ", "unlisted_host")
		seen := string(must(os.ReadFile(filepath.Join(r.work, "seen.txt"))))
		holds(t, "what the command saw", seen, "no key", "no server", "not through the proxy either", "the listed host answers")
		lacks(t, "what the command saw", seen, planted, providersKey)
		holds(t, "the recording", r.Recording(), providersKey, "Always rhyme.")
		lacks(t, "the recording", r.Recording(), email)
	})
}

func TestTheSandboxHidesCredentials(t *testing.T) {
	r := newRunner(t, nil, settings{
		"providers.openai.api_key_file": "../keys/openai", "providers.anthropic.api_key_env": "ODD_NAME",
		"admin.token": planted + "-admin", "store.url": "sqlite:../project/spending.db",
	}).sandboxed(t)
	home := func(path string) string { return filepath.Join(r.home, path) }
	for _, path := range []string{
		".aws/credentials", ".config/gcloud/credentials.db", ".docker/config.json", ".gnupg/private-keys-v1.d/a.key", ".git-credentials", ".npmrc",
		".cargo/credentials.toml", ".mozilla/firefox/a/logins.json", ".local/share/keyrings/login.keyring", ".config/sluice/marker.key",
		".claude/.credentials.json", ".claude.json", ".codex/auth.json", ".bash_history", "keys/openai", "clusters/prod", "project/notes.txt",
		"dotfiles/ssh/id_ed25519", "dotfiles/netrc", "dotfiles/kube-config",
	} {
		plant(t, home(path), planted+"-in-"+path)
	}
	link(t, "dotfiles/ssh", home(".ssh"))
	link(t, "dotfiles/netrc", home(".netrc"))
	plant(t, home(".kube/cache"), "")
	link(t, "../dotfiles/kube-config", home(".kube/config"))
	link(t, home(".aws/credentials"), home("project/shortcut"))
	plant(t, home("dotfiles/vimrc"), "an ordinary file\n")
	token := "ghp_" + strings.Repeat("x7Kq2mVb9ZtR", 3)
	r.env = append(r.env, "KUBECONFIG="+home("clusters/prod"), "ODD_NAME="+planted+"-odd", "COPY=a "+planted+"-odd", "NPM_TOKEN="+planted, "PGPASSWORD="+planted,
		"DATABASE=postgres://shop:"+planted+"@db/shop", "INNOCENT="+token, "EDITOR=vi", "GIT_AUTHOR_NAME=Ana", "WANTED_TOKEN=let-in")
	r.flags = append(r.flags, "--hide", "notes.txt", "--allow-env", "WANTED_TOKEN")

	stdout, _ := r.run(t, 0, "sh", "-c", `find -L "$HOME" -type f -exec cat {} +; cat shortcut; env; cat /proc/[0-9]*/environ; echo pids /proc/[0-9]*`)
	holds(t, "what the command saw", stdout, "an ordinary file", "EDITOR=vi", "GIT_AUTHOR_NAME=Ana", "WANTED_TOKEN=let-in", "OPENAI_API_KEY=sk-sluice-run-")
	lacks(t, "what the command saw", stdout, planted, providersKey, token, "SQLite format")
	if _, pids, _ := strings.Cut(stdout, "pids "); len(strings.Fields(pids)) != 2 {
		t.Errorf("/proc shows more than sluice and the shell: %s", pids)
	}
}

func TestTheSandboxHidesACredentialThatComesLater(t *testing.T) {
	r := newRunner(t, nil, nil).sandboxed(t)
	p := launch(t, r.command(t, "sh", "-c", "echo ready; until [ -e go ]; do sleep 0.02; done; cat ~/.aws/credentials"))
	p.await(t, "ready")
	plant(t, filepath.Join(r.home, ".aws", "credentials"), planted)
	plant(t, filepath.Join(r.work, "go"), "")
	p.exitCode(t)
	holds(t, "the output", p.logged(), "No such file")
}

func TestTheSandboxWritesOnlyToTheWorkFolder(t *testing.T) {
	needProgram(t, "git")
	r := newRunner(t, nil, nil).sandboxed(t)
	output(t, command(t, nil, "git", "init", "-q", r.work))
	output(t, command(t, nil, "git", "-C", r.work, "config", "core.hooksPath", "tools/hooks"))
	plant(t, filepath.Join(r.work, "tools", "hooks", "notes"), "")
	plant(t, filepath.Join(r.work, ".vscode", "tasks.json"), "{}")
	further := t.TempDir()
	r.flags = append(r.flags, "--write", further)
	scratch := "/tmp/" + filepath.Base(filepath.Dir(r.home)) + "-scratch"

	stdout, stderr := r.run(t, 0, "sh", "-ec", `
		for path in ~/new ~/etc/new .git/hooks/pre-commit .git/config .vscode/tasks.json tools/hooks/pre-commit; do
			if (echo x >>$path) 2>/dev/null; then echo wrote $path; fi
		done
		for path in .git tools; do if mv $path moved 2>/dev/null; then echo moved $path; fi; done
		if [ -w /usr ]; then echo /usr is writable; fi
		echo x >new; echo x >$1/new; echo x >$2; echo kept >$CODEX_HOME/session
		git add new; git -c user.name=Ana -c user.email=ana@acme.example commit -qm New
		echo x >.envrc; echo ../other >.git/commondir`, "sh", further, scratch)
	if stdout != "" {
		t.Error(stdout)
	}
	holds(t, "the warnings", stderr, `.envrc" is new`, "commondir.disabled")
	holds(t, "the repository", string(output(t, command(t, nil, "git", "-C", r.work, "log", "--stat"))), "new | 1")
	must(os.Stat(filepath.Join(further, "new")))
	if os.Remove(scratch) == nil {
		t.Error("/tmp is shared")
	}
	stdout, _ = r.run(t, 0, "sh", "-c", "cat $CODEX_HOME/session")
	holds(t, "the next run's state", stdout, "kept")
}

func TestTheSandboxReachesNoUnixSocket(t *testing.T) {
	needProgram(t, "curl")
	r := newRunner(t, nil, nil)
	// The sandbox has /tmp to itself, but sees the home and work folders. A name with @ is in no folder.
	script := ""
	for _, path := range []string{t.TempDir() + "/s", r.home + "/s", r.home + "/etc/s", r.work + "/s", "@" + r.work} {
		server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "reached", path) })}
		listener := must(net.Listen("unix", path))
		go func() { _ = server.Serve(listener) }()
		t.Cleanup(func() { server.Close() })
		option := strings.Replace("--unix-socket "+path, "--unix-socket @", "--abstract-unix-socket ", 1)
		script += "curl -s " + option + " http://localhost/ || echo refused;"
	}
	if stdout, _ := r.run(t, 0, "sh", "-c", script); strings.Count(stdout, "reached") != 5 {
		t.Fatalf("without the sandbox:\n%s", stdout)
	}
	if stdout, _ := r.sandboxed(t).run(t, 0, "sh", "-c", script); stdout != strings.Repeat("refused\n", 5) {
		t.Error(stdout)
	}
}

func TestTheSandboxNeverFallsBack(t *testing.T) {
	needProgram(t, "bwrap")
	touch := must(exec.LookPath("touch"))
	// standIn puts a bubblewrap on the PATH that fails as the real one does without user namespaces.
	standIn := func(r *runner, folder string) {
		script := plant(t, filepath.Join(folder, "bwrap"), "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1\n")
		if err := os.Chmod(script, 0o700); err != nil {
			t.Fatal(err)
		}
		r.env = append(r.env, "PATH="+folder)
	}
	for why, prepare := range map[string]func(*runner){
		"install it":            func(r *runner) { r.env = append(r.env, "PATH="+t.TempDir()) },
		"needs user namespaces": func(r *runner) { standIn(r, t.TempDir()) },
		"cannot be trusted":     func(r *runner) { standIn(r, filepath.Join(r.work, "bin")) },
		"start-up files":        func(r *runner) { r.work = r.home },
		"/ cannot be writable":  func(r *runner) { r.work = "/" },
		"temporary files":       func(r *runner) { r.work = "/tmp" },
		"and credentials there": func(r *runner) { r.work = filepath.Dir(plant(t, filepath.Join(r.home, ".ssh", "config"), "")) },
		"without a scheme":      func(r *runner) { r.flags = append(r.flags, "--allow-host", "https://acme.example/") },
		"--hide: ":              func(r *runner) { r.flags = append(r.flags, "--hide", "mistyped") },
	} {
		r := newRunner(t, nil, nil).sandboxed(t)
		trace := filepath.Join(r.work, "ran")
		prepare(r)
		_, stderr := r.run(t, 125, touch, trace)
		holds(t, "the refusal", stderr, "was not run", why)
		if _, err := os.Stat(trace); err == nil {
			t.Errorf("%s: the command ran", why)
		}
	}
}
