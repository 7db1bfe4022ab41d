package dialect

import (
	"encoding/base64"
	"strings"

	"github.com/sluice-proxy/sluice/internal/extract"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/router"
)

// A File is something in a request that has to be read before it can be scanned: an
// attachment, an image, an upload, or an encoded passage of a pasted mail.
// It counts as unscannable until [Request.SetText] says otherwise.
type File struct {
	// Text is the index in Texts of its content.
	Text int
	// Plain says that its bytes are its text. That is in Texts already, and [Request.Hide] edits it in place.
	Plain bool
	// Pasted says that it is a passage of a longer text.
	Pasted bool

	form fileForm
	// value is the string that holds the file, or the stand-in of an upload. start is where base64 begins in it.
	value jsonscan.Value
	start int
	// part is the content part around it, and parent the object that value is a member of. Either may be absent.
	part, parent jsonscan.Value
	data         []byte          // unless it is in base64
	passage      extract.Passage // if it is Pasted
}

type fileForm int

const (
	inBase64 fileForm = iota
	inText
	inUpload
)

// Data returns the file's bytes. They are decoded only now, so that a request does not hold all of its files twice.
func (f *File) Data() ([]byte, error) {
	if f.form != inBase64 {
		return f.data, nil
	}
	return decodeBase64(f.value.Str()[f.start:])
}

func decodeBase64(payload string) ([]byte, error) {
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(payload, "=\r\n"))
}

// addFile keeps two places in Texts for a file: one for its content, and one that marks it as unread.
func (w *walker) addFile(f File, at spot) {
	f.Text = len(w.Texts)
	w.Files = append(w.Files, f)
	w.add("", place{}, at)
	w.addOpaque(at)
}

// SetText gives a file the text that was read from it. whole says that none of it was left unread.
func (r *Request) SetText(f *File, text string, whole bool) error {
	r.Texts[f.Text].Value, r.Texts[f.Text+1].Opaque = text, !whole
	if r.reserve == nil {
		return nil
	}
	return r.reserve(int64(len(text)))
}

// pastedMail notes the encoded passages of the string v, and reports whether it has any. What a model wrote is left as it is.
func (w *walker) pastedMail(v jsonscan.Value, text string, at spot) bool {
	if at.source == router.Assistant || at.source == router.ToolCall {
		return false
	}
	passages := extract.FindMail(text)
	for _, p := range passages {
		const valuesPerFile = 8 // what it takes in memory
		if w.meter.count(valuesPerFile) != nil {
			break
		}
		w.addFile(File{Pasted: true, form: inText, value: v, data: p.Data, passage: p}, at)
	}
	return len(passages) > 0
}
