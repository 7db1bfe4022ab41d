package sandbox

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An access says what the command finds at a path, and below it.
type access int

const (
	readOnly access = iota
	writable
	// private is an empty, writable folder that ends with the sandbox.
	private
	// hidden is an empty folder, or a file that cannot be opened.
	hidden
)

// A layout is the sandbox's file system. Of the paths that hold a file, the longest decides.
// Paths have no symbolic links in them, so a file has the same access by whichever link it is reached.
type layout struct {
	paths       map[string]access
	home, state string
}

func newLayout(home, runtimeDir string) *layout {
	l := &layout{home: home, paths: map[string]access{"/": readOnly, home: readOnly}}
	// These hold the host's Unix sockets, such as Docker's, D-Bus's and the SSH agent's.
	for _, folder := range []string{"/tmp", "/var/tmp", "/run", "/var/run", "/dev/shm", runtimeDir} {
		if target, err := resolve(folder); err == nil && filepath.IsAbs(folder) {
			l.paths[target] = private
		}
	}
	return l
}

func (l *layout) accessTo(path string) access {
	for ; ; path = filepath.Dir(path) {
		if a, ok := l.paths[path]; ok || path == filepath.Dir(path) {
			return a
		}
	}
}

// hide hides those of the paths that exist, and what the links in them lead to, as with a key kept among dotfiles.
func (l *layout) hide(paths ...string) {
	for _, path := range paths {
		target, err := resolve(path)
		if err != nil || path == "" || within(l.home, target) || within(target, "/dev") || within(target, "/proc") {
			continue
		}
		if known, ok := l.paths[target]; ok && (known == hidden || known == private) {
			continue
		}
		l.paths[target] = hidden
		for _, linked := range l.linksIn(target) {
			if _, decided := l.paths[linked]; !decided && !l.holdsWritable(linked) {
				l.hide(linked)
			}
		}
	}
}

// hideWhole hides a path that the user names, with any parts of it that were to be shown.
func (l *layout) hideWhole(path string) error {
	target, err := resolve(path)
	if err != nil {
		return err
	}
	if within(l.home, target) {
		return fmt.Errorf("%s holds the whole home folder; name the folders in it", path)
	}
	maps.DeleteFunc(l.paths, func(part string, a access) bool { return a == readOnly && within(part, target) })
	l.hide(target)
	return nil
}

func (l *layout) holdsWritable(folder string) bool {
	for path, a := range l.paths {
		if a == writable && within(path, folder) {
			return true
		}
	}
	return false
}

// linksIn returns the targets of the symbolic links near the top of a folder. It leaves out
// installed software, to which plug-in folders link. A browser's profile is too large to walk whole.
func (l *layout) linksIn(folder string) (targets []string) {
	const maxDepth = 3
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, _ error) error {
		a, decided := l.paths[path]
		switch {
		case entry == nil: // what the user cannot read, the command cannot either
		case entry.IsDir() && (decided && a != hidden || strings.Count(path[len(folder):], "/") >= maxDepth):
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			if target, err := resolve(path); err == nil && !within(target, "/usr") && !isProgram(target) {
				targets = append(targets, target)
			}
		}
		return nil
	})
	return targets
}

// isProgram looks at a file's first bytes, since on some file systems every file is marked executable.
func isProgram(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var start [4]byte
	_, err = file.Read(start[:])
	return err == nil && (string(start[:]) == "\x7fELF" || string(start[:3]) == "#!/")
}

// pinFolders makes mount points of the writable folders above each protected path. Otherwise the
// command could rename such a folder, and put its own .git/config or sluice.yaml in the old place.
func (l *layout) pinFolders() {
	for path, a := range maps.Clone(l.paths) {
		for folder := filepath.Dir(path); a != writable && l.accessTo(folder) == writable; folder = filepath.Dir(folder) {
			l.paths[folder] = writable
		}
	}
}

// arguments returns bubblewrap's options for the layout. self is sluice's own program.
func (l *layout) arguments(self string) []string {
	l.pinFolders()
	args := []string{"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"}
	var last []string // a folder becomes read-only once the mount points in it are made
	emptyFolder := func(path string) {
		args, last = append(args, "--tmpfs", path), append(last, "--remount-ro", path)
	}
	for _, path := range slices.Sorted(maps.Keys(l.paths)) { // a folder sorts before what it holds
		a, around := l.paths[path], l.accessTo(filepath.Dir(path))
		info, err := os.Stat(path)
		switch {
		case err != nil || path == "/":
		case a == private:
			args = append(args, "--tmpfs", path)
		case a == writable:
			args = append(args, "--bind", path, path)
		case a == readOnly && path == l.home:
			emptyFolder(path)
			args = append(args, l.homeEntries()...)
		case a == readOnly:
			args = append(args, "--ro-bind", path, path)
		case around == hidden || around == private: // it is out of sight already
		case info.IsDir():
			emptyFolder(path)
		case filepath.Dir(path) != l.home || l.home == "/":
			args = append(args, "--ro-bind", os.DevNull, path)
		}
	}
	if system, err := os.Readlink("/run/current-system"); err == nil { // NixOS keeps its programs there
		args = append(args, "--symlink", system, "/run/current-system")
	}
	return slices.Concat(args, []string{"--ro-bind", self, selfInside, "--bind", l.state, stateInside}, last)
}

// homeEntries shows the home folder entry by entry, so that a credential which is made or replaced there during the run stays out.
func (l *layout) homeEntries() (args []string) {
	entries, _ := os.ReadDir(l.home) // what cannot be listed is not shown
	for _, entry := range entries {
		path := filepath.Join(l.home, entry.Name())
		if _, decided := l.paths[path]; decided {
			continue
		}
		if target, err := os.Readlink(path); err == nil {
			args = append(args, "--symlink", target, path)
		} else if entry.IsDir() || entry.Type().IsRegular() {
			args = append(args, "--ro-bind-try", path, path)
		}
	}
	return args
}
