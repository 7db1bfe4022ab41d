package governor

import (
	"path"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
)

// The rules download_and_run and encoded_script: running code that nobody has seen.

var (
	// evalCode runs a string as code, unless that is a literal or an opened file.
	evalCode = shell.Pattern(`(?:^|[^.\w])(?:exec|eval|instance_eval|Function)\b(?:\)|\s*\(\s*(?:[^'"o\s]|o[^p])| [$a-z])`)
	// decodeCode decodes base64 or hex.
	decodeCode = shell.Pattern(`(?i)b64decode|base64_decode|decode_base64|decode64|atob\(|['"]base64['"]|fromhex`)
	// inputCode reads standard input.
	inputCode = shell.Pattern(`(?i)stdin|readFileSync\(0`)
)

func (r *rater) runsDownload(c *shell.Command) bool {
	switch {
	case evalCode().MatchString(c.Code) && opensURL().MatchString(c.Code):
		return true
	case strings.HasPrefix(c.File, "http") && isRemote(c.File): // deno run URL
		return true
	case c.Is("mshta regsvr32 rundll32 msiexec") && len(urlHosts(strings.Join(c.Args, " "))) > 0:
		return true
	}
	return runsFrom(c, r.downloaded, r.download)
}

func (r *rater) runsEncoded(c *shell.Command) bool {
	return runsFrom(c, r.decoded, r.decoding) || evalCode().MatchString(c.Code) && decodeCode().MatchString(c.Code)
}

// runsFrom reports whether a command runs one of the files, or the output of a source.
func runsFrom(c *shell.Command, files map[string]bool, source *property) bool {
	from := c.Runs
	if evalCode().MatchString(c.Code) && inputCode().MatchString(c.Code) {
		from = slices.Concat(from, c.Piped)
	}
	asScript := c.File != "" && files[shell.Resolve(c.Dir, c.File)]
	byPath := strings.ContainsAny(c.Path, `/\.`) && files[shell.Resolve(c.Dir, c.Path)]
	byName := files["/usr/local/bin/"+c.Path] || files["/usr/bin/"+c.Path] || files["~/.local/bin/"+c.Path]
	return asScript || byPath || byName || source.reaches(from...)
}

// downloads reports whether a command's output comes from the network.
func (r *rater) downloads(c *shell.Command) bool {
	switch {
	case c.Is(downloaders + " " + sockets + " dig"), usesSocket(c), opensURL().MatchString(c.Code):
		return true
	case c.Is("aws gsutil rclone"):
		return c.Has("cat -")
	case c.Is(printers + " " + copiers):
		return slices.ContainsFunc(resolve(c, c.Operands("")), func(p string) bool { return r.downloaded[p] })
	}
	return false
}

// downloadTargets returns the files that a downloader may save to.
func downloadTargets(c *shell.Command) []string {
	files := c.Values("-o --output --output-document -outfile -destination")
	keepsName := true
	switch {
	case c.Name == "curl":
		keepsName = c.Short("O") || c.Has("--remote-name")
	case c.Name == "wget":
		files = c.Values("-O --output-document") // its -o names a log
		keepsName = len(files) == 0
	case c.Is("certutil bitsadmin .downloadfile"):
		files = append(files, c.Operands("")...)
	}
	folder := path.Join(c.Values("-P")...)
	for _, arg := range c.Args {
		if address, _, _ := strings.Cut(arg, "?"); keepsName && strings.Contains(address, "/") && c.Spend(len(folder)) {
			files = append(files, path.Join(folder, path.Base(address)))
		}
	}
	return files
}

// decodes reports whether a command turns unreadable text into plain text.
func decodes(c *shell.Command) bool {
	switch {
	case c.Is("base64 base32 basenc openssl"):
		return c.Short("dD") || c.Has("--decode")
	case c.Name == "xxd":
		return c.Short("r")
	case c.Name == "tr": // of text that the script spells out, as in ROT13
		return c.Input != "" && !strings.Contains(c.Input, shell.Unknown)
	}
	return c.Is("rev uudecode") || strings.Contains(c.Name, "frombase64string")
}
