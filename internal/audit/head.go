package audit

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
)

// A Head is the end of a chain. It is kept in a file beside the log, so that the chain goes on
// when the log is rotated between two runs, and so that the removal of the last lines shows.
type Head struct {
	Log  string `json:"log"`
	Run  string `json:"run"`
	Seq  int    `json:"seq"`
	Last string `json:"last"` // that line's mac
	// Ends are the numbers of the last lines of rotated files, the oldest first.
	Ends []int `json:"ends,omitempty"`
}

// endsKept covers a year of daily rotations.
const endsKept = 400

// noteRotation marks the head's line as the last of its file.
func (h *Head) noteRotation() { h.Ends = append(h.Ends[max(0, len(h.Ends)-endsKept+1):], h.Seq) }

// HeadPath names the head of the log at path.
func HeadPath(path string) string { return besideLog(path, "head") }

// besideLog makes a hidden name, so that patterns such as audit.jsonl* leave it out.
func besideLog(path, extension string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+extension)
}

// ReadHead returns the head of the log at path, or nil if there is none that key has signed.
func ReadHead(path string, key *Key) *Head {
	content, err := os.ReadFile(HeadPath(path))
	var head Head
	if content = bytes.TrimSpace(content); err != nil || !isSignedBy(key.head, content) || json.Unmarshal(content, &head) != nil {
		return nil
	}
	return &head
}

func (h *Head) write(path string, key *Key) error {
	content, err := json.Marshal(h)
	if err != nil {
		return err
	}
	content, _ = sign(key.head, content[:len(content)-1])
	draft := HeadPath(path) + "." + h.Run
	if err = os.WriteFile(draft, append(content, '\n'), 0o600); err == nil {
		err = os.Rename(draft, HeadPath(path))
	}
	if err != nil {
		os.Remove(draft)
	}
	return err
}
