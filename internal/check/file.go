package check

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/sluice-proxy/sluice/internal/engine"
)

// File is [Text] for a file, as if it were attached to a request.
func File(ctx context.Context, w io.Writer, e *engine.Engine, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, e.Config.Limits.MaxBodyBytes+1))
	if err != nil {
		return err
	}
	r, err := e.ReportFile(ctx, data)
	if err != nil {
		return err
	}
	printVerdict(w, r)
	switch {
	case r.Refusal != "":
	case r.Local:
		fmt.Fprintln(w, "File    the local model gets its text, or the image if it has vision")
	case r.Converted > 0:
		fmt.Fprintln(w, "File    converted: the cloud gets its text with markers, or the image painted over")
	case len(r.Findings) == 0:
		fmt.Fprintln(w, "File    goes on byte for byte")
	}
	return printFindings(w, r, r.Text)
}
