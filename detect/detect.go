// Package detect finds personal values, secrets and private documents in text.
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
