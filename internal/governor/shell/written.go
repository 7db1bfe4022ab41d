package shell

import (
	"cmp"
	"slices"
	"strings"
)

var (
	// startupFile is a file that runs by itself later.
	startupFile = Pattern(`^~/\.(?:bashrc|zshrc|zshenv|z?profile|bash_profile)$|^/etc/(?:cron|profile|rc\.local)|^/var/spool/cron`)
	// cronTimes is what stands before the command in a crontab's line.
	cronTimes = Pattern(`(?m)^\s*(?:@\w+|(?:[\d*/,-]+\s+){5})(?:\s*root\s)?`)
)

// noteWritten keeps the text that c writes to files, where the script spells it out.
func (r *reader) noteWritten(c *Command) {
	targets := slices.Concat(c.Writes, c.Appends)
	if c.Name == "tee" {
		targets = append(targets, c.Operands("")...)
	}
	if len(targets) == 0 {
		return
	}
	text := output([]*Command{c})
	for _, target := range targets {
		if text == "" || !r.spend(len(text)) {
			return
		}
		file := Resolve(c.Dir, target)
		r.files[file] = append(append(r.files[file], text...), '\n')
		if startupFile().MatchString(file) {
			r.nested(c, word{text: cronTimes().ReplaceAllString(text, "")})
		}
	}
}

// runWritten reads a file that the script wrote before, when c runs it.
func (r *reader) runWritten(c *Command) {
	if len(r.files) == 0 || c.File == "" && !strings.Contains(c.Path, "/") {
		return
	}
	text := string(r.files[Resolve(c.Dir, cmp.Or(c.File, c.Path))])
	if interpreter().MatchString(c.Name) && r.spend(len(text)) {
		r.program(c, cmp.Or(text, c.Source))
	} else if text != "" {
		r.nested(c, word{text: text})
	}
}
