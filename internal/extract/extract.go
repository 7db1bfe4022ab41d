// Package extract turns a file into text: PDF, Office and OpenDocument files, mail, zip files, text in
// other encodings and, with Tesseract, images. Start at [Reader.Read]. It knows nothing of requests.
//
// Parsers run in worker processes, so that a file which crashes one, hangs it or fills its memory
// costs nothing else. A worker is this same executable, started again; see worker.go.
package extract

import (
	"context"
	"fmt"
	"image"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sync/singleflight"

	"github.com/sluice-proxy/sluice/internal/memo"
)

// The limits for one file, with all that it contains. What lies past one is unread.
const (
	maxPages     = 500
	maxEntries   = 5000      // files within the file
	maxExpanded  = 128 << 20 // their bytes, once unpacked
	maxDepth     = 4         // of files within files
	maxText      = 4 << 20
	maxPixels    = 50_000_000 // of one image
	maxPictures  = 30         // images and scanned pages that are given to Tesseract
	maxRevisions = 20         // earlier ones, of a PDF
	maxMemory    = 1 << 30    // of a worker
)

// Why a file, or a part of it, was not read.
const (
	Damaged      = "it is damaged"
	blankPages   = "its pages are blank or damaged"
	locked       = "it is locked with a password"
	unknown      = "its format or encoding is not one that sluice reads"
	noOCR        = "it has pictures, and Tesseract is not installed or files.ocr is off"
	failedOCR    = "Tesseract failed; run: sluice doctor"
	illegible    = "it has a picture without legible text"
	tooSlow      = "reading it took longer than files.timeout"
	tooLarge     = "it unpacks to more than 128 MiB or 5,000 files"
	tooDeep      = "it has files nested more than 4 deep"
	tooLong      = "it has more than 500 pages or 4 MiB of text"
	tooDetailed  = "it has an image of more than 50 megapixels, or more than 30 pictures"
	tooRevised   = "it has more than 20 earlier revisions"
	located      = "it has an image with a GPS position"
	holdsEncoded = "its text holds an encoded file or contact"
	moreFrames   = "it has more than one frame"
	crashed      = "its parser crashed, or needed more than 1 GiB"
)

// A Document is what could be read of a file.
type Document struct {
	Format Format
	Text   string
	// Unread says why some or all of the file is missing from Text. It quotes nothing of the file.
	Unread string
	// Words say where in an image its text stands.
	Words []Word
}

// A Word is Text[Start:End], as it was seen in an image.
type Word struct {
	Start, End int
	Line       int
	Box        image.Rectangle
}

// Options are a Reader's settings.
type Options struct {
	// Tesseract is the program's path. Without it, pictures are unread.
	Tesseract string
	// Languages are Tesseract's names for them, such as eng.
	Languages []string
	// Timeout is how long one file may take, once a worker has it.
	Timeout time.Duration
}

// The cache holds users' text, so it is small, short-lived and never written to disk.
const (
	cacheBytes    = 32 << 20
	cacheLifetime = time.Hour
)

// A Reader reads files, each only once as long as its cache remembers it. It is safe for concurrent use.
type Reader struct {
	options Options
	cache   func() *memo.Cache[*result]
	flights singleflight.Group
}

// NewReader returns a Reader, which costs nothing until its first file.
func NewReader(options Options) *Reader {
	return &Reader{options: options, cache: sync.OnceValue(func() *memo.Cache[*result] { return memo.New[*result](cacheBytes, cacheLifetime) })}
}

// Read returns a file's text. Its content decides how it is read, and it must not change afterwards.
// A file that cannot be read is no error, but a Document with Unread set. An error
// means that the context ended, or that no worker could be started.
func (r *Reader) Read(ctx context.Context, data []byte) (Document, error) {
	switch format := sniff(data); {
	case format == Unknown:
		return Document{Unread: unknown}, nil
	case format == Image && r.options.Tesseract == "":
		return Document{Format: Image, Unread: noOCR}, nil
	}
	res, err := r.once(ctx, "r", task{Data: data})
	if err != nil {
		return Document{}, err
	}
	return res.Document, nil
}

// Paint returns an image with the patches painted on it, and without its metadata.
// A JPEG stays one, and any other format becomes a PNG.
func (r *Reader) Paint(ctx context.Context, data []byte, patches []Patch) ([]byte, error) {
	res, err := r.once(ctx, fmt.Sprintf("p%d%v", len(patches), patches), task{Data: data, Paint: true, Patches: patches})
	if err != nil {
		return nil, err
	} else if res.Painted == nil {
		return nil, fmt.Errorf("an image could not be painted over: %s", res.Document.Unread)
	}
	return res.Painted, nil
}

// once has a worker do a task, unless its result is known or on its way. what tells apart the tasks for one file.
func (r *Reader) once(ctx context.Context, what string, t task) (*result, error) {
	key := digest(t.Data) + what
	if res, ok := r.cache().Get(key); ok {
		return res, nil
	}
	t.Options = r.options
	for {
		done := r.flights.DoChan(key, func() (any, error) {
			res, err := workers.do(ctx, t)
			if err == nil {
				r.cache().Set(key, res, len(res.Document.Text)+len(res.Painted)+len(res.Document.Words)*int(unsafe.Sizeof(Word{})))
				r.cache().Wait()
			}
			return res, err
		})
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case flight := <-done:
			if flight.Err != errAbandoned { //nolint:errorlint // it is never wrapped
				return flight.Val.(*result), flight.Err
			}
			// The caller that began this flight has left. If that was another one, this one begins anew.
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
		}
	}
}
