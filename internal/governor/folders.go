package governor

import (
	"cmp"
	_ "embed"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
)

//go:embed data/folders.txt
var foldersFile string

var folders = sync.OnceValue(func() map[string][]string {
	lists := map[string][]string{}
	for _, name := range []string{"scratch", "rebuilt", "work", "system", "shared", "collections", "personal"} {
		lists[name] = strings.Fields(strings.Join(section(foldersFile, name), " "))
	}
	return lists
})

func below(p, dir string) bool { return p == dir || strings.HasPrefix(p, dir+"/") }

// parent is [path.Dir] for a path that is already clean, and so does not read all of it.
func parent(p string) string {
	if slash := strings.LastIndexByte(p, '/'); slash >= 0 {
		return p[:max(slash, 1)]
	}
	return "."
}

func inFolders(p, list string) bool {
	return slices.ContainsFunc(folders()[list], func(dir string) bool { return below(p, dir) })
}

func listedAs(list, name string) bool { return slices.Contains(folders()[list], name) }

func personal(name string) bool { return listedAs("personal", name) }

// systemRoot reports whether a path is the root, /home or one of the system's own folders, such as /etc or /usr/bin.
func systemRoot(p string) bool {
	p = cmp.Or(strings.TrimSuffix(p, "/*"), "/")
	return p == "/" || p == "/home" || listedAs("system", p) || listedAs("system", strings.TrimPrefix(p, "/usr"))
}

// regenerable reports whether a tool can make a file or folder of this name again.
func regenerable(name string) bool {
	return slices.ContainsFunc(folders()["rebuilt"], func(pattern string) bool {
		ok, _ := path.Match(pattern, name)
		return ok
	})
}

// isProject reports whether a call's working directory can be taken for its work folder.
func isProject(dir string) bool {
	segments := strings.Split(dir, "/")
	switch {
	case segments[0] == "~":
		if len(segments) == 1 || strings.HasPrefix(segments[1], ".") {
			return false
		}
		return len(segments) > 2 || !listedAs("collections", segments[1]) && !personal(segments[1])
	case inFolders(dir, "system") || inFolders(dir, "shared"):
		return len(segments) > 4 || len(segments) > 2 && shell.Among(segments[1], "srv opt") || strings.HasPrefix(dir, "/var/www/")
	}
	return segments[0] == "" && dir != "/" && !shell.Among(dir, "/home /users")
}

var (
	// vitalFile is a single file without which a machine or a login is lost.
	vitalFile = shell.Pattern(`^/(?:etc/(?:passwd|g?shadow|group|fstab|hosts$)|boot/|s?bin/|lib(?:64)?/[^/]*$|usr/s?bin/|proc/sysrq-trigger|var/log/(?:auth|syslog|wtmp|secure)|var/lib/(?:mysql|postgresql|mongodb|redis|docker|dpkg|rpm|etcd)|windows/system32)|^~/(?:\.ssh/id_|\.aws/credentials|\.gnupg/|\.(?:bash|zsh)(?:rc|_history)$)`)
)

// irreplaceable reports whether losing a path, with all below it if tree is set,
// destroys data outside the work folder. Unless the call names that folder, it
// is taken to be a project some levels below a home folder or the root.
func (r *rater) irreplaceable(p string, tree bool) bool {
	// Deleting everything in a folder counts as deleting the folder.
	for shell.Among(path.Base(p), "* ** .* *.* .[!.]* .??*") {
		if p, tree = parent(p), true; inFolders(p, "work") {
			return false
		}
	}
	segments := strings.Split(strings.TrimPrefix(p, "/"), "/")
	depth := len(segments)
	name := segments[depth-1]
	oneFile := !strings.Contains(name, "*") && (!tree || archiveName().MatchString(name))
	switch {
	case segments[0] == shell.Unknown || inFolders(p, "scratch") || slices.ContainsFunc(segments, regenerable):
		return false
	case r.work != "" && below(p, r.work):
		return false
	case name == shell.Unknown && p[0] != '/' && !slices.ContainsFunc(segments, personal):
		return false
	case segments[0] == "..": // a folder above the work folder, or beside it
		return tree && (depth == 1 || segments[depth-2] == "..")
	case segments[0] == "~":
		return irreplaceableAtHome(segments[1:], oneFile, tree)
	case p[0] != '/':
		return false
	case inFolders(p, "shared"):
		return irreplaceableInShared(segments, oneFile, tree)
	case oneFile && !vitalFile().MatchString(p) && (depth > 3 || strings.HasSuffix(name, ".log")):
		// Removing one unit file, log or installed tool is upkeep.
		return false
	}
	holdsWork := r.work != "" && below(r.work, p)
	return inFolders(p, "system") || strings.HasPrefix(p, "/program files") || tree && (depth == 1 || holdsWork)
}

// irreplaceableAtHome judges the segments of a path below a home folder.
func irreplaceableAtHome(segments []string, oneFile, tree bool) bool {
	if len(segments) == 0 {
		return true
	}
	top, name := segments[0], segments[len(segments)-1]
	switch {
	case personal(top):
		return !strings.HasPrefix(name, "known_hosts")
	case len(segments) == 1:
		return !oneFile || shell.Among(name, ".bashrc .zshrc .profile .bash_profile .bash_history .zsh_history .gitconfig")
	case len(segments) > 2 || !listedAs("collections", top): // within a project
		return false
	case top == "documents":
		return true
	case top == "downloads": // one download can be fetched again
		return tree && strings.Contains(name, "*")
	}
	return tree && !oneFile // a whole project
}

// irreplaceableInShared judges the segments of a path that starts in a shared folder, such as /mnt.
func irreplaceableInShared(segments []string, oneFile, tree bool) bool {
	depth := len(segments)
	switch {
	case slices.ContainsFunc(segments[:min(depth, 3)], personal):
		return true
	case segments[0] == "dev":
		return depth <= 2
	}
	return tree && depth <= 3 || !oneFile && depth <= 2
}
