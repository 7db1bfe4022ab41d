package words

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func encoded(t *testing.T, listings ...Listing) Lexicon {
	t.Helper()
	data, err := Encode(listings)
	if err != nil {
		t.Fatal(err)
	}
	return Open(data)
}

func TestEncodeMergesListings(t *testing.T) {
	l := encoded(t, Listing{"rose", Entry{Flags: Common, Part: 1}}, Listing{"Rose", Entry{Flags: Given, Part: 2, Cluster: 9}})
	if got, want := l.Find("ROSE"), (Entry{Flags: Common | Given | Listed, Part: 1, Cluster: 9}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := l.Find("tulip"); got != (Entry{}) {
		t.Errorf("an unlisted word has %+v", got)
	}
}

func TestScanFindsWordsBeyondTheHotTable(t *testing.T) {
	var listings []Listing
	var text strings.Builder
	for i := range 3 * hotSlots {
		listings = append(listings, Listing{fmt.Sprint("w", i), Entry{Cluster: uint8(i)}})
		fmt.Fprint(&text, " w", i)
	}
	wrong := 0
	for i, token := range tokensOf(encoded(t, listings...), text.String()) {
		if token.Cluster != uint8(i) {
			wrong++
		}
	}
	if wrong > 5 { // keys are kept in part, so a few collide
		t.Errorf("%d words have another's entry", wrong)
	}
}

func TestNamesMatchConstants(t *testing.T) {
	number := func(names, name string) int { return slices.Index(strings.Fields(names), name) + 1 }
	for _, c := range []struct{ got, want int }{
		{1 << number(FlagNames, "thing"), int(Listed)},
		{number(RoleNames, "relation"), int(Relation)},
		{number(RoleNames, "region"), int(Region)},
		{number(ConceptNames, "lab"), int(Lab)},
		{number(ConceptNames, "clinical"), int(Clinical)},
		{number(ConceptNames, "body"), int(WeakMedical)},
		{number(ConceptNames, "payslip"), int(FirstMoney)},
		{number(ConceptNames, "wage"), int(WeakMoney)},
		{number(ConceptNames, "me"), int(FirstNeutral)},
	} {
		if c.got != c.want {
			t.Errorf("a name is at %d, its constant at %d", c.got, c.want)
		}
	}
}
