package sandbox

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// runsOutside lists what git, shells, editors and agents run from a project's folder without being asked to.
var runsOutside = []string{
	".envrc", ".husky", ".githooks", ".pre-commit-config.yaml", ".vscode", ".idea", ".devcontainer", ".claude", ".codex", ".cursor", ".mcp.json",
}

// gitControls lists the same for a repository's own folder. The rest of it stays writable, so that the command can commit.
var gitControls = []string{"hooks", "config", "config.worktree", "commondir"}

// A watchList holds the state, before the run, of the paths that run outside. It is nil for one that did not exist.
type watchList map[string]fs.FileInfo

// allowWriting makes a path writable, except for what would later run outside the sandbox.
func (s *Sandbox) allowWriting(path string, credentials []string) error {
	folder, err := resolve(path)
	if err != nil {
		return fmt.Errorf("--write: %w", err)
	}
	if why := s.whyNotWritable(folder, credentials); why != "" {
		return fmt.Errorf("%s cannot be writable, because %s; use a project's own folder", folder, why)
	}
	s.layout.paths[folder] = writable
	for _, name := range runsOutside {
		s.protect(filepath.Join(folder, name))
	}
	git := filepath.Join(folder, ".git")
	if info, err := os.Lstat(git); err != nil || !info.IsDir() {
		s.protect(git) // in a linked worktree it is a file that names the repository
	} else {
		s.protectRepository(git)
		for _, path := range namedByGitConfig(git) {
			s.protect(path)
		}
	}
	if _, err := os.Stat(filepath.Join(folder, "HEAD")); err == nil { // a bare repository, or --write of another's .git
		s.protectRepository(folder)
	}
	return nil
}

func (s *Sandbox) whyNotWritable(folder string, credentials []string) string {
	home := s.layout.home
	switch {
	case s.layout.paths[folder] == private:
		return "other programs keep their sockets and temporary files there"
	case within(home, folder):
		return "the home folder's start-up files would be writable too"
	case within(folder, "/proc") || within(folder, "/sys") || folder == "/dev" ||
		slices.Contains([]string{"/boot", "/etc", "/usr", "/usr/bin", "/usr/lib", "/usr/local", "/usr/local/bin", "/var"}, folder):
		return "it belongs to the system"
	case filepath.Dir(folder) == home && filepath.Base(folder)[0] == '.' && slices.ContainsFunc(credentials, func(path string) bool { return within(path, folder) }):
		return "programs keep their settings and credentials there"
	}
	return ""
}

// protectRepository covers a repository, and those of its submodules and linked worktrees.
func (s *Sandbox) protectRepository(git string) {
	_ = os.Mkdir(filepath.Join(git, "hooks"), 0o755) // only what exists can be made read-only
	for _, name := range gitControls {
		s.protect(filepath.Join(git, name))
	}
	s.protect(filepath.Join(git, "modules"))
	s.protect(filepath.Join(git, "worktrees"))
	// Hooks are often links to scripts that are kept with the project.
	for _, hook := range glob(git, "hooks/*") {
		s.protect(hook)
	}
}

// namedByGitConfig returns the hooks' folder and the included files that a repository's config names.
func namedByGitConfig(git string) (paths []string) {
	content, _ := os.ReadFile(filepath.Join(git, "config")) // without one, nothing is named
	for _, setting := range regexp.MustCompile(`(?im)^\s*(hookspath|path)\s*=\s*"?([^"#;\r\n]+)`).FindAllStringSubmatch(string(content), -1) {
		switch path := strings.TrimSpace(setting[2]); {
		case filepath.IsAbs(path):
			paths = append(paths, path)
		case strings.EqualFold(setting[1], "path"):
			paths = append(paths, filepath.Join(git, path))
		default:
			paths = append(paths, filepath.Join(filepath.Dir(git), path))
		}
	}
	return paths
}

func (s *Sandbox) protect(path string) {
	s.watched[path], _ = os.Lstat(path)
	if target, err := resolve(path); err == nil && target != s.work && s.layout.accessTo(target) == writable {
		s.layout.paths[target] = readOnly
	}
}

// Review returns a warning for each path that runs outside and that the command has made or replaced.
// A mount cannot prevent that for a path which did not exist, or which is a symbolic link.
func (s *Sandbox) Review() (warnings []string) {
	for _, path := range slices.Sorted(maps.Keys(s.watched)) {
		now, err := os.Lstat(path)
		if err != nil || isUnchanged(s.watched[path], now) || now.IsDir() && len(glob(path, "*")) == 0 {
			continue
		}
		warning := fmt.Sprintf("%q is new or was replaced, and programs outside the sandbox may run what it says; look at it first", path)
		// With these, a shell prompt's `git status` would take another config before the user has read the warning.
		if name := filepath.Base(path); name == "commondir" || name == "config.worktree" {
			if aside := path + ".disabled-" + rand.Text()[:6]; os.Rename(path, aside) == nil {
				warning = fmt.Sprintf("%q is new, and would change what git runs outside the sandbox; it is now %s", path, filepath.Base(aside))
			}
		}
		warnings = append(warnings, warning)
	}
	return warnings
}

func isUnchanged(before, now fs.FileInfo) bool {
	// A new link can get the inode of the one that it replaces.
	return before != nil && os.SameFile(before, now) && (now.Mode().Type() != fs.ModeSymlink || now.ModTime().Equal(before.ModTime()))
}
