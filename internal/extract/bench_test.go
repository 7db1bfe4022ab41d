package extract_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sluice-proxy/sluice/internal/demo"
	"github.com/sluice-proxy/sluice/internal/extract"
)

// BenchmarkTenPagePDF reads a file of 33,000 letters that the cache has not seen, with a worker that is running.
func BenchmarkTenPagePDF(b *testing.B) {
	page := strings.Repeat("The river rises in the hills and reaches the sea after two hundred miles.\n", 45)
	file, reader, n := demo.PDF(slices.Repeat([]string{page}, 10)...), extract.NewReader(extract.Options{Timeout: time.Minute}), 0
	read := func() {
		n++
		d, err := reader.Read(b.Context(), fmt.Appendf(slices.Clip(file), "%% %d\n", n))
		if err != nil || d.Unread != "" || strings.Count(d.Text, "river") != 450 {
			b.Fatal(err, d.Unread, len(d.Text))
		}
	}
	for read(); b.Loop(); {
		read()
	}
}
