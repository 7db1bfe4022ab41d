package dashboard

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/sluice-proxy/sluice/internal/refusal"
)

// checkFile is the playground for a file, which may be as large as a request to the proxy.
func (d *Dashboard) checkFile(w http.ResponseWriter, r *http.Request) {
	e := d.proxy.Engine()
	limit := e.Config.Limits.MaxBodyBytes
	var body struct {
		Data *string `json:"data"`
	}
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, limit)).Decode(&body)
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		refuse(w, refusal.New(http.StatusRequestEntityTooLarge, "too_large", "in base64, the file is larger than limits.max_body_bytes (%d)", limit))
		return
	}
	var data []byte
	if err == nil && body.Data != nil {
		data, err = base64.StdEncoding.DecodeString(*body.Data)
	}
	if err != nil || body.Data == nil {
		refuse(w, refusal.BadRequest("invalid_request", `send JSON such as {"data": "BASE64"}`))
		return
	}
	if report, err := e.ReportFile(r.Context(), data); err != nil {
		refuse(w, err)
	} else {
		writeJSON(w, http.StatusOK, report)
	}
}
