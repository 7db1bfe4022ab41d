package config

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

const stdout = "/dev/stdout"

// Audit configures the audit log.
type Audit struct {
	// A file that gets one JSON line for each request, or /dev/stdout. Empty: none.
	Path string `json:"path"`
	// Signs the lines and hashes the bodies. Empty: the marker key.
	Key Secret `json:"key"`
	// A folder that gets each body exactly as it left for a cloud provider. It holds users' text. Empty: none.
	Payloads string `json:"payloads"`
	// How long a body stays in that folder.
	PayloadRetention Duration `json:"payload_retention"`
}

// Hash names the configuration in audit lines. It is the start of the SHA-256 of what `sluice config` prints.
func (c *Config) Hash() string {
	shown, _ := c.YAML() // a configuration that has loaded can be printed
	sum := sha256.Sum256(shown)
	return hex.EncodeToString(sum[:8])
}

// ExistingAuditKey returns the key that a proxy with this configuration signs with. Unlike the proxy, it makes none.
func (c *Config) ExistingAuditKey() (Secret, error) {
	switch {
	case c.Audit.Key != "":
		return c.Audit.Key, nil
	case c.Redact.Key != "":
		return c.Redact.Key, nil
	}
	dir, err := os.UserConfigDir()
	if err == nil {
		_, err = os.Stat(filepath.Join(dir, "sluice", "marker.key"))
	}
	if dir == "" || errors.Is(err, fs.ErrNotExist) {
		return "", errors.New("there is no key to check with; give the proxy's config with --config, or set SLUICE_AUDIT__KEY to its audit.key or marker key")
	}
	return StoredMarkerKey()
}
