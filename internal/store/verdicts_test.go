package store_test

import (
	"testing"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/store"
	"github.com/sluice-proxy/sluice/internal/store/storetest"
)

func TestVerdictsAreKeptBySubject(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		s, err := store.Open(config.Store{URL: config.Secret(url)})
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		mine, theirs := store.Subject{Tier: "SIMPLE", Model: "a/b"}, store.Subject{Team: "hr", Tier: "SIMPLE", Model: "a/b"}
		for _, of := range []store.Subject{mine, theirs, mine} {
			if err := s.ChangeVerdicts(t.Context(), of, func(before string) string { return before + "+" }); err != nil {
				t.Fatal(err)
			}
		}
		if all, err := s.Verdicts(t.Context()); err != nil || all[mine] != "++" || all[theirs] != "+" {
			t.Error(all, err)
		}
	})
}
