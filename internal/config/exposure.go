package config

import (
	"fmt"
	"maps"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// IsLoopback reports whether a host, with or without a port, is this machine alone.
func IsLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	if ip, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return ip.Unmap().IsLoopback()
	}
	host = strings.ToLower(host)
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// CheckExposure refuses a listener on which strangers could spend the providers' keys.
func (c *Config) CheckExposure(listen string) error {
	if IsLoopback(listen) || c.Auth.Required() || c.Auth.AllowOpen {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(c.Providers)) {
		if p := c.Providers[name]; !p.Local && p.MayHaveKey() {
			return fmt.Errorf("listen is %q, beyond loopback, and anyone who can connect could spend the key of provider %s; "+
				"set auth.keys, or auth.allow_open: true if the network keeps others out", listen, name)
		}
	}
	return nil
}

// AnswersTo reports whether a listener may serve a request with this Host header. It stops DNS
// rebinding, by which a web page reaches a loopback listener under its own site's name.
func (c *Config) AnswersTo(listen, header string) bool {
	host := (&url.URL{Host: header}).Hostname()
	is := func(name string) bool { return strings.EqualFold(name, host) }
	ofNoSite := IsLoopback(host) || net.ParseIP(host) != nil || is("host.docker.internal")
	return ofNoSite || slices.ContainsFunc(c.Auth.Hosts, is) || !IsLoopback(listen)
}
