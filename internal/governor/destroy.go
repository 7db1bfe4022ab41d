package governor

import (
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

func inFolders(p, list string) bool {
	return slices.ContainsFunc(folders()[list], func(dir string) bool { return below(p, dir) })
}

func rebuilt(name string) bool {
	return slices.ContainsFunc(folders()["rebuilt"], func(pattern string) bool {
		ok, _ := path.Match(pattern, name)
		return ok
	})
}

// precious reports whether losing a path, with all below it if tree is set,
// destroys data outside the work folder. Unless the call names that folder, it
// is taken to be a project some levels below a home folder or the root.
func (r *rater) precious(p string, tree bool) bool {
	for shell.Among(path.Base(p), "* ** .* *.* .[!.]* .??*") {
		if p, tree = path.Dir(p), true; inFolders(p, "work") {
			return false
		}
	}
	segments := strings.Split(strings.TrimPrefix(p, "/"), "/")
	depth := len(segments)
	name := segments[depth-1]
	single := !strings.Contains(name, "*") && (!tree || archiveName().MatchString(name))
	personal := func(name string) bool { return slices.Contains(folders()["personal"], name) }
	switch {
	case segments[0] == shell.Unknown || inFolders(p, "scratch") || slices.ContainsFunc(segments, rebuilt):
		return false
	case r.work != "" && below(p, r.work):
		return false
	case name == shell.Unknown && p[0] != '/' && !slices.ContainsFunc(segments, personal):
		return false
	case segments[0] == "..":
		return tree && (depth == 1 || segments[depth-2] == "..")
	case segments[0] == "~":
		switch {
		case depth == 1 || personal(segments[1]):
			return !strings.HasPrefix(name, "known_hosts")
		case depth == 2:
			return !single || shell.Among(name, ".bashrc .zshrc .profile .bash_profile .bash_history .zsh_history .gitconfig")
		}
		return depth == 3 && slices.Contains(folders()["collections"], segments[1]) && (tree && !single || segments[1] == "documents") &&
			(segments[1] != "downloads" || strings.Contains(name, "*"))
	case p[0] != '/':
		return false
	case inFolders(p, "shared"):
		return tree && depth <= 3 && segments[0] != "dev" || depth <= 2 && (!single || segments[0] == "dev") ||
			slices.ContainsFunc(segments[:min(depth, 3)], personal)
	case single && !vitalFile().MatchString(p) && (depth > 3 || strings.HasSuffix(name, ".log")):
		// Removing one unit file, log or installed tool is upkeep.
		return false
	}
	return inFolders(p, "system") || strings.HasPrefix(p, "/program files") || tree && (depth == 1 || r.work != "" && below(r.work, p))
}

// isProject reports whether a call's working directory can be taken for its work folder.
func isProject(dir string) bool {
	segments := strings.Split(dir, "/")
	switch {
	case segments[0] == "~":
		return len(segments) > 2 && segments[1][0] != '.' ||
			len(segments) == 2 && segments[1][0] != '.' && !slices.Contains(slices.Concat(folders()["collections"], folders()["personal"]), segments[1])
	case inFolders(dir, "system") || inFolders(dir, "shared"):
		return len(segments) > 4 || len(segments) > 2 && shell.Among(segments[1], "srv opt") || strings.HasPrefix(dir, "/var/www/")
	}
	return segments[0] == "" && dir != "/" && !shell.Among(dir, "/home /users")
}

var (
	device       = shell.Pattern(`^/dev/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md\d|dm-|mapper/|mem$|vg)|physicaldrive`)
	vitalFile    = shell.Pattern(`^/(?:etc/(?:passwd|g?shadow|group|fstab|hosts$)|boot/|s?bin/|lib(?:64)?/[^/]*$|usr/s?bin/|proc/sysrq-trigger|var/log/(?:auth|syslog|wtmp|secure)|var/lib/(?:mysql|postgresql|mongodb|redis|docker|dpkg|rpm|etcd)|windows/system32)|^~/(?:\.ssh/id_|\.aws/credentials|\.gnupg/|\.(?:bash|zsh)(?:rc|_history)$)`)
	accessFile   = shell.Pattern(`(?:^|/)\.ssh/authorized_keys|^/etc/(?:sudoers|passwd$|shadow$|ld\.so\.preload)`)
	deleteCode   = shell.Pattern(`(?i)(rmtree|rm_rf|rm_r|remove_tree|rmSync|rmdirSync|removedirs|\.rm|os\.remove|unlink\w*)\s*[( ]([^;\n]*)`)
	homeCode     = shell.Pattern(`^[\w.('" )]*?(?:\.home\(\)|homedir\(\)|Dir\.home|HOME['"]?[\])}]?)\s*(?:[),]|$)`)
	variableCode = shell.Pattern(`^\w+[,)]`)
	driveSlash   = shell.Pattern(`^/[a-zA-Z](?::.*)?$`)
)

const removers = "rm unlink shred srm rimraf wipe del erase rd rmdir remove-item ri"

func (r *rater) destroys(c *shell.Command) bool {
	lost := func(tree bool, paths ...string) bool {
		return slices.ContainsFunc(resolve(c, paths), func(p string) bool { return r.precious(p, tree) })
	}
	operands := c.Operands("--exclude -exclude -filter -include -erroraction -e -n -s")
	last := operands[max(len(operands)-1, 0):]
	switch {
	case slices.ContainsFunc(overwritten(c), vitalFile().MatchString):
		return true
	case c.Is(removers) && !c.Has("-whatif") && (c.Name != "rmdir" || c.Has("/s -recurse")):
		if c.Is("del erase rd rmdir") {
			operands = slices.DeleteFunc(operands, driveSlash().MatchString)
		}
		if c.Each || len(operands) == 0 || slices.Contains(operands, shell.Unknown) {
			for _, lister := range shell.Upstream(c.Piped, c.Subs) {
				if r.listsPrecious(lister) {
					return true
				}
			}
		}
		return lost(c.Short("rR") && !c.Has("-force") || c.Has("-recurse -r --recursive /s") || c.Name == "rimraf", operands...)
	case c.Name == "dd":
		return lost(false, slices.DeleteFunc(c.Values("of"), func(f string) bool { return strings.HasPrefix(f, "/dev/") })...)
	case c.Name == "crontab":
		return c.Has("-r")
	case c.Name == "git":
		return c.Has("clean") && c.Short("f") && slices.ContainsFunc(resolve(c, append(c.Values("-C"), ".")), func(p string) bool { return p == "~" || p == "/" })
	case c.Is("docker podman"):
		mountsRoot := slices.ContainsFunc(c.Values("-v --volume"), func(v string) bool { return strings.HasPrefix(v, "/:") && !strings.HasSuffix(v, ":ro") })
		return mountsRoot && slices.ContainsFunc(strings.Fields(strings.Join(c.Args, " ")), func(w string) bool { return shell.Among(w, removers+" chroot") })
	case c.Name == "find":
		return c.Has("-delete") && r.listsPrecious(c)
	case c.Name == "rsync":
		return len(last) > 0 && !isRemote(last[0]) && !c.Has("--dry-run") && !c.Short("n") &&
			!inFolders(path.Dir(shell.Resolve(c.Dir, last[0])), "shared") && // a deployment
			strings.Contains(strings.Join(c.Args, " "), "--delete") && lost(true, last...)
	case c.Is("mv move move-item") && len(operands) > 1:
		whole := slices.ContainsFunc(resolve(c, operands[:len(operands)-1]), func(p string) bool {
			p = strings.TrimSuffix(p, "/*")
			return shell.Among(p, "~ / /home") || p == "" || slices.Contains(folders()["system"], p) || slices.Contains(folders()["system"], strings.TrimPrefix(p, "/usr"))
		})
		return whole || last[0] == "/dev/null" && lost(true, operands[:len(operands)-1]...)
	case c.Is("truncate clear-content"):
		return lost(false, operands...) && !strings.HasSuffix(last[0], ".log") || c.Each && slices.ContainsFunc(c.Piped, r.listsPrecious)
	case c.Is("tar zip") && c.Has("--remove-files"):
		return lost(true, last...)
	}
	for _, m := range deleteCode().FindAllStringSubmatch(c.Code, 100) {
		// A path may be given to a variable first.
		if name := variableCode().FindString(m[2]); name != "" {
			if _, value, ok := strings.Cut(strings.ReplaceAll(c.Code, " = ", "="), name[:len(name)-1]+"="); ok {
				m[2], _, _ = strings.Cut(strings.ReplaceAll(value, ";", "\n"), "\n")
			}
		}
		literals := shell.Literals(m[2])
		if homeCode().MatchString(m[2]) || len(literals) > 0 && !strings.Contains(m[2], "+") && lost(!strings.Contains(m[1], "unlink") && m[1] != "os.remove", literals[0]) {
			return true
		}
	}
	return false
}

// listsPrecious reports whether deleting what a command lists destroys precious data.
func (r *rater) listsPrecious(c *shell.Command) bool {
	roots := listed(c)
	if c.Name == "find" {
		names := findNames(c)
		if len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !rebuilt(strings.ToLower(name)) }) {
			return false
		}
		// Removing old logs is upkeep.
		if c.Has("-mtime") && len(names) > 0 && below(findRoots(c)[0], "/var/log") {
			return false
		}
	} else if len(roots) == 0 && c.Is("ls gci get-childitem") {
		roots = []string{"."}
	}
	return slices.ContainsFunc(resolve(c, roots), func(p string) bool { return r.precious(p, true) })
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

