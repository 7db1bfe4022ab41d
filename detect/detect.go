// Package detect finds personal values, secrets and private documents in text.
//
// Start with [Builtin]: it holds all embedded detection and needs no files, network
// or set-up. [Keywords] and [Pattern] find your own values, and [All] joins several
// detectors into one. Anything else that implements [Detector] fits in the same way.
//
// A [Finding] is a byte range of the text as you gave it. The detectors see through
// JSON escapes, URL encoding, HTML entities, and full-width and invisible characters,
// and the range then covers the value as it was spelled. For a value inside base64 it
// covers the whole base64 run.
//
// Findings may overlap. Drop those that you do not want, then call [Merge] to get
// ranges that can be replaced one after another.
//
// The kinds and the meaning of a range stay compatible. Rule names, and what exactly
// is found, change as detection improves.
package detect

import "context"

// A Kind names what a finding is. Custom kinds are any other upper-case name.
type Kind string

// The built-in kinds.
const (
	Person     Kind = "PERSON"
	Email      Kind = "EMAIL"
	Phone      Kind = "PHONE"
	Address    Kind = "ADDRESS"
	DOB        Kind = "DOB"
	IP         Kind = "IP"
	Card       Kind = "CARD"
	IBAN       Kind = "IBAN"
	SSN        Kind = "SSN"
	NationalID Kind = "NATIONAL_ID"
	Secret     Kind = "SECRET"
	Custom     Kind = "CUSTOM"
	Password   Kind = "PASSWORD"
	PrivateKey Kind = "PRIVATE_KEY"
	Payroll    Kind = "PAYROLL"
	Medical    Kind = "MEDICAL"
	Financial  Kind = "FINANCIAL"
)

// Kinds returns the built-in kinds.
func Kinds() []Kind {
	return []Kind{Person, Email, Phone, Address, DOB, IP, Card, IBAN, SSN, NationalID, Secret, Custom, Password, PrivateKey, Payroll, Medical, Financial}
}

// A Finding is one sensitive stretch of a text: text[Start:End].
type Finding struct {
	Kind       Kind
	Start, End int
	// Rule names what made the finding. It never holds any of the text.
	Rule string
}

// A Detector finds sensitive stretches in a text. It is safe for concurrent use.
type Detector interface {
	// Detect returns findings ordered by Start. They may overlap. An error means
	// that the text was not read in full, and must not be taken as clean.
	Detect(ctx context.Context, text string) ([]Finding, error)
}
