package extract

import (
	"bytes"
	"strings"
)

// An editor may save a PDF by adding the changes to its end. The text that it deleted or blacked out is then
// still there: cut off at an earlier %%EOF, the file is the revision before.

// earlierRevisions reads the lines that earlier revisions have, and that text, the latest revision's, does not.
func (r *reading) earlierRevisions(data []byte, text string) {
	ends := revisionEnds(data)
	if len(ends) == 0 {
		return
	}
	known := map[string]bool{}
	for line := range strings.Lines(text) {
		known[line] = true
	}
	if len(ends) > maxRevisions {
		r.skip(tooRevised)
		ends = ends[:maxRevisions]
	}
	pages, entries := r.pages, r.entries
	for _, end := range ends {
		if r.stopped() {
			break
		}
		r.pages, r.entries = 0, 0 // they are the same ones again
		earlier := r.apart(func() {
			// A cut that does not open was no revision's end, but that of a PDF which is attached to this one.
			_ = r.pdfRevision(data[:end], false)
		})
		headed := false
		for line := range strings.Lines(earlier) {
			if known[line] || strings.TrimSpace(line) == "" {
				continue
			}
			if known[line] = true; !headed {
				r.heading("Only in an earlier revision")
				headed = true
			}
			r.write(line)
		}
	}
	r.pages, r.entries = pages, entries
}

// revisionEnds returns where each revision but the last one ends.
func revisionEnds(data []byte) (ends []int) {
	const eof = "%%EOF"
	for at := 0; ; {
		i := bytes.Index(data[at:], []byte(eof))
		if i < 0 {
			break
		}
		// A file that is ordered for the web has "startxref 0" after its first page's table, which ends nothing.
		at += i + len(eof)
		before := bytes.Fields(data[max(at-64, 0) : at-len(eof)])
		if n := len(before); n >= 2 && bytes.HasSuffix(before[n-2], []byte("startxref")) && len(bytes.Trim(before[n-1], "0")) > 0 {
			ends = append(ends, at)
		}
	}
	return ends[:max(len(ends)-1, 0)]
}
