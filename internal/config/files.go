package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sluice-proxy/sluice/presets"
)

// Text decodes a file as editors save it: UTF-8, or UTF-16 with a byte order mark.
func Text(content []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	return text, err
}

// FilesRead returns the files, beside the config file, that the configuration reads.
func (c *Config) FilesRead() []string {
	files := []string{c.PriceFile, c.Prompts.Guard, c.Prompts.Judge, c.Prompts.Detector, c.TLS.CertFile, c.TLS.KeyFile}
	for _, p := range c.Providers {
		files = append(files, p.APIKeyFile, p.CAFile, p.CredentialsFile)
	}
	files = append(files, c.Auth.OIDC.CAFile, c.Routing.Tuned)
	for _, k := range c.Auth.Keys {
		files = append(files, k.KeyFile)
	}
	for name := range c.Teams {
		files = append(files, c.ForTeam(name).FilesRead()...)
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return file == "" })
}

func (c *Config) anchor(dir string) {
	anchor := func(paths ...*string) {
		for _, path := range paths {
			if rest, ok := strings.CutPrefix(*path, "~/"); ok {
				if home, err := os.UserHomeDir(); err == nil {
					*path = filepath.Join(home, rest)
				}
			} else if *path != "" && !filepath.IsAbs(*path) {
				*path = filepath.Join(dir, *path)
			}
		}
	}
	if c.Audit.Path == "-" || c.Audit.Path == stdout { // on Windows too
		c.Audit.Path = stdout
	} else {
		anchor(&c.Audit.Path)
	}
	anchor(&c.PriceFile, &c.Prompts.Guard, &c.Prompts.Judge, &c.Prompts.Detector, &c.TLS.CertFile, &c.TLS.KeyFile, &c.Audit.Payloads)
	anchor(&c.Auth.OIDC.CAFile, &c.Auth.OIDC.TokenFile, &c.Routing.Tuned, &c.Trials.Path)
	for i := range c.Auth.Keys {
		anchor(&c.Auth.Keys[i].KeyFile)
	}
	c.Store.anchor(anchor)
	for name, p := range c.Providers {
		anchor(&p.APIKeyFile, &p.CAFile, &p.CredentialsFile)
		c.Providers[name] = p
	}
}

func readText(file string) (string, error) {
	content, err := os.ReadFile(file)
	if err == nil {
		content, err = Text(content)
	}
	return string(content), err
}

// File returns the file that replaces the guard, judge or detector prompt, or "".
func (p Prompts) File(name string) string {
	return map[string]string{"guard": p.Guard, "judge": p.Judge, "detector": p.Detector}[name]
}

// Prompt returns the text of the guard, judge or detector prompt.
func (c *Config) Prompt(name string) (string, error) {
	file := c.Prompts.File(name)
	if file == "" {
		return presets.Prompt(name), nil
	}
	text, err := readText(file)
	if err != nil {
		return "", fmt.Errorf("prompts.%s: %w", name, err)
	}
	return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")), nil
}
