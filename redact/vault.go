// Package redact swaps values for markers and puts them back, in whole texts
// and in streams.
//
// Make a [Vault] for each request. [Vault.Redact] turns findings into markers
// such as [REDACTED:EMAIL:k3f9ab], and a [Restorer] turns the vault's markers,
// and no others, back into values. A marker's suffix is a keyed hash of its
// value, so vaults with the same key and scope agree without sharing state.
//
// [NewNaturalVault] makes realistic stand-ins in the same way, where it can restore them exactly.
//
// The marker's form, the hash and each value's stand-in stay the same in every release.
package redact

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"hash"
	"strings"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/redact/internal/standin"
)

// Literal is the kind of text that already spells one of the vault's markers.
// It is swapped like a value, or it would come back as that marker's value.
const Literal detect.Kind = "TEXT"

const suffixLen = 6

var suffixEncoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

// An Entry is one hidden value.
type Entry struct {
	Kind  detect.Kind
	Value string
	// Marker is what takes the value's place. In a natural vault it may be a stand-in.
	Marker string
}

const markerStart = "[REDACTED:"

// IsStandIn reports whether the value's place is taken by a stand-in, not by a marker.
func (e Entry) IsStandIn() bool { return !strings.HasPrefix(e.Marker, markerStart) }

// Secret reports whether the value grants access to something, so that where
// it is restored matters.
func (e Entry) Secret() bool {
	return e.Kind == detect.Secret || e.Kind == detect.Password || e.Kind == detect.PrivateKey
}

func (e Entry) suffix() string { return e.Marker[len(e.Marker)-1-suffixLen : len(e.Marker)-1] }

// A Vault holds one request's markers. It is not safe for concurrent use.
type Vault struct {
	// Recall, if set, is asked for markers that the vault did not make, by their
	// lower-case suffix. It serves conversations whose earlier turns live at the provider.
	Recall func(suffix string) (Entry, bool)

	key      []byte
	scope    string
	mac      hash.Hash
	room     []byte // for the hash's input and output
	entries  []Entry
	byValue  map[string]int32
	bySuffix map[string]int32
	sorted   []string // the markers without their prefix, in lower case; built when a stream first splits a marker

	standIns *standin.Table      // nil unless the vault is natural
	natural  map[string]struct{} // the values that went out as stand-ins
	archived *standin.Archive
	surveyed bool
}

// NewVault returns an empty vault. Vaults with different scopes give one value
// different markers, so that no client can confirm a guess at another's value.
func NewVault(key []byte, scope string) *Vault { return &Vault{key: key, scope: scope} }

// Entries returns the hidden values in the order of their first use.
func (v *Vault) Entries() []Entry { return v.entries }

// Empty reports whether there is nothing that the vault, which may be nil, could restore.
func (v *Vault) Empty() bool { return v == nil || len(v.entries) == 0 && v.Recall == nil }

// Grow makes room in an empty vault for about n values, which saves memory where they are many.
//
// Deprecated: This is the proxy's own plumbing. It keeps working, but is not meant for other programs.
func (v *Vault) Grow(n int) {
	if len(v.entries) == 0 {
		v.entries, v.byValue, v.bySuffix = make([]Entry, 0, n), make(map[string]int32, n), make(map[string]int32, n)
	}
}

// Marker returns the marker for value. The first kind given for a value stays.
func (v *Vault) Marker(kind detect.Kind, value string) string {
	if i, ok := v.byValue[value]; ok {
		return v.entries[i].Marker
	}
	if v.byValue == nil {
		v.byValue, v.bySuffix = map[string]int32{}, map[string]int32{}
	}
	// Cloning lets the request's body be freed while its answer still streams.
	entry := Entry{Kind: kind, Value: strings.Clone(value)}
	for attempt := uint32(0); ; attempt++ {
		entry.Marker = markerStart + string(kind) + ":" + string(v.suffix(value, attempt)) + "]"
		if _, taken := v.bySuffix[entry.suffix()]; !taken {
			break
		}
	}
	v.byValue[entry.Value], v.bySuffix[entry.suffix()] = int32(len(v.entries)), int32(len(v.entries))
	v.entries = append(v.entries, entry)
	return entry.Marker
}

func (v *Vault) suffix(value string, attempt uint32) []byte {
	sum := v.sum(value, attempt)
	return suffixEncoding.AppendEncode(sum, sum[:5])[len(sum):][:suffixLen]
}

// sum returns the keyed hash of a value, in bytes that are valid until its next call.
func (v *Vault) sum(value string, attempt uint32) []byte {
	if v.mac == nil {
		v.mac, v.room = hmac.New(sha256.New, v.key), make([]byte, 0, 128)
	} else {
		v.mac.Reset()
	}
	input := binary.BigEndian.AppendUint32(v.room, attempt)
	input = binary.BigEndian.AppendUint32(input, uint32(len(v.scope)))
	v.mac.Write(append(append(input, v.scope...), value...))
	return v.mac.Sum(v.room)
}

// Redact returns text with its findings replaced by markers, or in a natural vault by stand-ins.
// For several texts, a natural vault should [Vault.Survey] them all first.
func (v *Vault) Redact(text string, findings []detect.Finding) string {
	findings = detect.Merge(findings)
	if v.Natural() && !v.surveyed {
		v.standIns.Order++
		for _, m := range v.survey([]Passage{{Text: text, Findings: findings, Order: v.standIns.Order}})[0] {
			findings = append(findings, m.Finding)
		}
		findings = detect.Merge(findings)
	}
	for _, f := range findings {
		v.Replace(text, f, text[f.Start:f.End])
	}
	var out strings.Builder
	at := 0
	for _, f := range detect.Merge(append(v.Lookalikes(text, findings), findings...)) {
		out.WriteString(text[at:f.Start])
		out.WriteString(v.Replace(text, f, text[f.Start:f.End]))
		at = f.End
	}
	out.WriteString(text[at:])
	return out.String()
}

// Restore returns text with the vault's markers and stand-ins replaced by their values.
func (v *Vault) Restore(text string) string {
	r := Restorer{Vault: v}
	return r.Whole(text)
}

// Literals finds the places where text already spells one of the vault's markers.
//
// Deprecated: This is the proxy's own plumbing. It keeps working, but is not meant for other programs.
func (v *Vault) Literals(text string) []detect.Finding {
	var found []detect.Finding
	for at := nextOpening(text, 0); at >= 0; at = nextOpening(text, at+1) {
		if _, size, state := v.match(text[at:]); state == whole {
			found = append(found, detect.Finding{Kind: Literal, Start: at, End: at + size, Rule: "marker"})
		}
	}
	return found
}
