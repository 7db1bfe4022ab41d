package trial

import (
	"errors"
	"io"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/upstream"
)

// A recording is a provider's answer as it came, before any marker was restored.
type recording struct {
	translation *dialect.Translation
	isStream    bool
	content     []byte
	tooLarge    bool
}

var errTooLarge = errors.New("the answer is too large for a trial")

// record starts a reply's recording, which grows as a stream is read.
func record(reply *upstream.Reply) *recording {
	r := &recording{translation: reply.Translation, isStream: reply.Form == upstream.Events}
	if r.isStream {
		reply.Source = io.TeeReader(reply.Source, r)
	} else {
		_, _ = r.Write(reply.Body)
	}
	return r
}

// Write never fails, since the client's stream would fail with it.
func (r *recording) Write(p []byte) (int, error) {
	if r.tooLarge = r.tooLarge || len(r.content)+len(p) > largestAnswer; !r.tooLarge {
		r.content = append(r.content, p...)
	}
	return len(p), nil
}

// read returns the answer, for a request in dialect d.
func (r *recording) read(d *dialect.Dialect) (*translate.Answer, error) {
	switch {
	case r.tooLarge:
		return nil, errTooLarge
	case r.isStream:
		return d.ReadEvents(r.translation, r.content)
	}
	return d.ReadWhole(r.translation, r.content)
}
