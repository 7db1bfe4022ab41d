package dialect

import (
	"bytes"
	"unicode/utf8"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/redact"
)

// maxLine is the longest line of a download that is restored as JSON.
const maxLine = 16 << 20

// A Download restores a file as it passes: plain text, or JSON lines such as a batch's results.
type Download struct {
	answer *Answer
	plain  redact.Restorer
	line   []byte // that has yet to end
	binary bool   // a line was not text, so that nothing more is changed
}

// NewDownload starts a file.
func (a *Answer) NewDownload() *Download {
	return &Download{answer: a, plain: a.Restorer, binary: a.Restorer.Vault.Empty()}
}

// Push takes the file's next bytes, or its last, and returns those to write.
func (d *Download) Push(chunk []byte, last bool) (out []byte, err error) {
	if d.binary {
		return chunk, nil
	}
	for line := range bytes.Lines(chunk) {
		d.line = append(d.line, line...)
		// A very long line is cut too, if possible between two characters.
		if end := line[len(line)-1]; end == '\n' || len(d.line) > maxLine && end < utf8.RuneSelf || len(d.line) > 2*maxLine {
			if out, err = d.appendLine(out); err != nil {
				return nil, err
			}
		}
	}
	if last || d.binary {
		out, err = d.appendLine(out)
		out = append(out, d.plain.Flush()...)
	}
	return out, err
}

func (d *Download) appendLine(out []byte) ([]byte, error) {
	line := d.line
	d.line = d.line[:0]
	if d.binary = d.binary || !utf8.Valid(line); d.binary {
		return append(append(out, d.plain.Flush()...), line...), nil
	}
	if d.answer.mayHoldMarker(line) && !d.plain.Holding() {
		if root, err := jsonscan.ParseLenient(line); err == nil && root.Kind() == jsonscan.Object {
			return jsonscan.AppendSplice(out, line, d.answer.restore(nil, root, d.answer.Restorer, nil))
		}
	}
	return append(out, d.plain.Push(text(line))...), nil
}
