package audit

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// MaxLine is far more than any line that sluice writes.
	MaxLine = 1 << 20
	// LineStart is how every line begins.
	LineStart = `{"v":`
)

// ErrForeign completes a sentence about a line.
var ErrForeign = errors.New("is not a line of sluice's audit log; give the file that audit.path names, as it is or gzipped")

// EachLine calls visit with each line that is not blank, until it fails. It reads a
// log as people save it: with CRLF, with byte order marks, in UTF-16, or compressed by logrotate.
func EachLine(log io.Reader, visit func(number int, text []byte) error) error {
	log, err := uncompressed(log)
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(transform.NewReader(log, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, MaxLine)
	number := 1
	for ; lines.Scan() && lines.Err() == nil; number++ { // after a failed read, the last line is only a part
		// Joined files have a byte order mark each, and a power cut can leave zeros.
		if text := bytes.Trim(lines.Bytes(), " \t\r\x00\ufeff"); len(text) > 0 {
			if err := visit(number, text); err != nil {
				return err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than 1 MiB, so it %w", number, ErrForeign)
	}
	return lines.Err()
}

func uncompressed(log io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(log)
	switch start, err := buffered.Peek(2); {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case string(start) == "\x1f\x8b":
		return gzip.NewReader(buffered)
	}
	return buffered, nil
}

// IsCut reports whether text is the beginning of a line, as a crash or a full disk leaves it.
func IsCut(text []byte) bool {
	start := []byte(LineStart)
	return (bytes.HasPrefix(text, start) || bytes.HasPrefix(start, text)) && !json.Valid(text) &&
		errors.Is(json.NewDecoder(bytes.NewReader(text)).Decode(new(any)), io.ErrUnexpectedEOF)
}
