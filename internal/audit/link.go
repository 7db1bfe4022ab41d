// Package audit makes the audit log evidence: it chains the log's lines with a
// key, checks such a chain, and keeps the bodies that left for the cloud.
//
// A [Chain] appends lines, a [Verifier] reads them back, and [Payloads] holds the bodies.
// What a line says about a request is the telemetry package's business.
package audit

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// A Key signs lines and hashes bodies.
type Key struct {
	// Each use has a key of its own, so that no client can get a line signed by sending it as a body.
	lines, bodies, head []byte
	// id tells a wrong key from a changed line.
	id string
}

// NewKey derives a Key from audit.key or the marker key.
func NewKey(secret []byte) *Key {
	derive := func(use string) []byte { return sum(secret, []byte("sluice audit "+use)) }
	return &Key{lines: derive("lines"), bodies: derive("bodies"), head: derive("head"), id: hex.EncodeToString(derive("id")[:4])}
}

// HashBody returns the keyed hash of a body that is given in pieces.
func (k *Key) HashBody(pieces ...[]byte) string { return hex.EncodeToString(sum(k.bodies, pieces...)) }

func sum(key []byte, pieces ...[]byte) []byte {
	mac := hmac.New(sha256.New, key)
	for _, piece := range pieces {
		mac.Write(piece)
	}
	return mac.Sum(nil)
}

// A link is a line's "chain" member: where the line belongs.
type link struct {
	// Log names the chain, and stays the same across restarts. Run names the process that wrote
	// the line, which keeps the lines of several replicas apart where they are mixed.
	Log string `json:"log"`
	Run string `json:"run"`
	Seq int    `json:"seq"`
	// Prev is the mac of the line before. After is that line's run, if it was another.
	Prev  string `json:"prev,omitempty"`
	After string `json:"after,omitempty"`
	Key   string `json:"key"`

	// First says that the file had no whole line, which tells a rotation from the removal of the first lines.
	First bool `json:"first,omitempty"`
	// Stream says that the line went to standard output or a pipe, where others may write too.
	Stream bool `json:"stream,omitempty"`
	// AfterCut says that the file ended in an unfinished line.
	AfterCut bool `json:"after_cut,omitempty"`
	// Unchained is the digest of the lines that an earlier sluice left in the file, before the chain began.
	Unchained string `json:"unchained,omitempty"`
	// Lost counts the lines that could not be written since the line before.
	Lost int `json:"lost,omitempty"`
}

const (
	macMember = `,"mac":"`
	macBytes  = 16
	macEnd    = `"}`
)

// sign finishes a JSON object that lacks its closing brace, with a mac of all its bytes so far.
func sign(key, open []byte) (signed []byte, mac string) {
	mac = hex.EncodeToString(sum(key, open)[:macBytes])
	return append(open, macMember+mac+macEnd...), mac
}

// splitSigned undoes sign, without checking the mac.
func splitSigned(signed []byte) (open []byte, mac string, ok bool) {
	at := len(signed) - len(macMember) - 2*macBytes - len(macEnd)
	if at < 0 || !bytes.HasPrefix(signed[at:], []byte(macMember)) || !bytes.HasSuffix(signed, []byte(macEnd)) {
		return nil, "", false
	}
	return signed[:at], string(signed[at+len(macMember) : len(signed)-len(macEnd)]), true
}

func isSignedBy(key, signed []byte) bool {
	open, mac, ok := splitSigned(signed)
	return ok && hmac.Equal([]byte(mac), []byte(hex.EncodeToString(sum(key, open)[:macBytes])))
}

// A chainedLine is what this package reads of a line.
type chainedLine struct {
	Link *link     `json:"chain"`
	MAC  string    `json:"mac"`
	Sent []Attempt `json:"sent"`
}

// parseChained reports whether a line has a place in a chain. It does not check the mac.
func parseChained(text []byte) (line chainedLine, ok bool) {
	_, _, ok = splitSigned(text)
	ok = ok && json.Unmarshal(text, &line) == nil && line.Link != nil
	return line, ok
}

// An Attempt is one time that a request was sent to a provider.
type Attempt struct {
	Provider string `json:"provider"`
	Local    bool   `json:"local,omitempty"`
	// Status is the provider's, or 0 if it gave none.
	Status int `json:"status"`
	Bytes  int `json:"bytes"`
	// Hash is the body's keyed hash. It is empty while nothing is audited.
	Hash string `json:"hash,omitempty"`
	// Payload names the file in audit.payloads that holds the body.
	Payload string `json:"payload,omitempty"`
}
