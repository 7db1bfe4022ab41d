package router_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/router"
)

func Example() {
	privacy := &router.Privacy{
		Detectors: map[router.Source]detect.Detector{router.UserMessage: detect.Builtin()},
		Kinds:     map[detect.Kind]router.Level{detect.Card: router.S3},
	}
	toCloud, err := router.Expression("chars > 10", router.Decision{Model: "openai/gpt-4.1"})
	if err != nil {
		log.Fatal(err)
	}
	pipeline := router.NewPipeline(
		[]router.Step{{Name: "privacy", Weight: 100, Router: privacy}},
		[]router.Step{{Name: "long", Weight: 60, Router: toCloud}},
		func(string) bool { return false },
	)
	for _, text := range []string{"Mail ada@example.org", "Charge 4111 1111 1111 1111"} {
		d, err := pipeline.Route(context.Background(), &router.Request{Texts: []router.Text{{Value: text, Source: router.UserMessage}}})
		fmt.Printf("%s %q %v\n", d.Level, d.Model, err)
	}
	// Output:
	// S2 "openai/gpt-4.1" <nil>
	// S3 "" <nil>
}
