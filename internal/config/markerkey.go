package config

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// StoredMarkerKey returns the marker key in the user's config folder, and makes
// it on first use.
func StoredMarkerKey() (Secret, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", err
	}
	file := filepath.Join(dir, "sluice", "marker.key")
	key, err := readText(file)
	if errors.Is(err, fs.ErrNotExist) {
		if err = createKey(file); err == nil {
			key, err = readText(file)
		}
	}
	if key = strings.TrimSpace(key); err == nil && key == "" {
		err = errors.New(file + " is empty; delete it")
	}
	return Secret(key), err
}

// createKey links a finished file into place, so that processes which start
// together all read the same, whole key.
func createKey(file string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	draft := file + "." + rand.Text()
	if err := os.WriteFile(draft, []byte(rand.Text()+rand.Text()+"\n"), 0o600); err != nil {
		return err
	}
	defer os.Remove(draft)
	if err := os.Link(draft, file); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
