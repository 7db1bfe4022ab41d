// Package sandbox isolates a command with bubblewrap, for `sluice run --sandbox`.
//
// [New] checks that isolation is possible and decides what the command will see. [Sandbox.Start]
// runs bubblewrap, whose first process is sluice again, in [Inside]. That process opens the
// listeners on the sandbox's own loopback and hands them out, and they are the only network.
package sandbox

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/launch"
)

// The sandbox has a network of its own, in which these addresses are always free.
const (
	proxyAddress = "127.0.0.1:48402"
	gateAddress  = "127.0.0.1:48403"
	// ProxyURL is where the command finds sluice.
	ProxyURL = "http://" + proxyAddress
)

// InsideFlag is the hidden flag of `sluice run` that leads to [Inside].
const InsideFlag = "inside-sandbox"

// Paths in the sandbox. Codex refuses to keep its state under /tmp.
const (
	selfInside  = "/run/sluice/sluice"
	stateInside = "/run/sluice/state"
)

// Options are the user's changes to the default sandbox.
type Options struct {
	// Hosts may be reached. Each is NAME, *.NAME or an address, with or without a port.
	Hosts []string
	// Read, Write and Hide are further paths to show, to make writable and to hide.
	Read, Write, Hide []string
	// Env names variables to pass in although they look secret.
	Env []string
}

// A Sandbox is the plan for one command's isolation.
type Sandbox struct {
	// Env is the environment without its secrets.
	Env launch.Env

	bwrap, work string
	layout      *layout
	gate        *gate
	watched     watchList
}

// New plans a sandbox around the working directory, or says why there can be none. configFile
// and c tell it where sluice's own secrets are.
func New(options Options, env launch.Env, configFile string, c *config.Config) (*Sandbox, error) {
	bwrap, err := findBubblewrap()
	if err != nil {
		return nil, err
	}
	s := &Sandbox{bwrap: bwrap, Env: cleanEnv(env, options.Env, c), watched: watchList{}}
	if s.gate, err = newGate(options.Hosts); err != nil {
		return nil, err
	}
	if s.work, err = resolve("."); err != nil {
		return nil, err
	}
	home, err := resolve(env["HOME"])
	if err != nil || !filepath.IsAbs(env["HOME"]) {
		return nil, fmt.Errorf("HOME is %q, which is no folder, so the credentials in it cannot be hidden", env["HOME"])
	}
	states := filepath.Join(cmp.Or(env["XDG_STATE_HOME"], filepath.Join(home, ".local", "state")), "sluice")
	state := filepath.Join(states, "sandbox", fmt.Sprintf("%s-%.6x", filepath.Base(s.work), sha256.Sum256([]byte(s.work))))

	credentials := credentialPaths(home, env)
	s.layout = newLayout(home, env["XDG_RUNTIME_DIR"])
	for _, path := range append([]string{s.work}, options.Write...) {
		if err := s.allowWriting(path, credentials); err != nil {
			return nil, err
		}
	}
	if file, err := filepath.Abs(configFile); err == nil && configFile != "" {
		s.protect(file) // if it is a link, hiding its target does not keep it from being replaced
	}
	if s.layout.accessTo(bwrap) == writable {
		return nil, fmt.Errorf("%s is in a folder that the command could write to, so it cannot be trusted; install bubblewrap elsewhere", bwrap)
	}
	if err := s.prepareState(state, home, env); err != nil {
		return nil, fmt.Errorf("making the sandbox's state folder: %w", err)
	}
	sockets, err := hostSockets()
	if err != nil {
		return nil, err
	}
	for _, paths := range [][]string{credentials, ownFiles(configFile, c), sockets} {
		s.layout.hide(paths...)
	}
	if states, err = resolve(states); err != nil {
		return nil, err
	}
	s.layout.paths[states] = hidden // with other work folders' transcripts
	for _, path := range options.Hide {
		if err := s.layout.hideWhole(path); err != nil {
			return nil, fmt.Errorf("--hide: %w", err)
		}
	}
	for _, path := range options.Read {
		if err := s.Show(path); err != nil {
			return nil, fmt.Errorf("--read: %w", err)
		}
	}
	if s.layout.accessTo(s.work) != writable {
		return nil, fmt.Errorf("the work folder %s is one that the sandbox hides; start in your project's folder", s.work)
	}
	return s, nil
}

// Show makes a file or folder readable, also where it would be hidden.
func (s *Sandbox) Show(path string) error {
	target, err := resolve(path)
	if err == nil && s.layout.accessTo(target) != writable {
		s.layout.paths[target] = readOnly
	}
	return err
}

// Refused counts the connections to hosts that were not listed.
func (s *Sandbox) Refused() int { return int(s.gate.refused.Load()) }

// agentHomes says where each agent keeps its state, and which parts of the user's own folder it
// still gets: instructions and installed programs, but no settings, which often hold keys.
var agentHomes = []struct {
	variable, folder string
	shared           []string
}{
	{"CLAUDE_CONFIG_DIR", ".claude", []string{"CLAUDE.md", "agents", "commands", "rules", "skills", "local"}},
	{"CODEX_HOME", ".codex", []string{"AGENTS.md", "prompts", "rules", "packages"}},
}

// prepareState gives agents and caches a folder that lasts from one run in this work folder to the
// next. Their usual folders stay out of reach, because what is written there would later run outside.
func (s *Sandbox) prepareState(state, home string, env launch.Env) error {
	if err := os.MkdirAll(state, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(state) // an earlier command may have left links in it
	if err != nil {
		return err
	}
	defer root.Close()
	s.layout.state = state
	for variable, folder := range map[string]string{"XDG_CACHE_HOME": "cache", "XDG_STATE_HOME": "state", "npm_config_cache": "cache/npm", "GOCACHE": "cache/go-build"} {
		s.Env[variable] = filepath.Join(stateInside, folder)
	}
	for _, agent := range agentHomes {
		if err := root.MkdirAll(agent.folder, 0o700); err != nil {
			return err
		}
		s.Env[agent.variable] = filepath.Join(stateInside, agent.folder)
		for _, name := range agent.shared {
			if own, err := resolve(filepath.Join(cmp.Or(env[agent.variable], filepath.Join(home, agent.folder)), name)); err == nil && s.Show(own) == nil {
				_ = root.Symlink(own, filepath.Join(agent.folder, name)) // it is there from the second run on
			}
		}
	}
	return nil
}

// resolve returns the absolute path, without symbolic links, of a file that exists.
func resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// within reports whether path is folder, or lies below it.
func within(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
