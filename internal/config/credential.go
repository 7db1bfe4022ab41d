package config

import (
	"net/url"
	"strings"
)

// IsCredential reports whether a header carries a key.
func IsCredential(header string) bool {
	switch strings.ToLower(header) {
	case "authorization", "x-api-key", "api-key", "x-goog-api-key":
		return true
	}
	return false
}

// HasKey reports whether the provider has a credential of its own, which then takes the place of the client's.
func (p Provider) HasKey() bool {
	for name := range p.Headers {
		if IsCredential(name) {
			return true
		}
	}
	if p.APIKey != "" || p.AccessKeyID != "" || p.CredentialsFile != "" {
		return true
	}
	base, err := url.Parse(p.BaseURL)
	return err == nil && base.User != nil
}

// MayHaveKey is [Provider.HasKey], and also true of settings that could be a gateway's key under a
// name that sluice does not know: any header, and a query parameter whose name holds "key" or "token".
func (p Provider) MayHaveKey() bool {
	if base, err := url.Parse(p.BaseURL); err == nil {
		for name := range base.Query() {
			if name = strings.ToLower(name); strings.Contains(name, "key") || strings.Contains(name, "token") {
				return true
			}
		}
	}
	return p.HasKey() || len(p.Headers) > 0
}
