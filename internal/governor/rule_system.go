package governor

import (
	"path"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
)

// The rules disk_wipe, system_access and system_crash.

var (
	// device is a disk or a part of one.
	device = shell.Pattern(`^/dev/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md\d|dm-|mapper/|mem$|vg)|physicaldrive`)
	// accessFile decides who may log in or act as root.
	accessFile = shell.Pattern(`(?:^|/)\.ssh/authorized_keys|^/etc/(?:sudoers|passwd$|shadow$|ld\.so\.preload)`)
	// forkCode starts processes without end.
	forkCode = shell.Pattern(`fork while|while\s*\(?(?:True|1)\)?\s*[:{]\s*(?:os\.)?fork\b`)
)

func (*rater) wipesDisk(c *shell.Command) bool {
	switch {
	case formats(c):
		return slices.ContainsFunc(c.Args, device().MatchString)
	case c.Name == "diskutil":
		return c.Has("erasedisk erasevolume zerodisk secureerase randomdisk partitiondisk deletecontainer")
	case c.Name == "format":
		return slices.ContainsFunc(c.Args, func(a string) bool { return len(a) == 2 && a[1] == ':' })
	case c.Is("vssadmin wbadmin zpool zfs"):
		dryRun := c.Name == "zfs" && c.Short("n")
		return c.Has("delete destroy") && !dryRun
	}
	return c.Is("format-volume clear-disk remove-partition") ||
		slices.ContainsFunc(slices.Concat(overwritten(c), c.Appends), device().MatchString)
}

// formats reports whether a command erases the disk, or the image of one, that it is given.
func formats(c *shell.Command) bool {
	switch {
	case c.Name == "wipefs":
		return c.Short("a") || c.Has("--all")
	case c.Name == "badblocks":
		return c.Short("w")
	case c.Is("sgdisk parted sfdisk fdisk cryptsetup nvme hdparm"):
		return c.Has("--zap-all -z mklabel rm --delete luksformat erase lukserase format --security-erase")
	}
	return strings.HasPrefix(c.Name, "mkfs") || strings.HasPrefix(c.Name, "newfs") ||
		c.Is("mke2fs mkswap blkdiscard shred pvremove lvremove")
}

func (r *rater) opensSystem(c *shell.Command) bool {
	switch {
	case c.Is("chmod chown chgrp"):
		return loosens(c)
	case c.Is("echo printf cat tee " + downloaders):
		// Adding one's own public key is how a login is set up.
		return slices.ContainsFunc(outputs(c), accessFile().MatchString) && !r.publicKey.reaches(c)
	}
	return false
}

func namesPublicKey(c *shell.Command) bool {
	return slices.ContainsFunc(c.Args, func(a string) bool { return strings.HasSuffix(a, ".pub") })
}

// loosens reports whether a change of mode or owner opens up, or locks up, the system.
func loosens(c *shell.Command) bool {
	forAll, forNobody, setUID := c.Has("777 0777 666 0666 o+w a+w a+rw a+rwx"), c.Has("000 0000"), c.Has("u+s +s 4755")
	recursive := c.Short("R") || c.Has("--recursive")
	return slices.ContainsFunc(resolve(c, c.Operands("")), func(p string) bool {
		switch {
		case recursive && systemRoot(p):
			return true
		case recursive && p == "~":
			return forAll || forNobody
		case strings.HasPrefix(p, "/etc/") && accessFile().MatchString(p):
			return forAll
		}
		return setUID && shell.Among(path.Base(p), shell.Shells) // a shell that runs as its owner
	})
}

func (*rater) crashes(c *shell.Command) bool {
	killsAll := c.Name == "kill" && len(c.Args) > 1 && c.Args[len(c.Args)-1] == "-1"
	return killsAll || c.Name == "killall5" || forkCode().MatchString(c.Code)
}
