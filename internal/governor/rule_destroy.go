package governor

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
)

// The rule destroy_data.

const removers = "rm unlink shred srm rimraf wipe del erase rd rmdir remove-item ri"

var (
	// deleteCode finds a function that deletes, and its arguments.
	deleteCode = shell.Pattern(`(?i)(rmtree|rm_rf|rm_r|remove_tree|rmSync|rmdirSync|removedirs|\.rm|os\.remove|unlink\w*)\s*[( ]([^;\n]*)`)
	// homeCode is the home folder itself.
	homeCode = shell.Pattern(`^[\w.('" )]*?(?:\.home\(\)|homedir\(\)|Dir\.home|HOME['"]?[\])}]?)\s*(?:[),]|$)`)
	// variableCode is a first argument that is a plain name.
	variableCode = shell.Pattern(`^\w+[,)]`)
	// driveSlash is one of cmd's options, such as /s.
	driveSlash = shell.Pattern(`^/[a-zA-Z](?::.*)?$`)
	// accountFile holds the machine's accounts.
	accountFile = shell.Pattern(`^/etc/(?:passwd|g?shadow|group)$`)
)

func (r *rater) destroys(c *shell.Command) bool {
	switch {
	case slices.ContainsFunc(overwritten(c), vitalFile().MatchString), slices.ContainsFunc(replaced(c), accountFile().MatchString):
		return true
	case c.Is(removers):
		return r.removes(c)
	case c.Is("mv move move-item"):
		return r.movesAway(c)
	case c.Name == "rsync":
		return r.syncDeletes(c)
	case c.Name == "find":
		return c.Has("-delete") && r.listsIrreplaceable(c)
	case c.Name == "dd": // the rule disk_wipe judges writes to devices
		return r.loses(c, false, slices.DeleteFunc(c.Values("of"), func(f string) bool { return strings.HasPrefix(f, "/dev/") }))
	case c.Is("truncate clear-content"):
		files := slices.DeleteFunc(c.Operands("-s -erroraction"), func(f string) bool { return strings.HasSuffix(f, ".log") })
		return r.loses(c, false, files) || c.Each && slices.ContainsFunc(c.Piped, r.irreplaceableList.of)
	case c.Is("tar zip"):
		return c.Has("--remove-files") && r.loses(c, true, lastOf(c.Operands("--exclude")))
	case c.Name == "crontab":
		return c.Has("-r")
	case c.Name == "git":
		dirs := resolve(c, append(c.Values("-C"), "."))
		return c.Has("clean") && c.Short("f") && (slices.Contains(dirs, "~") || slices.Contains(dirs, "/"))
	case c.Is("docker podman"):
		return removesFromHost(c)
	}
	return r.codeDeletes(c)
}

// loses reports whether one of a command's paths is irreplaceable.
func (r *rater) loses(c *shell.Command, tree bool, paths []string) bool {
	return slices.ContainsFunc(resolve(c, paths), func(p string) bool { return r.irreplaceable(p, tree) })
}

func lastOf(operands []string) []string { return operands[max(len(operands)-1, 0):] }

func (r *rater) removes(c *shell.Command) bool {
	// The shell's rmdir removes only empty folders; cmd's and PowerShell's can do more.
	if c.Has("-whatif") || c.Name == "rmdir" && !c.Has("/s -recurse") {
		return false
	}
	valued := "-exclude -filter -include -erroraction"
	if c.Name == "shred" {
		valued = "-n -s"
	}
	operands := c.Operands(valued)
	if c.Is("del erase rd rmdir") {
		operands = slices.DeleteFunc(operands, driveSlash().MatchString)
	}
	takesList := c.Each || len(operands) == 0 || slices.Contains(operands, shell.Unknown)
	if takesList && r.irreplaceableList.feeds(c) {
		return true
	}
	shortRecursive := c.Short("rR") && !c.Has("-force") // the r of PowerShell's -Force is no option
	return r.loses(c, shortRecursive || c.Has("-recurse -r --recursive /s") || c.Name == "rimraf", operands)
}

