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
	if format == "png" {
		r.pngText(data)
	}
	known, ok := map[string]imagemeta.ImageFormat{"jpeg": imagemeta.JPEG, "png": imagemeta.PNG, "tiff": imagemeta.TIFF, "webp": imagemeta.WebP}[format]
	if !ok {
		return
	}
	_, err := imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(data), ImageFormat: known, Sources: imagemeta.EXIF | imagemeta.IPTC,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Source == imagemeta.IPTC || exifLabel(tag.Tag) != "" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			if tag.Source == imagemeta.EXIF {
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
			r.note(string(key), string(text))
		}
	}
}

func isPNGSetting(key string) bool {
	return key == "Software" || key == "Creation Time" || key == "XML:com.adobe.xmp" || strings.HasPrefix(key, "date:") || strings.HasPrefix(key, "Raw profile type ic")
}

func (r *reading) inflate(data []byte) []byte {
	content, err := zlib.NewReader(bytes.NewReader(data))
	if err != nil {
		r.skip(Damaged)
		return nil
	}
	return r.unpack(content)
}
