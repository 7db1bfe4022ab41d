// Package cursor serves clients that post a Responses body to chat completions, and read a chat answer, as Cursor does.
package cursor

import (
	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/chat"
	"github.com/sluice-proxy/sluice/internal/dialect/responses"
)

// Dialect is chat's way back after Responses' way in. No provider serves it, so it has no Path and is always translated.
var Dialect = func() *dialect.Dialect {
	d, in := *chat.Dialect, responses.Dialect
	d.Name, d.Path, d.Conversation, d.FormatField = "cursor", "", in.Conversation, in.FormatField
	d.Inspect, d.AddNote, d.Client.ReadRequest = in.Inspect, in.AddNote, in.Client.ReadRequest
	return &d
}()

// Sent reports whether a body that d could not parse is such a client's.
func Sent(d *dialect.Dialect, body []byte) bool {
	return d == chat.Dialect && gjson.GetBytes(body, "input").Exists() && !gjson.GetBytes(body, "messages").Exists()
}
