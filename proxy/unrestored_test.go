package proxy_test

import (
	"strings"
	"testing"
)

func TestAHeaderSaysWhereValuesCannotBeRestored(t *testing.T) {
	rigs := []*rig{newRig(t, ""), newRig(t, "redact: {style: natural}")}
	for _, c := range []struct{ path, body, want string }{
		{"/v1/audio/speech", `{"input":"TEXT"}`, "speech"},
		{"/v1/images/generations", `{"prompt":"TEXT"}`, "image"},
		{"/v1/videos", `{"prompt":"TEXT"}`, "video"},
		{chatPath, `{"model":"m","audio":{"voice":"alloy"},"messages":[{"role":"user","content":"TEXT"}]}`, "speech"},
		{"/v1/responses", `{"model":"m","input":"TEXT","tools":[{"type":"web_search"},{"type":"image_generation"},{"type":"code_interpreter"}]}`, "image, provider-tools"},
		{"/v1/messages", `{"model":"m","max_tokens":9,"messages":[{"role":"user","content":"TEXT"}],"tools":[{"type":"web_search_20250305","name":"web_search"}]}`, "provider-tools"},
		{"/v1/messages", `{"model":"m","max_tokens":9,"messages":[{"role":"user","content":"TEXT"}],"tools":[{"type":"bash_20250124","name":"bash"}]}`, ""},
	} {
		for text, want := range map[string]string{"Write to " + email: c.want, "Hello.": ""} {
			for _, r := range rigs {
				equal(t, c.body, r.post(c.path, strings.ReplaceAll(c.body, "TEXT", text)).Header.Get("X-Sluice-Unrestored"), want)
			}
		}
	}
}
