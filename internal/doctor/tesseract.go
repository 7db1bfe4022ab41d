package doctor

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/extract"
)

func (d *Doctor) tesseract(ctx context.Context, c *config.Config) {
	const consequence = "so images and scanned pages are not read, and privacy.unscannable (%s) decides where they go"
	path := engine.Tesseract(c.Files)
	if !c.Files.OCR {
		d.note("files.ocr is off, "+consequence, c.Privacy.Unscannable)
		return
	} else if path == "" {
		d.note("Tesseract is not on the PATH, "+consequence+"; run: apt install tesseract-ocr, or: brew install tesseract", c.Privacy.Unscannable)
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	installed, err := extract.Languages(ctx, path)
	missing := slices.DeleteFunc(slices.Clone(c.Files.Languages), func(language string) bool { return slices.Contains(installed, language) })
	switch {
	case err != nil:
		d.fail("Tesseract does not run (%v); install it again, or set files.ocr to false", err)
	case len(missing) > 0:
		d.fail("Tesseract lacks %s of files.languages; run: apt install tesseract-ocr-%s, or: brew install tesseract-lang",
			strings.Join(missing, " and "), strings.ReplaceAll(strings.Join(missing, " tesseract-ocr-"), "_", "-"))
	default:
		d.ok("Tesseract, reading %s", strings.Join(c.Files.Languages, ", "))
	}
}
