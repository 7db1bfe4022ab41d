package proxy

import (
	"bytes"
	"errors"
	"io"
	"sync"
)

// outgoing lends a body to the transport, which keeps its request for as long as
// the answer streams. Forgetting the body lets that memory go.
type outgoing struct {
	mu   sync.Mutex
	body []byte
}

const smallBody = 16 << 10

func (o *outgoing) open() (io.ReadCloser, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.body == nil {
		return nil, errors.New("the request was answered already")
	}
	if len(o.body) <= smallBody { // the transport sends this type in one write with the headers
		return io.NopCloser(bytes.NewReader(o.body)), nil
	}
	return io.NopCloser(&dwindling{rest: o.body}), nil
}

func (o *outgoing) forget() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.body = nil
}

// dwindling is a reader that lets go of its bytes once they are read.
type dwindling struct{ rest []byte }

func (d *dwindling) Read(p []byte) (int, error) {
	n := copy(p, d.rest)
	if d.rest = d.rest[n:]; len(d.rest) == 0 {
		d.rest = nil
		return n, io.EOF
	}
	return n, nil
}
