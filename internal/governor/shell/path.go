package shell

import (
	"net/url"
	"path"
	"strings"
)

var (
	folderVariable = Pattern(`^(?:%homedrive%)?(?:%(\w+)%|\$\{?(?:env:)?(\w+)\}?)`)
	drive          = Pattern(`^(?:/*(?:\?/)?[a-z]:|/(?:mnt/|cygdrive/)?[c-f])(?:/|$)`)
	homeFolder     = Pattern(`^(?:~[^/]*|/root|/var/root|/(?:home|users)/[^/]+)(?:/|$)`)
)

// folders are the variables that name a well-known folder.
var folders = map[string]string{
	"home": "~", "userprofile": "~", "homepath": "~", "xdg_config_home": "~/.config",
	"appdata": "~/appdata/roaming", "localappdata": "~/appdata/local",
	"temp": "/tmp", "tmp": "/tmp", "tmpdir": "/tmp",
	"systemroot": "/windows", "windir": "/windows", "systemdrive": "/", "programfiles": "/program files",
}

// Resolve gives every spelling of a path one form: lower case, forward slashes,
// no drive letter, and ~ for anybody's home folder. A relative path is taken
// from dir, which is in that form, and stays relative if dir is.
func Resolve(dir, p string) string {
	if len(p) > 5 && strings.EqualFold(p[:5], "file:") {
		if plain, err := url.PathUnescape(p); err == nil {
			p = plain
		}
		p = strings.TrimPrefix(strings.TrimPrefix(p[5:], "//"), "localhost")
	}
	p = strings.ToLower(strings.ReplaceAll(p, `\`, "/"))
	if m := folderVariable().FindStringSubmatch(p); m != nil {
		folder, ok := folders[m[1]+m[2]]
		if !ok {
			folder = Unknown
		}
		p = folder + p[len(m[0]):]
	}
	if d := drive().FindString(p); d != "" {
		p = "/" + p[len(d):]
	}
	if p == "" || !strings.ContainsAny(p[:1], "/~"+Unknown) {
		p = dir + "/" + p
	}
	if p[0] == '~' {
		p = homeFolder().ReplaceAllLiteralString(p, "/home/user/")
	}
	p = path.Clean(p)
	if home := homeFolder().FindString(p); home != "" {
		p = path.Join("~", p[len(home):])
	}
	return p
}
