package other_test

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/dialecttest"
	"github.com/sluice-proxy/sluice/internal/dialect/other"
)

func TestAStreamIsReadByTheShapeOfItsFirstEvent(t *testing.T) {
	d := other.For(httptest.NewRequest("POST", "/v1/audio/transcriptions", nil))
	got, err := dialecttest.Pass(&dialect.Answer{Dialect: d}, `{"type":"transcript.text.delta","delta":"$A"}`, `{"type":"transcript.text.delta","delta":"$B"}`)
	if dialecttest.Expect(t, got, "#.delta", `["","a\"b"]`); err != nil {
		t.Errorf("a stream with no known end: %v", err)
	}
	got, err = dialecttest.Pass(&dialect.Answer{Dialect: d}, `{"choices":[{"text":"$M"}]}`)
	if dialecttest.Expect(t, got, "0.choices.0.text", `"a\"b"`); err == nil {
		t.Error("chunks without a finish reason look whole")
	}
}

func TestErrorsAreInTheEnvelopeOfTheClientsFamily(t *testing.T) {
	for path, want := range map[string]string{"/v1/files": `["c"]`, "/v1/messages/batches": `["error","c"]`} {
		body := other.For(httptest.NewRequest("GET", path, nil)).Error(dialect.NewFailure(400, "c", "m"))
		dialecttest.Expect(t, gjson.Parse(body), "[type,error.code]", want)
	}
}

func TestAFormWithTooManyPartsIsToldTheLimit(t *testing.T) {
	body := strings.Repeat("--B\r\nContent-Disposition: form-data; name=a\r\n\r\na\r\n", 1000) + "--B--\r\n"
	_, err := other.For(httptest.NewRequest("POST", "/v1/files", nil)).Parse("multipart/form-data; boundary=B", []byte(body), nil)
	if err == nil || !strings.Contains(err.Error(), "fewer than 1000") {
		t.Errorf("got %v", err)
	}
}
