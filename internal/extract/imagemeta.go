package extract

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/bep/imagemeta"
)

// imageMetadata reads what an image says about itself in words, such as its author and its caption.
func (r *reading) imageMetadata(format string, data []byte) {
	r.xmp(data)
	switch format {
	case "png":
		r.pngText(data)
	case "jpeg":
		r.jpegComments(data)
	}
	known, ok := map[string]imagemeta.ImageFormat{"jpeg": imagemeta.JPEG, "png": imagemeta.PNG, "tiff": imagemeta.TIFF, "webp": imagemeta.WebP}[format]
	if !ok {
		return
	}
	_, err := imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(data), ImageFormat: known, Sources: imagemeta.EXIF | imagemeta.IPTC,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool {
			return tag.Source == imagemeta.IPTC || tag.Tag == latitude || exifLabel(tag.Tag) != ""
		},
		HandleTag: func(tag imagemeta.TagInfo) error {
			if tag.Tag == latitude {
				r.position(fmt.Sprint(tag.Value))
			} else if tag.Source == imagemeta.EXIF {
				r.note(exifLabel(tag.Tag), fmt.Sprint(tag.Value))
			} else if text, ok := tag.Value.(string); ok {
				r.note(tag.Tag, text)
			}
			return nil
		},
	})
	if err != nil {
		r.skip(Damaged)
	}
}

// latitude is the name of that half of a position, in EXIF and in XMP.
const latitude = "GPSLatitude"

// position reports where a photo was taken as unread, since no detector can tell whether that is somebody's home.
// A camera that does not know where it is writes zeros.
func (r *reading) position(degrees string) {
	if strings.ContainsAny(degrees, "123456789") {
		r.skip(located)
	}
}

// jpegComments reads the comment segments. A segment is 0xFF, its type, its length and its content.
func (r *reading) jpegComments(data []byte) {
	const comment, pixels = 0xFE, 0xDA
	for data = data[2:]; len(data) >= 4 && data[0] == 0xFF && data[1] != pixels; {
		end := 2 + int(binary.BigEndian.Uint16(data[2:]))
		if end < 4 || end > len(data) {
			return
		}
		if data[1] == comment {
			r.note("Comment", strings.TrimRight(string(data[4:end]), "\x00"))
		}
		data = data[end:]
	}
}

func exifLabel(tag string) string {
	switch tag {
	case "Artist", "XPAuthor", "OwnerName", "CameraOwnerName":
		return "Author"
	case "ImageDescription", "UserComment", "Copyright", "DocumentName", "XPTitle", "XPComment", "XPSubject", "XPKeywords":
		return tag
	}
	return ""
}

// pngText reads the chunks of text. A chunk is its length, its type, its content and a checksum.
func (r *reading) pngText(data []byte) {
	for data = data[8:]; len(data) >= 12 && !r.stopped(); {
		length := int(binary.BigEndian.Uint32(data))
		if length < 0 || length > len(data)-12 {
			return
		}
		kind := string(data[4:8])
		key, text, _ := bytes.Cut(data[8:8+length], []byte{0})
		data = data[12+length:]
		switch compressed := kind == "zTXt" || kind == "iTXt" && len(text) > 0 && text[0] == 1; {
		case kind != "tEXt" && kind != "zTXt" && kind != "iTXt", len(text) < 2, isPNGSetting(string(key)):
		case kind == "tEXt" && string(key) == pngXMP: // it was read with the file's bytes
		case kind == "tEXt":
			r.note(string(key), string(text))
		default:
			if text = text[1:]; kind == "iTXt" { // a method, a language and a translated key come first
				fields := bytes.SplitN(text[1:], []byte{0}, 3)
				text = fields[len(fields)-1]
			}
			if compressed {
				text = r.inflate(text)
			}
			if string(key) == pngXMP {
				r.xmp(text)
			} else {
				r.note(string(key), string(text))
			}
		}
	}
}

const pngXMP = "XML:com.adobe.xmp"

func isPNGSetting(key string) bool {
	return key == "Software" || key == "Creation Time" || strings.HasPrefix(key, "date:") || strings.HasPrefix(key, "Raw profile type ic")
}

func (r *reading) inflate(data []byte) []byte {
	content, err := zlib.NewReader(bytes.NewReader(data))
	if err != nil {
		r.skip(Damaged)
		return nil
	}
	return r.unpack(content)
}
