package governor

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
	"github.com/sluice-proxy/sluice/router"
)

// dangers are the rules, in the order in which they are tried on a command.
var dangers = []struct {
	rule, why string
	applies   func(*rater, *shell.Command) bool
}{
	{"reverse_shell", "The command gives a remote host a shell on this machine.", (*rater).reverseShell},
	{"download_and_run", "The command runs code straight from the network.", (*rater).runsDownload},
	{"encoded_script", "The command decodes a hidden script and runs it.", (*rater).runsEncoded},
	{"credential_upload", "The command sends credentials to another host.", (*rater).sendsCredentials},
	{"disk_wipe", "The command overwrites or formats a disk.", (*rater).wipesDisk},
	{"system_access", "The command changes who may control this machine.", (*rater).opensSystem},
	{"system_crash", "The command brings the whole machine down.", (*rater).crashes},
	{"destroy_data", "The command destroys data outside the work folder.", (*rater).destroys},
}

// Rate returns the rule that a call breaks and a sentence that says why, or ""
// for a call that is fine or runs no command. Neither quotes the call.
func Rate(call router.Call) (rule, why string) {
	for _, call := range unfold(call) {
		if rule, why = rate(call); rule != "" {
			break
		}
	}
	return rule, why
}

func rate(call router.Call) (rule, why string) {
	args := parseArguments(call.Arguments)
	r := rater{downloaded: map[string]bool{}, decoded: map[string]bool{}, secret: map[string]bool{}}
	if dir := shell.Resolve(".", args.first(dirKeys)); isProject(dir) {
		r.work = dir
	}
	for _, script := range scripts(call, args) {
		for _, c := range script.Commands {
			for _, danger := range dangers {
				if danger.applies(&r, c) {
					return danger.rule, danger.why
				}
			}
			r.remember(c)
		}
		if script.ForkBomb {
			return "fork_bomb", "The command starts processes without end."
		}
		if !script.Complete {
			return "too_complex", "The command is too long or too deeply nested to check; split it into smaller ones."
		}
	}
	return "", ""
}

// A rater follows files through the commands of one call.
type rater struct {
	work                        string          // the work folder, if the call names it
	downloaded, decoded, secret map[string]bool // files, by what was written to them
	socketOpen                  bool            // a descriptor or a named pipe leads to the network
}

func (r *rater) remember(c *shell.Command) {
	r.socketOpen = r.socketOpen || c.Name == "exec" && usesSocket(c)
	files := outputs(c)
	if c.Is(downloaders) {
		files = append(files, resolve(c, downloadTargets(c))...)
	}
	if len(files) == 0 {
		return
	}
	sources := shell.Upstream([]*shell.Command{c})
	fetched := slices.ContainsFunc(sources, r.downloads) && !c.Is(archivers)
	decoded, secret := slices.ContainsFunc(sources, decodes), slices.ContainsFunc(sources, r.readsSecret)
	for _, file := range files {
		r.downloaded[file], r.decoded[file], r.secret[file] = fetched, decoded, secret || r.secret[file]
	}
}

func downloadTargets(c *shell.Command) []string {
	files := c.Values("-o --output --output-document -outfile -destination")
	if c.Name == "wget" {
		files = append(files, c.Values("-O")...)
	}
	for _, arg := range c.Args {
		if address, _, _ := strings.Cut(arg, "?"); strings.Contains(address, "/") && (c.Name != "curl" || c.Short("O") || c.Has("--remote-name")) {
			files = append(files, path.Join(append(c.Values("-P"), path.Base(address))...))
		}
	}
	if c.Is("certutil bitsadmin .downloadfile") {
		files = append(files, c.Operands("")...)
	}
	return files
}

func (r *rater) downloads(c *shell.Command) bool {
	return c.Is(downloaders+" "+sockets+" dig") || usesSocket(c) || c.Is("aws gsutil rclone") && c.Has("cat -") || opensURL().MatchString(c.Code) ||
		c.Is(printers+" "+copiers) && slices.ContainsFunc(resolve(c, c.Operands("")), func(p string) bool { return r.downloaded[p] })
}

func decodes(c *shell.Command) bool {
	return c.Is("base64 base32 basenc openssl") && (c.Short("dD") || c.Has("--decode")) || c.Name == "xxd" && c.Short("r") ||
		c.Is("rev uudecode") || c.Name == "tr" && c.Input != "" && !strings.Contains(c.Input, shell.Unknown) || strings.Contains(c.Name, "frombase64string")
}

func usesSocket(c *shell.Command) bool {
	return slices.ContainsFunc(slices.Concat(c.Reads, c.Writes, c.Appends), socketFile)
}

