package extract

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/gif"

	"github.com/disintegration/imaging" // it also brings the decoders of PNG, JPEG, BMP and TIFF
	_ "golang.org/x/image/webp"         // adds its decoder
)

func (r *reading) image(data []byte) error {
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case errors.Is(err, image.ErrFormat):
		r.skip(unknown)
	case err != nil:
	case r.depth > 1 && isOrnament(size.Width, size.Height):
	case int64(size.Width)*int64(size.Height) > maxPixels:
		r.skip(tooDetailed)
	case r.canSee():
		picture, err := decodeImage(data)
		if err != nil {
			return err
		}
		if r.picture(picture, ""); hasMoreFrames(format, data) {
			r.skip(moreFrames)
		}
		r.imageMetadata(format, data)
	}
	return err
}

// isOrnament reports whether a picture in a document is too small to hold a value, as a bullet or a rule is.
func isOrnament(width, height int) bool { return max(width, height) <= 24 || min(width, height) <= 4 }

// decodeImage turns a photo upright, as its viewer would.
func decodeImage(data []byte) (image.Image, error) {
	return imaging.Decode(bytes.NewReader(data), imaging.AutoOrientation(true))
}

// hasMoreFrames reports whether an image is animated or has pages. Only the first is decoded.
func hasMoreFrames(format string, data []byte) bool {
	switch format {
	case "gif":
		all, err := gif.DecodeAll(bytes.NewReader(data))
		return err != nil || len(all.Image) > 1
	case "png":
		header, _, _ := bytes.Cut(data, []byte("IDAT"))
		return bytes.Contains(header, []byte("acTL"))
	case "tiff": // a directory is a count, entries of 12 bytes, and the next directory's offset
		var order binary.ByteOrder = binary.LittleEndian
		if data[0] == 'M' {
			order = binary.BigEndian
		}
		directory := data[order.Uint32(data[4:]):]
		return order.Uint32(directory[2+12*int(order.Uint16(directory)):]) != 0
	}
	return false
}
