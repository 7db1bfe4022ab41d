package dialect

import (
	"net/http"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/refusal"
)

// A JSON value takes far more memory to scan than its few bytes, so a body may hold
// freeValues of them, and one more for every bytesPerValue of its size.
const (
	freeValues    = 500_000
	bytesPerValue = 16
	valueCost     = 256  // bytes of memory, for the costliest kind of value
	reserveEvery  = 4096 // values; most requests have fewer
)

// A meter counts the values of one request, those in JSON within its strings too.
type meter struct {
	values, reserved, limit int
	reserve                 func(bytes int64) error
	err                     error
}

func newMeter(bodySize int, reserve func(int64) error) *meter {
	return &meter{limit: min(freeValues+bodySize/bytesPerValue, jsonscan.MaxValues-1), reserve: reserve}
}

func (m *meter) parse(src []byte) (jsonscan.Value, error) { return jsonscan.ParseCounted(src, m.count) }

func (m *meter) count(values int) error {
	switch m.values += values; {
	case m.err != nil:
	case m.values > m.limit:
		m.err = refusal.New(http.StatusRequestEntityTooLarge, "request_too_large",
			"the request holds more than %d JSON values, the limit for a body of its size; split it", m.limit)
	case m.values-m.reserved >= reserveEvery && m.reserve != nil:
		m.err, m.reserved = m.reserve(int64(m.values-m.reserved)*valueCost), m.values
	}
	return m.err
}
