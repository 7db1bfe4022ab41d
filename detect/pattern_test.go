package detect

import (
	"slices"
	"testing"
)

func TestPattern(t *testing.T) {
	d, err := Pattern("TICKET", "tickets", `(?:T-\d+)?`)
	if err != nil {
		t.Fatal(err)
	}
	if got := values(t, d, "T-1 and Ｔ－２ and T%2D3", "TICKET"); !slices.Equal(got, []string{"T-1", "Ｔ－２", "T%2D3"}) {
		t.Errorf("got %q", got)
	}
	if _, err := Pattern(Custom, "bad", `(?=x)`); err == nil {
		t.Error("a look-ahead was accepted")
	}
}
