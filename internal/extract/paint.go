package extract

import (
	"bytes"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
	"sort"

	"github.com/disintegration/imaging"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// A Patch is a box to paint over, and what to write on it.
type Patch struct {
	Box   image.Rectangle
	Label string
}

// Cover returns the patches that hide Text[start:end] in an image, one for each line. They cover whole words.
func (d *Document) Cover(start, end int, label string) (patches []Patch) {
	first := sort.Search(len(d.Words), func(i int) bool { return d.Words[i].End > start })
	for i := first; i < len(d.Words) && d.Words[i].Start < end; i++ {
		if w := d.Words[i]; i > first && w.Line == d.Words[i-1].Line {
			patches[len(patches)-1].Box = patches[len(patches)-1].Box.Union(w.Box)
		} else {
			patches = append(patches, Patch{w.Box, label})
		}
	}
	return patches
}

// paint encodes the pixels anew, which leaves all metadata behind.
func paint(data []byte, patches []Patch) ([]byte, error) {
	picture, err := decodeImage(data)
	if err != nil {
		return nil, err
	}
	letters, err := opentype.Parse(goregular.TTF)
	if err != nil {
		return nil, err
	}
	canvas := imaging.Clone(picture)
	for _, p := range patches {
		box := p.Box.Inset(-max(2, p.Box.Dy()/8)) // Tesseract's boxes leave out the soft edges of letters
		draw.Draw(canvas, box, image.Black, image.Point{}, draw.Src)
		if err := label(canvas, box, letters, p.Label); err != nil {
			return nil, err
		}
	}
	var out bytes.Buffer
	if bytes.HasPrefix(data, []byte("\xff\xd8")) {
		err = jpeg.Encode(&out, canvas, &jpeg.Options{Quality: 90})
	} else {
		err = png.Encode(&out, canvas)
	}
	return out.Bytes(), err
}

// label writes text in a box, as large as fits.
func label(canvas draw.Image, box image.Rectangle, letters *opentype.Font, text string) error {
	size := 0.8 * float64(box.Dy())
	face, err := opentype.NewFace(letters, &opentype.FaceOptions{Size: size, DPI: 72})
	if err != nil {
		return err
	}
	if width := font.MeasureString(face, text).Ceil(); width > box.Dx()-2 {
		size *= float64(box.Dx()-2) / float64(width)
		if face, err = opentype.NewFace(letters, &opentype.FaceOptions{Size: size, DPI: 72}); err != nil {
			return err
		}
	}
	baseline := box.Min.Y + box.Dy()/2 + int(size/3)
	(&font.Drawer{Dst: canvas, Src: image.White, Face: face, Dot: fixed.P(box.Min.X+1, baseline)}).DrawString(text)
	return nil
}
