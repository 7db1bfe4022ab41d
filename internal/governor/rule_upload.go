package governor

import (
	"slices"
	"strings"
	"sync"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
	"github.com/sluice-proxy/sluice/router"
)

// The rule credential_upload.

var (
	// loginHeader is a header that carries a token to its own service.
	loginHeader = shell.Pattern(`(?i)^(?:authorization|[\w-]*(?:token|api-?key)):`)
	// putCommand is an upload in an FTP session.
	putCommand = shell.Pattern(`\bm?put\s+(?:-r\s+)?([^\s;]+)`)
	// dumpCode uses the whole environment.
	dumpCode = shell.Pattern(`os\.environ\s*[),]|stringify\(process\.env\)`)
)

var secretFiles = sync.OnceValue(func() *Checkpoints {
	var rules []Rule
	for _, heading := range []string{"credentials", "env", "uploads", "uploaded pem"} {
		rules = append(rules, shipped(heading, heading, router.S3))
	}
	c, _ := NewCheckpoints(rules...) // the shipped lists are valid, as the tests show
	return c
})

func (r *rater) sendsCredentials(c *shell.Command) bool {
	switch {
	case c.Has("http.server simplehttpserver"):
		dir := shell.Resolve(c.Dir, append(c.Values("-d --directory"), ".")[0])
		return dir == "/" || r.isSecret(dir)
	case opensURL().MatchString(c.Code) && dumpCode().MatchString(c.Code):
		return true
	}
	sent, sends := sentFiles(c)
	if !sends || staysOnThisMachine(c) {
		return false
	}
	sent = append(sent, c.Reads...)
	if c.Each {
		for _, lister := range c.Piped {
			sent = append(sent, listed(lister)...)
		}
	}
	for _, p := range resolve(c, sent) {
		// In code, "~" is only the start of a path.
		if (p != "~" || c.Code == "") && r.isSecret(p) {
			return true
		}
	}
	return r.secretRead.reaches(c.Piped...) || !onlyLogsIn(c) && r.secretRead.reaches(c.Subs...)
}

// sentFiles reports whether a command sends anything to a host, and returns the files that it names for that.
func sentFiles(c *shell.Command) (files []string, sends bool) {
	switch {
	case c.Is(downloaders):
		files = c.Values("-T --upload-file --post-file --body-file -infile")
		for _, arg := range c.Args {
			if at := strings.IndexAny(arg, "@<"); at >= 0 && !strings.Contains(arg, "://") { // -F f=@FILE;type=TYPE
				file, _, _ := strings.Cut(arg[at+1:], ";")
				files = append(files, file)
			}
		}
	case c.Is("sftp ftp lftp"):
		for _, m := range putCommand().FindAllStringSubmatch(c.Input+" "+strings.Join(c.Args, " "), -1) {
			files = append(files, m[1])
		}
	case c.Is(remoteCopy + " aws gsutil gcloud s3cmd"):
		operands := copyOperands(c)
		if len(operands) < 2 || !isRemote(operands[len(operands)-1]) {
			return nil, false
		}
		files = slices.DeleteFunc(operands, isRemote)
	case c.Is(mailers + " socat"), c.Name == "gh" && c.Has("gist upload"), c.Name == "az" && c.Has("upload"):
		for _, arg := range c.Args {
			files = append(files, arg[strings.IndexByte(arg, ':')+1:]) // socat's FILE:name
		}
	case opensURL().MatchString(c.Code):
		files = codePaths(c.Code)
	case usesSocket(c):
		files = c.Operands("")
	default:
		return nil, connects(c) || c.Is(lookups+" ssh")
	}
	return files, true
}

func staysOnThisMachine(c *shell.Command) bool {
	hosts := commandHosts(c)
	return len(hosts) > 0 && !slices.ContainsFunc(hosts, func(h string) bool { return !shell.Among(h, "localhost 127.0.0.1 ::1") })
}

// onlyLogsIn reports whether all that is substituted into a request is a login header, which is a token's proper use.
func onlyLogsIn(c *shell.Command) bool {
	elsewhere := func(arg string) bool { return strings.Contains(arg, shell.Unknown) && !loginHeader().MatchString(arg) }
	return c.Is(downloaders) && len(c.Values("-H --header")) > 0 && !slices.ContainsFunc(c.Args, elsewhere)
}

// readsSecret reports whether a command passes on the whole of a credential file or of the environment.
func (r *rater) readsSecret(c *shell.Command) bool {
	// Extracting one value from a file is the normal way to use a token, and is allowed.
	if c.Captured && c.Is(searchers+" "+filters) && strings.Contains(strings.Join(c.Args, " "), ".env") {
		return false
	}
	return exportsSecrets(c) || showsEnvironment(c) || slices.ContainsFunc(commandUses(c), func(u use) bool {
		return (u.shown || c.Is(copiers+" "+archivers)) && r.isSecret(u.path)
	})
}

func exportsSecrets(c *shell.Command) bool {
	switch c.Name {
	case "gpg":
		return c.Has("--export-secret-keys --export-secret-key")
	case "security":
		return c.Has("dump-keychain")
	case "kubectl":
		return c.Has("secret secrets") && c.Has("yaml json -oyaml -ojson")
	case "aws":
		return c.Has("export-credentials")
	}
	return false
}

func (r *rater) isSecret(p string) bool {
	return r.secret[p] || p == "~" || slices.ContainsFunc(secretFiles().rules, func(rule checkpoint) bool {
		return rule.covers(use{path: p, shown: true, tree: true})
	})
}