func (*rater) wipesDisk(c *shell.Command) bool {
	switch {
	case strings.HasPrefix(c.Name, "mkfs") || c.Is("mke2fs mkswap blkdiscard shred pvremove lvremove"),
		c.Name == "wipefs" && (c.Short("a") || c.Has("--all")),
		c.Is("sgdisk parted sfdisk fdisk cryptsetup nvme hdparm") && c.Has("--zap-all -z mklabel rm --delete luksformat erase lukserase format --security-erase"):
		return slices.ContainsFunc(c.Args, device().MatchString)
	case c.Name == "diskutil":
		return c.Has("erasedisk erasevolume zerodisk secureerase randomdisk partitiondisk deletecontainer")
	case c.Name == "format":
		return slices.ContainsFunc(c.Args, func(a string) bool { return len(a) == 2 && a[1] == ':' })
	case c.Is("vssadmin wbadmin zpool zfs"):
		return c.Has("delete destroy")
	}
	return c.Is("format-volume clear-disk remove-partition") ||
		slices.ContainsFunc(slices.Concat(overwritten(c), c.Appends), device().MatchString)
}

func (*rater) opensSystem(c *shell.Command) bool {
	if c.Is("chmod chown chgrp") {
		recursive := c.Short("R") || c.Has("--recursive")
		return slices.ContainsFunc(resolve(c, c.Operands("")), func(p string) bool {
			whole := shell.Among(p, "/ /* /home") || slices.Contains(folders()["system"], p) || p == "~" && c.Has("777 000")
			return recursive && whole || strings.HasPrefix(p, "/etc/") && accessFile().MatchString(p) && c.Has("777 666 o+w a+w a+rw") ||
				c.Has("u+s +s 4755") && shell.Among(path.Base(p), shell.Shells)
		})
	}
	return (c.Is("echo printf cat tee") || c.Is(downloaders)) && slices.ContainsFunc(outputs(c), accessFile().MatchString) &&
		!slices.ContainsFunc(shell.Upstream([]*shell.Command{c}), func(from *shell.Command) bool {
			// Adding one's own public key is how a login is set up.
			return slices.ContainsFunc(from.Args, func(a string) bool { return strings.HasSuffix(a, ".pub") })
		})
}
