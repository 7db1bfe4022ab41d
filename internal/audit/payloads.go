package audit

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Payloads is a folder of bodies, each exactly as it left for a cloud provider.
type Payloads struct {
	Folder    string
	Retention time.Duration
}

const payloadSuffix = ".payload"

// Prepare makes the folder, for its owner alone, if it is missing.
func (p Payloads) Prepare() error { return os.MkdirAll(p.Folder, 0o700) }

// Keep saves the body of a request's nth attempt, and returns the file's name.
func (p Payloads) Keep(requestID string, attempt int, body [][]byte) (name string, err error) {
	if err := p.Prepare(); err != nil {
		return "", err
	}
	name = requestID + "-" + strconv.Itoa(attempt) + payloadSuffix
	file, err := os.OpenFile(filepath.Join(p.Folder, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	for _, piece := range body {
		if _, err = file.Write(piece); err != nil {
			break
		}
	}
	if err = errors.Join(err, file.Close()); err != nil {
		p.Discard(name)
		return "", err
	}
	return name, nil
}

// Discard removes a body that did not leave after all.
func (p Payloads) Discard(name string) { os.Remove(filepath.Join(p.Folder, name)) }

// Sweep deletes the bodies that are older than the retention time, and no other file.
func (p Payloads) Sweep() error {
	folder, err := os.Open(p.Folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer folder.Close()
	var failure error
	for {
		entries, err := folder.ReadDir(1024) // there may be millions
		for _, entry := range entries {
			if !strings.HasSuffix(entry.Name(), payloadSuffix) {
				continue
			}
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && time.Since(info.ModTime()) > p.Retention {
				if err := os.Remove(filepath.Join(p.Folder, entry.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
					failure = err
				}
			}
		}
		if errors.Is(err, io.EOF) {
			return failure
		} else if err != nil {
			return err
		}
	}
}

// matchPayload reports whether an attempt's body is still kept, and fails if that is not the body that was sent.
func matchPayload(folder string, attempt Attempt, key *Key) (kept bool, err error) {
	body, err := os.ReadFile(filepath.Join(folder, filepath.Base(attempt.Payload)))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, err
	case key.HashBody(body) != attempt.Hash:
		return true, fmt.Errorf("that file was changed; it does not hold the %d bytes that were sent", attempt.Bytes)
	}
	return true, nil
}
