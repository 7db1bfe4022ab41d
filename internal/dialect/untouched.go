package dialect

import (
	"github.com/tidwall/gjson"
)

// Unparsed returns the request for a body that Parse refused, to be sent on as it came. It knows only where that is to go.
func (d *Dialect) Unparsed(body []byte) *Request {
	r := &Request{Dialect: d, Unread: true, sent: body}
	const longest = 256
	if model := gjson.Get(text(body), "model").Str; len(model) <= longest {
		r.Model = model
	}
	r.Stream = gjson.Get(text(body), "stream").Type == gjson.True
	return r
}

// AsSent returns the body as the client sent it.
func (r *Request) AsSent() []byte { return r.sent }
