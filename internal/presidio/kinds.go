package presidio

import (
	"regexp"
	"slices"

	"github.com/sluice-proxy/sluice/detect"
)

// impersonal entities are in most prompts, and say nothing of anyone. They count only if the settings list them.
var impersonal = []string{"DATE_TIME", "LOCATION", "NRP", "ORGANIZATION", "URL"}

var renamed = map[string]detect.Kind{
	"CREDIT_CARD": detect.Card, "EMAIL_ADDRESS": detect.Email, "IBAN_CODE": detect.IBAN, "IP_ADDRESS": detect.IP,
	"LOCATION": detect.Address, "PHONE_NUMBER": detect.Phone, "US_SSN": detect.SSN,
}

// Presidio names a country's documents after it: UK_NHS, IT_FISCAL_CODE.
var national = regexp.MustCompile(`^[A-Z]{2}_`)

// kindOf never returns a kind that the configuration lacks: a kind reaches logs and markers.
func (d *Detector) kindOf(entity string) detect.Kind {
	switch {
	case slices.Contains(d.kinds, detect.Kind(entity)):
		return detect.Kind(entity)
	case renamed[entity] != "":
		return renamed[entity]
	case national.MatchString(entity):
		return detect.NationalID
	}
	return detect.Custom
}
