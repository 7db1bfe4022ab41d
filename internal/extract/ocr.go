package extract

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/draw"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/disintegration/imaging"
)

// sureEnough is the confidence, out of 100, from which a word counts as read.
const sureEnough = 60

// canSee reports whether another picture can be read, and notes why not.
func (r *reading) canSee() bool {
	switch {
	case r.Tesseract == "":
		r.skip(noOCR)
	case len(r.pictures) >= maxPictures:
		r.skip(tooDetailed)
	default:
		return !r.stopped()
	}
	return false
}

// picture reads the words in an image. One with no words, or with many doubtful ones, is unread:
// it may be handwriting, a blurred page or a face, and Tesseract cannot tell those from nothing.
func (r *reading) picture(picture image.Image, title string) {
	gray, scale := forOCR(picture)
	key := digest(gray.Pix)
	if r.pictures[key] {
		return
	}
	r.pictures[key] = true
	words, err := r.tesseract(gray)
	if err != nil {
		if !r.stopped() {
			r.skip(failedOCR)
		}
		return
	}
	if len(words) > 0 && title != "" {
		r.heading(title)
	}
	sure := 0
	for i, w := range words {
		if w.confidence >= sureEnough {
			sure++
		}
		start := r.text.Len()
		r.write(w.text)
		r.words = append(r.words, Word{start, r.text.Len(), w.line, image.Rectangle{w.box.Min.Div(scale), w.box.Max.Div(scale)}})
		switch {
		case i+1 == len(words) || words[i+1].line != w.line:
			r.write("\n")
		case words[i+1].box.Min.X-w.box.Max.X > 2*w.lineHeight:
			r.write("\t")
		default:
			r.write(" ")
		}
	}
	if 4*sure <= 3*len(words) {
		r.skip(illegible)
	}
}

// forOCR puts an image on white, and enlarges a small one: the letters of a screenshot are too small for Tesseract.
func forOCR(picture image.Image) (gray *image.Gray, scale int) {
	size := picture.Bounds().Size()
	if scale = 1; size.X*size.Y <= 2_500_000 {
		scale = 2
		picture = imaging.Resize(picture, scale*size.X, scale*size.Y, imaging.CatmullRom)
	}
	white := image.NewRGBA(image.Rectangle{Max: size.Mul(scale)})
	draw.Draw(white, white.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(white, white.Rect, picture, picture.Bounds().Min, draw.Over)
	gray = image.NewGray(white.Rect)
	for i := range gray.Pix {
		p := white.Pix[4*i:]
		gray.Pix[i] = uint8((77*int(p[0]) + 150*int(p[1]) + 29*int(p[2])) >> 8)
	}
	return gray, scale
}

type seenWord struct {
	text             string
	box              image.Rectangle
	line, lineHeight int
	confidence       float64
}

// tesseract runs the program. It gets bare pixels on standard input, never a user's file.
func (r *reading) tesseract(gray *image.Gray) ([]seenWord, error) {
	ctx, cancel := context.WithDeadline(context.Background(), r.deadline)
	defer cancel()
	// Mode 6 reads across the whole page, which keeps a label and its value on one line.
	cmd := exec.CommandContext(ctx, r.Tesseract, "stdin", "stdout", "-l", strings.Join(r.Languages, "+"), "--psm", "6", "-c", "tessedit_create_tsv=1")
	cmd.Env = append(os.Environ(), "OMP_THREAD_LIMIT=1") // its threads slow each other down on a busy machine
	cmd.Stdin = bytes.NewReader(append(fmt.Appendf(nil, "P5\n%d %d\n255\n", gray.Rect.Dx(), gray.Rect.Dy()), gray.Pix...))
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	table, err := cmd.Output()
	if bytes.Contains(complaints.Bytes(), []byte("Failed loading language")) { // it goes on with the others
		r.skip(failedOCR)
	}
	return parseWords(string(table)), err
}

// parseWords reads Tesseract's table, in which each line of text is followed by its words.
func parseWords(table string) (words []seenWord) {
	const level, left, top, width, height, confidence, text = 0, 6, 7, 8, 9, 10, 11
	line, lineHeight := 0, 0
	for entry := range strings.Lines(table) {
		fields := strings.Split(strings.TrimRight(entry, "\r\n"), "\t")
		if len(fields) <= text {
			continue
		}
		number := func(i int) int { n, _ := strconv.Atoi(fields[i]); return n }
		if fields[level] == "4" {
			line, lineHeight = line+1, number(height)
		} else if fields[level] == "5" && strings.TrimSpace(fields[text]) != "" {
			sure, _ := strconv.ParseFloat(fields[confidence], 64)
			box := image.Rect(0, 0, number(width), number(height)).Add(image.Pt(number(left), number(top)))
			words = append(words, seenWord{fields[text], box, line, lineHeight, sure})
		}
	}
	return words
}

// Languages lists the languages that a Tesseract has installed.
func Languages(ctx context.Context, tesseract string) ([]string, error) {
	out, err := exec.CommandContext(ctx, tesseract, "--list-langs").Output()
	_, list, _ := strings.Cut(string(out), "\n") // the first line is a heading
	return strings.Fields(list), err
}
