package extract

import (
	"bytes"
	"crypto/sha256"
	"net/http"
	"strings"
)

// A Format is a family of files that are read the same way.
type Format string

// The formats.
const (
	Unknown Format = ""
	Text    Format = "text"
	Mail    Format = "mail"
	PDF     Format = "pdf"
	Zip     Format = "zip"
	Office  Format = "office" // a zip file that turned out to be an Office or OpenDocument file
	Image   Format = "image"
)

func sniff(data []byte) Format {
	head := data[:min(len(data), 1024)]
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch media := http.DetectContentType(head); {
	case starts("PK\x03\x04"):
		return Zip
	case media == "application/pdf":
		return PDF
	case starts("II*\x00"), starts("MM\x00*"), strings.HasPrefix(media, "image/") && IsBinary(head):
		return Image
	case bytes.Contains(head, []byte("%PDF-1.")) && bytes.HasSuffix(bytes.TrimSpace(data), []byte("%%EOF")): // viewers allow bytes before the header
		return PDF
	case IsBinary(head), starts("\xd0\xcf\x11\xe0"): // the old Office formats, and the new ones when locked
		return Unknown
	case isMail(data):
		return Mail
	}
	return Text
}

// IsBinary reports whether data starts as a media or archive format does.
// Text can start with "BM" or "ID3" too, but has no zero bytes.
func IsBinary(data []byte) bool {
	media := http.DetectContentType(data)
	return media == "application/pdf" ||
		!strings.HasPrefix(media, "text/") && media != "application/octet-stream" && bytes.IndexByte(data[:min(len(data), 512)], 0) >= 0
}

// digest names some bytes in a cache. Nobody can make a private file that shares a harmless one's name.
func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return string(sum[:])
}
