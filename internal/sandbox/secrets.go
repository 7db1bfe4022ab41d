package sandbox

import (
	_ "embed"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/launch"
)

//go:embed credentials.txt
var credentialList string

// credentialPaths returns the places of credentials.txt on this machine. Those without a * need not exist.
func credentialPaths(home string, env launch.Env) (paths []string) {
	// Each start of a line, and the folders that it may stand for.
	starts := map[string][]string{
		"/": {"/"}, "~/": {home},
		"~/.config/": {env["XDG_CONFIG_HOME"]}, "~/.cache/": {env["XDG_CACHE_HOME"]}, "~/.local/share/": {env["XDG_DATA_HOME"]},
	}
	if account, err := user.Current(); err == nil && account.HomeDir != home { // ssh goes by this one, whatever HOME says
		starts["~/"] = append(starts["~/"], account.HomeDir)
	}
	add := func(folders []string, pattern string) {
		for _, folder := range folders {
			if folder == "" {
				continue
			}
			if !strings.Contains(pattern, "*") {
				paths = append(paths, filepath.Join(folder, pattern))
				continue
			}
			paths = append(paths, glob(folder, pattern)...)
		}
	}
	for line := range strings.Lines(credentialList) {
		line = strings.TrimSpace(line)
		if rest, ok := strings.CutPrefix(line, "$"); ok {
			variable, pattern, _ := strings.Cut(rest, "/")
			add(filepath.SplitList(env[variable]), pattern)
		}
		for start, folders := range starts {
			if pattern, ok := strings.CutPrefix(line, start); ok {
				add(folders, pattern)
			}
		}
	}
	return paths
}

var globSyntax = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// glob matches a pattern below a folder, whose own name is taken literally.
func glob(folder, pattern string) []string {
	matches, _ := filepath.Glob(filepath.Join(globSyntax.Replace(folder), pattern)) // the patterns are our own
	return matches
}

// ownFiles returns sluice's configuration, the files that it names, and what it records.
func ownFiles(configFile string, c *config.Config) []string {
	files := []string{configFile, c.Auth.OIDC.TokenFile, c.Audit.Payloads}
	// Certificates are public, and the command may need the same ones.
	public := []string{c.TLS.CertFile, c.Auth.OIDC.CAFile}
	for _, p := range c.Providers {
		public = append(public, p.CAFile)
	}
	files = append(files, slices.DeleteFunc(c.FilesRead(), func(file string) bool { return slices.Contains(public, file) })...)
	if database, ok := c.Store.SQLiteFile(); ok {
		files = append(files, database, database+"-wal", database+"-shm", database+"-journal")
	}
	if log := c.Audit.Path; log != "" {
		files = append(append(files, log), glob(filepath.Dir(log), globSyntax.Replace(filepath.Base(log))+".*")...)
	}
	return files
}

// hostSockets returns the Unix sockets that are in use. A read-only mount does not keep a command from connecting to one.
func hostSockets() (paths []string, err error) {
	table, err := os.ReadFile("/proc/net/unix")
	if err != nil {
		return nil, fmt.Errorf("listing the Unix sockets to hide: %w", err)
	}
	for _, row := range regexp.MustCompile(`(?m)^(?:\S+ +){7}(/.*)$`).FindAllSubmatch(table, -1) {
		if info, err := os.Stat(string(row[1])); err == nil && info.Mode().Type() == os.ModeSocket {
			paths = append(paths, string(row[1]))
		}
	}
	return paths, nil
}
