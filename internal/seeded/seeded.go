// Package seeded gives a fixed seed to the property tests that import it, so that
// every run is the same. -rapid.seed=0 on the command line tries a new one.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // defines the flag
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
