package upstream

import (
	"bytes"
	"errors"
	"io"
	"net"
	"slices"
	"sync"
)

// outgoing lends a body to the transport, which keeps its request for as long as
// the answer streams. Forgetting the body lets that memory go.
type outgoing struct {
	size   int64
	mu     sync.Mutex
	pieces [][]byte
}

const smallBody = 16 << 10

func newOutgoing(pieces [][]byte) *outgoing {
	o := &outgoing{pieces: pieces}
	for _, piece := range pieces {
		o.size += int64(len(piece))
	}
	return o
}

func (o *outgoing) open() (io.ReadCloser, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.pieces == nil:
		return nil, errors.New("the request was answered already")
	case o.size <= smallBody: // the transport sends this type in one write with the headers
		return io.NopCloser(bytes.NewReader(bytes.Join(o.pieces, nil))), nil
	}
	// Buffers lets go of each piece once it is read.
	return io.NopCloser(new(net.Buffers(slices.Clone(o.pieces)))), nil
}

func (o *outgoing) forget() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.pieces = nil
}