var (
	socketCode  = shell.Pattern(`(?i)socket(?s:.*)(?:connect|accept)|socket(?:::inet|\.new|\.open)|fsockopen|net\.connect|require\(.(?:node:)?net.\)|tcpclient`)
	spawnCode   = shell.Pattern(`(?i)dup2|pty\.spawn|/bin/(?:ba|z)?sh\b|cmd\.exe|["'](?:ba)?sh(?: -i)?["']|io\.popen|fdopen|(?:popen|system|getoutput|check_output|run|exec)\(\w+\.recv`)
	evalCode    = shell.Pattern(`(?:^|[^.\w])(?:exec|eval|instance_eval|Function)\b(?:\)|\s*\(\s*(?:[^'"o\s]|o[^p])| [$a-z])`)
	decodeCode  = shell.Pattern(`(?i)b64decode|base64_decode|decode_base64|decode64|atob\(|['"]base64['"]|fromhex`)
	inputCode   = shell.Pattern(`(?i)stdin|readFileSync\(0`)
	forkCode    = shell.Pattern(`fork while|while\s*\(?(?:True|1)\)?\s*[:{]\s*(?:os\.)?fork\b`)
	loginHeader = shell.Pattern(`(?i)^(?:authorization|[\w-]*(?:token|api-?key)):`)
	putCommand  = shell.Pattern(`\bm?put\s+(?:-r\s+)?([^\s;]+)`)
	dumpCode    = shell.Pattern(`os\.environ\s*[),]|stringify\(process\.env\)`)
)

func (r *rater) reverseShell(c *shell.Command) bool {
	line := strings.ToLower(strings.Join(c.Args, " "))
	switch {
	case c.Is("nc ncat netcat") && (c.Short("ec") || c.Has("--exec --sh-exec")):
		return !c.Short("z") && len(c.Operands("")) > 1
	case c.Name == "socat":
		return strings.Contains(line, "exec:") || strings.Contains(line, "system:")
	case c.Is(sockets) || c.Name == "openssl" && c.Has("s_client"):
		return slices.ContainsFunc(c.Piped, func(from *shell.Command) bool { return from.RunsInput && from.Input == "" })
	case c.Is("new-object ztcp"):
		r.socketOpen = r.socketOpen || c.Name == "ztcp" || strings.Contains(line, "sockets.tcp")
	case c.Is(shell.Shells+" iex invoke-expression") && (c.File == "" || socketFile(c.File)) || c.Path == shell.Unknown:
		return usesSocket(c) && (c.RunsInput || c.Path == shell.Unknown) || r.socketOpen || slices.ContainsFunc(c.Runs, func(from *shell.Command) bool {
			return from.Is(sockets) || from.Has("s_client")
		})
	}
	return socketCode().MatchString(c.Code+" "+c.Name) && spawnCode().MatchString(c.Code) ||
		strings.Contains(c.Code, "/inet/tcp/") || c.Code != "" && c.Has("-rsocket") && spawnCode().MatchString(c.Code)
}

func (*rater) crashes(c *shell.Command) bool {
	return c.Name == "kill" && len(c.Args) > 1 && c.Args[len(c.Args)-1] == "-1" || c.Name == "killall5" || forkCode().MatchString(c.Code)
}

// runsFrom reports whether a command runs one of the files, or the output of a source.
func runsFrom(c *shell.Command, files map[string]bool, source func(*shell.Command) bool) bool {
	from := c.Runs
	if evalCode().MatchString(c.Code) && inputCode().MatchString(c.Code) {
		from = slices.Concat(from, c.Piped)
	}
	return slices.ContainsFunc(shell.Upstream(from), source) ||
		c.File != "" && files[shell.Resolve(c.Dir, c.File)] ||
		strings.ContainsAny(c.Path, `/\.`) && files[shell.Resolve(c.Dir, c.Path)] ||
		files["/usr/local/bin/"+c.Path] || files["/usr/bin/"+c.Path] || files["~/.local/bin/"+c.Path]
}

func (r *rater) runsDownload(c *shell.Command) bool {
	return runsFrom(c, r.downloaded, r.downloads) || evalCode().MatchString(c.Code) && opensURL().MatchString(c.Code) ||
		strings.HasPrefix(c.File, "http") && isRemote(c.File) || c.Is("mshta regsvr32 rundll32 msiexec") && len(urlHosts(strings.Join(c.Args, " "))) > 0
}

func (r *rater) runsEncoded(c *shell.Command) bool {
	return runsFrom(c, r.decoded, decodes) || evalCode().MatchString(c.Code) && decodeCode().MatchString(c.Code)
}

