package detect_test

import (
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/detect"
)

func TestAHeadingHoldsToTheEndOfAVeryLongTable(t *testing.T) {
	const rows = 2000
	text := "Here is the export.\n\nnote,date of birth\n" + strings.Repeat(strings.Repeat("- ", 400)+"ok,1971-10-18\n", rows)
	found, err := detect.Builtin().Detect(t.Context(), text)
	dates := 0
	for _, f := range found {
		if f.Kind == detect.DOB {
			dates++
		}
	}
	if dates != rows || err != nil {
		t.Errorf("%d of %d birth dates in %d bytes: %v", dates, rows, len(text), err)
	}
}
