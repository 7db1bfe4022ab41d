package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A module is linked code, with the paths of its licence files.
type module struct {
	name, dir string
	licences  []string
}

// platforms are those in .goreleaser.yaml. Some modules are linked on only one.
var platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

// packageFormat gives a line for each package but sluice's own: its module's name, its module's folder, and its own.
const packageFormat = `{{if .Standard}}Go{{"\t"}}{{.Root}}{{"\t"}}{{.Dir}}` +
	`{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Version}}{{"\t"}}{{.Module.Dir}}{{"\t"}}{{.Dir}}{{end}}`

// linkedModules returns Go itself and each module that the binary links. A module without a licence is an error.
func linkedModules(root string) ([]*module, error) {
	byName, searched := map[string]*module{}, map[string]bool{}
	for _, platform := range platforms {
		system, arch, _ := strings.Cut(platform, "/")
		list := exec.Command("go", "list", "-deps", "-f", packageFormat, "./cmd/sluice")
		list.Dir, list.Stderr, list.Env = root, os.Stderr, append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0")
		out, err := list.Output()
		if err != nil {
			return nil, fmt.Errorf("listing the packages for %s: %w", platform, err)
		}
		for line := range strings.Lines(string(out)) {
			fields := strings.Split(strings.TrimSpace(line), "\t")
			if len(fields) != 3 {
				return nil, fmt.Errorf("go list gave %q", line)
			}
			m := byName[fields[0]]
			if m == nil {
				m = &module{name: fields[0], dir: fields[1]}
				byName[m.name] = m
			}
			// A package may have a licence of its own, beside its module's.
			for dir := fields[2]; strings.HasPrefix(dir, m.dir) && !searched[dir]; dir = filepath.Dir(dir) {
				searched[dir] = true
				m.licences = append(m.licences, licencesIn(dir)...)
			}
		}
	}
	var all []*module
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		m := byName[name]
		if len(m.licences) == 0 {
			return nil, fmt.Errorf("%s has no licence file in %s", name, m.dir)
		}
		slices.Sort(m.licences)
		all = append(all, m)
	}
	return all, nil
}

var (
	licenceName = regexp.MustCompile(`(?i)licen[cs]e|^(copying|copyright|notice|patents)`)
	codeName    = regexp.MustCompile(`\.(go|sh|py|json|ya?ml)$`)
)

func licencesIn(dir string) (files []string) {
	entries, _ := os.ReadDir(dir) // go list has just read it
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && licenceName.MatchString(name) && !codeName.MatchString(name) {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return files
}
