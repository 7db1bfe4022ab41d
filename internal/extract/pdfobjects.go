package extract

import (
	"bytes"
	"encoding/hex"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/klippa-app/go-pdfium/requests"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// PDFium cannot list a file's properties, and has no call for some other texts. So this file looks for them in a copy
// that PDFium saves, in which every object is decrypted, unpacked, and spelled in one way.

// objects reads the properties, the XMP, the descriptions of pictures, and what a signature says of its signer.
func (f pdfFile) objects() error {
	var saved bytes.Buffer
	if _, err := f.lib.FPDF_SaveAsCopy(&requests.FPDF_SaveAsCopy{Document: f.doc, Flags: requests.SaveFlagRemoveSecurity, FileWriter: &saved}); err != nil {
		return err
	}
	for _, key := range propertyKeys(saved.Bytes()) {
		if found, err := f.lib.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: f.doc, Tag: key}); err == nil { // it fails if the key has no text
			f.note(key, found.Value)
		}
	}
	for _, text := range [...]struct{ key, label string }{
		{"/Alt", "Description"}, {"/Name", "Name"}, {"/ContactInfo", "Contact"}, {"/Reason", "Reason"}, {"/Location", "Location"},
	} {
		for _, after := range bytes.Split(saved.Bytes(), []byte(text.key))[1:] {
			f.note(text.label, pdfString(after))
		}
	}
	f.xmp(saved.Bytes())
	return nil
}

type pdfSyntax struct{ info, key *regexp.Regexp }

var pdfPatterns = sync.OnceValue(func() pdfSyntax {
	return pdfSyntax{info: regexp.MustCompile(`/Info (\d+) 0 R`), key: regexp.MustCompile(`/([^\s/()<>\[\]]+)[(< ]`)}
})

// propertyKeys returns the usual properties' keys, and those of the saved copy's own, such as Client.
// It leaves out the ones in which a program names itself or the time, since those can pass for an IP address or a phone number.
func propertyKeys(saved []byte) []string {
	keys := []string{"Title", "Author", "Subject", "Keywords"}
	info := pdfPatterns().info.FindSubmatch(saved[max(bytes.LastIndex(saved, []byte("trailer")), 0):])
	if info == nil {
		return keys
	}
	_, object, _ := bytes.Cut(saved, []byte("\n"+string(info[1])+" 0 obj"))
	object, _, _ = bytes.Cut(object, []byte("\nendobj"))
	for _, match := range pdfPatterns().key.FindAllSubmatch(object, maxEntries) {
		key, err := url.PathUnescape(strings.NewReplacer("%", "%25", "#", "%").Replace(string(match[1]))) // #20 is a space
		switch key {
		case "Creator", "Producer", "CreationDate", "ModDate", "SourceModified", "Trapped", "PTEX.Fullbanner", "PTEX.FullBanner":
		default:
			if err == nil && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// pdfString returns the string at the start of source, as PDFium writes one: (with \( escapes) or <686578>. It is "" if none is there.
func pdfString(source []byte) string {
	var raw []byte
	switch {
	case bytes.HasPrefix(source, []byte("(")):
		for i := 1; i < len(source) && source[i] != ')'; i++ {
			c := source[i]
			if c == '\\' && i+1 < len(source) {
				i++
				switch c = source[i]; c {
				case 'n':
					c = '\n'
				case 'r':
					c = '\r'
				}
			}
			raw = append(raw, c)
		}
	case bytes.HasPrefix(source, []byte("<")):
		digits, _, _ := bytes.Cut(source[1:], []byte(">"))
		raw, _ = hex.AppendDecode(nil, digits) // a dictionary starts with < too, and gives nothing
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(charmap.Windows1252.NewDecoder()), raw) // it replaces what it cannot decode
	return strings.TrimRight(string(text), "\x00")
}
