// Package httpbody reads the body of a request or an answer, within limits.
package httpbody

import (
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// Why a body was not read.
var (
	ErrEncoding = errors.New("unknown content encoding")
	ErrTooLarge = errors.New("too large")
)

// Decode returns the content of a request's or an answer's body.
func Decode(body io.Reader, h http.Header) (content io.ReadCloser, compressed bool, err error) {
	switch strings.ToLower(strings.Join(h.Values("Content-Encoding"), ",")) {
	case "", "identity":
		return io.NopCloser(body), false, nil
	case "gzip", "x-gzip":
		content, err = gzip.NewReader(body)
	case "deflate":
		content, err = zlib.NewReader(body)
	case "zstd":
		var d *zstd.Decoder
		if d, err = zstd.NewReader(body, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(64<<20), zstd.WithDecoderLowmem(true)); err == nil {
			content = d.IOReadCloser()
		}
	default:
		err = ErrEncoding
	}
	return content, true, err
}

// Read reads at most limit bytes, of which expected, if not negative, were announced. reserve is
// told of the bytes as they arrive, so that announcing a large body and then stalling holds little.
// With [ErrTooLarge] it returns what it has read, which is one byte more than the limit.
func Read(r io.Reader, expected, limit int64, reserve func(bytes int64) error) ([]byte, error) {
	var buf []byte
	for {
		if len(buf) == cap(buf) {
			buf = append(make([]byte, 0, min(nextSize(int64(len(buf)), expected), limit+1)), buf...)
		}
		n, err := r.Read(buf[len(buf):cap(buf)])
		if refused := reserve(int64(n)); refused != nil {
			return nil, refused
		}
		switch buf = buf[:len(buf)+n]; {
		case int64(len(buf)) > limit:
			return buf, ErrTooLarge
		case err == io.EOF: //nolint:errorlint // a reader's end is never wrapped
			return buf, nil
		case err != nil:
			return nil, err
		}
	}
}

// nextSize grows a buffer towards the announced size in steps of eight, which copies a seventh of the body at most.
func nextSize(have, expected int64) int64 {
	if expected < have {
		return max(2*have, 4<<10)
	}
	size := expected + 1 // the spare byte sees the end without growing
	for size > max(8*have, 64<<10) {
		size = (size + 7) / 8
	}
	return size
}