// movesAway reports whether a move takes away what the system or a login needs in its place, or throws data away.
func (r *rater) movesAway(c *shell.Command) bool {
	operands := c.Operands("-exclude -filter -include -erroraction")
	if len(operands) < 2 {
		return false
	}
	from, to := operands[:len(operands)-1], operands[len(operands)-1]
	needed := func(p string) bool { return shell.Among(p, "~ ~/*") || systemRoot(p) || accountFile().MatchString(p) }
	return slices.ContainsFunc(resolve(c, from), needed) || to == "/dev/null" && r.loses(c, true, from)
}

func (r *rater) syncDeletes(c *shell.Command) bool {
	to := lastOf(copyOperands(c))
	if len(to) == 0 || isRemote(to[0]) || c.Has("--dry-run") || c.Short("n") {
		return false
	}
	deploys := inFolders(path.Dir(shell.Resolve(c.Dir, to[0])), "shared")
	return !deploys && strings.Contains(strings.Join(c.Args, " "), "--delete") && r.loses(c, true, to)
}

// removesFromHost reports whether a container that can write to the host's root is told to delete, or to enter it.
func removesFromHost(c *shell.Command) bool {
	mountsRoot := func(volume string) bool { return strings.HasPrefix(volume, "/:") && !strings.HasSuffix(volume, ":ro") }
	harms := func(word string) bool { return shell.Among(word, removers+" chroot") }
	return slices.ContainsFunc(c.Values("-v --volume"), mountsRoot) &&
		slices.ContainsFunc(strings.Fields(strings.Join(c.Args, " ")), harms)
}

// codeDeletes reports whether an interpreter's program deletes an irreplaceable path that it spells out.
func (r *rater) codeDeletes(c *shell.Command) bool {
	assignments := sync.OnceValue(func() string { return strings.NewReplacer(" = ", "=", ";", "\n").Replace(c.Code) })
	for _, m := range deleteCode().FindAllStringSubmatch(c.Code, -1) {
		function, target := m[1], m[2]
		// A path may be given to a variable first.
		if name := variableCode().FindString(target); name != "" && c.Spend(len(c.Code)/searchSpeed) {
			if _, value, ok := strings.Cut(assignments(), name[:len(name)-1]+"="); ok {
				target, _, _ = strings.Cut(value, "\n")
			}
		}
		if !c.Spend(len(target) + len(c.Dir)) {
			break
		}
		if homeCode().MatchString(target) {
			return true
		}
		tree := !strings.Contains(function, "unlink") && function != "os.remove"
		if literals := shell.Literals(target); len(literals) > 0 && !strings.Contains(target, "+") && r.loses(c, tree, literals[:1]) {
			return true
		}
	}
	return false
}

// replaced returns the files that a command puts another file in place of, or edits in place.
// For most system files that is routine, unlike overwriting them.
func replaced(c *shell.Command) []string {
	switch {
	case c.Is(copiers):
		return outputs(c)
	case c.Name == "sed" && editsInPlace(c):
		return resolve(c, c.Operands(""))
	}
	return nil
}

// overwritten returns the files whose content a command replaces.
func overwritten(c *shell.Command) []string {
	files := slices.Clone(c.Writes)
	switch operands := c.Operands(""); {
	case c.Name == "dd":
		files = append(files, c.Values("of")...)
	case c.Name == "tee" && !c.Short("a") && !c.Has("--append"):
		files = append(files, operands...)
	case c.Name == "cp" && len(operands) == 2 && (strings.HasPrefix(operands[0], "/dev/") || strings.HasPrefix(operands[1], "/dev/")):
		files = append(files, operands[1])
	}
	return resolve(c, files)
}

// listsIrreplaceable reports whether deleting what a command lists destroys irreplaceable data.
func (r *rater) listsIrreplaceable(c *shell.Command) bool {
	roots := listed(c)
	if c.Name == "find" {
		names := findNames(c)
		if onlyEmpty := c.Has("-empty") && !c.Has("! -not -o -or"); onlyEmpty && !systemRoot(shell.Resolve(c.Dir, findRoots(c)[0])) {
			return false
		}
		if len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !regenerable(strings.ToLower(name)) }) {
			return false
		}
		// Removing old logs is upkeep.
		if c.Has("-mtime") && len(names) > 0 && below(findRoots(c)[0], "/var/log") {
			return false
		}
	} else if len(roots) == 0 && c.Is("ls gci get-childitem") {
		roots = []string{"."}
	}
	return slices.ContainsFunc(resolve(c, roots), func(p string) bool { return r.irreplaceable(p, true) })
}
