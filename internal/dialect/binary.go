package dialect

import (
	"bytes"
	"errors"
	"net/http"
	"strings"
	"unicode/utf8"
)

var errNotUTF8 = errors.New("a text file in the request is not UTF-8, so it cannot be scanned; save it as UTF-8")

// isKnownBinary reports whether data starts as a media or archive format does.
// Text can start with "BM" or "ID3" too, but has no zero bytes.
func isKnownBinary(data []byte) bool {
	sniffed := http.DetectContentType(data)
	return sniffed == "application/pdf" ||
		!strings.HasPrefix(sniffed, "text/") && sniffed != "application/octet-stream" && bytes.IndexByte(data[:min(len(data), 512)], 0) >= 0
}

// readsAsText tells text from binary data. Text in another encoding is an error:
// as binary it would pass unscanned.
func readsAsText(data []byte) (bool, error) {
	switch {
	case isKnownBinary(data):
		return false, nil
	case isWide(data):
		return false, errNotUTF8
	case utf8.Valid(data):
		return true, nil
	case fewControls(data):
		return false, errNotUTF8
	}
	return false, nil
}

// isWide reports whether data is Latin text in UTF-16, whose every other byte is zero. It may pass for UTF-8, in which no detector could read it.
func isWide(data []byte) bool {
	return 5*bytes.Count(data, []byte{0}) > 2*len(data) && !bytes.Contains(data, []byte{0, 0}) &&
		fewControls(bytes.ReplaceAll(data, []byte{0}, nil))
}

// fewControls allows for a stray control byte in a text. In binary data they are one in ten.
func fewControls(data []byte) bool {
	n := 0
	for _, c := range data {
		if c < ' ' && (c < '\t' || c > '\r') && c != '\x1b' {
			n++
		}
	}
	return n <= min(len(data)/12, 2+len(data)/64)
}
