package completions_test

import (
	"testing"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/completions"
	"github.com/sluice-proxy/sluice/internal/dialect/dialecttest"
)

func TestASplitMarkerIsRestoredAndUnaskedUsageHidden(t *testing.T) {
	req, err := completions.Dialect.Parse("", []byte(`{"prompt":"hi","stream":true}`), nil)
	if err != nil {
		t.Fatal(err)
	}
	a := req.NewAnswer(nil)
	got, err := dialecttest.Pass(a, `{"choices":[{"text":"$A"}]}`, `{"choices":[{"text":"$B"}]}`, `{"choices":[],"usage":{"prompt_tokens":3}}`, dialect.Done)
	if err != nil || a.Usage.Input != 3 {
		t.Fatal(a.Usage, err)
	}
	dialecttest.Expect(t, got, "@this", `[{"choices":[{"text":""}]},{"choices":[{"text":"a\"b"}]},"done"]`)
}
