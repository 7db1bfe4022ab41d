package detect_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sluice-proxy/sluice/detect"
)

func Example() {
	detector := detect.All(
		detect.Builtin(),
		detect.Keywords("PROJECT", "code names", []string{"Blue Heron"}),
	)
	text := "Charge the blue heron work to 4111 1111 1111 1111 and tell ops%40example.com."
	findings, err := detector.Detect(context.Background(), text)
	if err != nil {
		log.Fatal(err) // the text was not read in full, so it is not known to be clean
	}
	for _, f := range detect.Merge(findings) {
		fmt.Printf("%s: %s\n", f.Kind, text[f.Start:f.End])
	}
	// Output:
	// PROJECT: blue heron
	// CARD: 4111 1111 1111 1111
	// EMAIL: ops%40example.com
}