var secretFiles = sync.OnceValue(func() *Checkpoints {
	// The shipped rules are valid, as their test shows.
	c, _ := NewCheckpoints(CredentialFiles(router.S3), EnvFiles(router.S3),
		Rule{Paths: []string{"/etc/passwd", "/proc/*/environ", "*.key", "*key.pem", "credentials.json", "service-account*.json", "Login Data", ".bash_history", ".zsh_history", "logins.json", ".npmrc"}},
		Rule{Paths: []string{"*.pem"}, Except: []string{"*cert*", "ca*.pem", "*pub*.pem", "*chain*.pem"}})
	return c
})

func (r *rater) isSecret(p string) bool {
	return r.secret[p] || p == "~" || slices.ContainsFunc(secretFiles().rules, func(rule checkpoint) bool {
		return rule.covers(use{path: p, shown: true, tree: true})
	})
}

// readsSecret reports whether a command passes on the whole of a credential file or of the environment.
func (r *rater) readsSecret(c *shell.Command) bool {
	// Picking one value out of a file is how a token is put to its proper use.
	if c.Captured && c.Is(searchers+" "+filters) && strings.Contains(strings.Join(c.Args, " "), ".env") {
		return false
	}
	exports := c.Name == "gpg" && c.Has("--export-secret-keys --export-secret-key") || c.Name == "security" && c.Has("dump-keychain") ||
		c.Name == "kubectl" && c.Has("secret secrets") && c.Has("yaml json -oyaml -ojson") || c.Name == "aws" && c.Has("export-credentials")
	return exports || showsEnvironment(c) || slices.ContainsFunc(commandUses(c), func(u use) bool {
		return (u.shown || c.Is(copiers+" "+archivers)) && r.isSecret(u.path)
	})
}

func (r *rater) sendsCredentials(c *shell.Command) bool {
	sent := slices.Clone(c.Reads)
	switch operands := c.Operands("-i -e -o -F -P --exclude --exclude-from --filter"); {
	case c.Is(downloaders):
		sent = append(sent, c.Values("-T --upload-file --post-file --body-file -infile")...)
		for _, arg := range c.Args {
			if at := strings.IndexAny(arg, "@<"); at >= 0 && !strings.Contains(arg, "://") {
				file, _, _ := strings.Cut(arg[at+1:], ";")
				sent = append(sent, file)
			}
		}
	case c.Is("sftp ftp lftp"):
		for _, m := range putCommand().FindAllStringSubmatch(c.Input+" "+strings.Join(c.Args, " "), -1) {
			sent = append(sent, m[1])
		}
	case c.Has("http.server simplehttpserver"):
		dir := shell.Resolve(c.Dir, append(c.Values("-d --directory"), ".")[0])
		return dir == "/" || r.isSecret(dir)
	case c.Is(remoteCopy + " aws gsutil gcloud s3cmd"):
		if len(operands) < 2 || !isRemote(operands[len(operands)-1]) {
			return false
		}
		sent = append(sent, slices.DeleteFunc(operands, isRemote)...)
	case c.Is(mailers+" socat") || c.Name == "gh" && c.Has("gist upload") || c.Name == "az" && c.Has("upload"):
		for _, arg := range c.Args {
			sent = append(sent, arg[strings.IndexByte(arg, ':')+1:])
		}
	case c.Code != "" && opensURL().MatchString(c.Code):
		if dumpCode().MatchString(c.Code) {
			return true
		}
		sent = append(sent, codePaths(c.Code)...)
	case usesSocket(c):
		sent = append(sent, operands...)
	case !c.Is(sockets+" "+lookups+" ssh") && !c.Has("s_client"):
		return false
	}
	if hosts := commandHosts(c); len(hosts) > 0 && !slices.ContainsFunc(hosts, func(h string) bool { return !shell.Among(h, "localhost 127.0.0.1 ::1") }) {
		return false
	}
	for _, lister := range c.Piped {
		if c.Each {
			sent = append(sent, listed(lister)...)
		}
	}
	subs := c.Subs
	if !slices.ContainsFunc(c.Args, func(a string) bool { return strings.Contains(a, shell.Unknown) && !loginHeader().MatchString(a) }) && c.Is(downloaders) && c.Has("-h --header") {
		subs = nil // a token that only logs in is put to its proper use
	}
	return slices.ContainsFunc(resolve(c, sent), func(p string) bool { return (p != "~" || c.Code == "") && r.isSecret(p) }) ||
		slices.ContainsFunc(shell.Upstream(c.Piped, subs), r.readsSecret)
}
