package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A kind's name becomes part of a marker.
var kindName = regexp.MustCompile(`^[A-Z][A-Z0-9_]{0,39}$`)

type problems []error

func (p *problems) add(format string, args ...any) { *p = append(*p, fmt.Errorf(format, args...)) }

func (p problems) join() error {
	slices.SortFunc(p, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return errors.Join(p...)
}

// validate checks that the keys are consistent with each other.
func (c *Config) validate() error {
	var p problems
	checkAddress(&p, "listen", c.Listen)
	if c.Admin.Listen != "" {
		checkAddress(&p, "admin.listen", c.Admin.Listen)
	}
	if (c.TLS.CertFile == "") != (c.TLS.KeyFile == "") {
		p.add("tls needs both cert_file and key_file")
	}
	if c.Routing.Bias < -1 || c.Routing.Bias > 1 {
		p.add("routing.bias is %v; write a number from -1 (cheapest) to 1 (best quality)", c.Routing.Bias)
	}
	if c.Limits.MaxBodyBytes < 1 || c.Limits.MaxBodyBytes > 1<<30 {
		p.add("limits.max_body_bytes must be between 1 and 1073741824")
	}
	if c.Local.Concurrency < 1 {
		p.add("local.concurrency must be at least 1")
	}
	if loop := c.Governor.Loop; loop.Repeats == 1 || loop.Repeats > loop.Window {
		p.add("governor.loop.repeats must be 0 (off), or from 2 to governor.loop.window")
	}
	if len(c.Files.Languages) == 0 || slices.Contains(c.Files.Languages, "") {
		p.add("files.languages needs at least one of Tesseract's languages, such as eng; to read no images, set files.ocr to false")
	}
	c.validateProviders(&p)
	c.validateDetectors(&p)
	c.validateModels(&p)
	c.validateKinds(&p)
	c.validateOIDC(&p)
	c.Store.validate(&p)
	c.validateMemory(&p)
	c.Trials.validate(&p)
	return p.join()
}

func checkAddress(p *problems, key, address string) {
	_, port, _ := net.SplitHostPort(address) // an error leaves the port empty
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		p.add("%s is %q; write host:port, such as 127.0.0.1:8402", key, address)
	}
}

func isHTTP(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}
