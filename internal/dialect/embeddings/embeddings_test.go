package embeddings_test

import (
	"bytes"
	"testing"

	"github.com/sluice-proxy/sluice/internal/dialect/embeddings"
)

func TestTokensAreScannedAsTextAndSentAsTheyCame(t *testing.T) {
	const body = `{"model":"text-embedding-3-small","input":[[15339,1917]]}`
	req, err := embeddings.Dialect.Parse("", []byte(body), nil)
	if err != nil {
		t.Fatal(err)
	}
	if sent, _ := req.Splice(nil); req.Texts[0].Value != "hello world" || string(bytes.Join(sent, nil)) != body {
		t.Errorf("read %q, sent %s", req.Texts[0].Value, sent)
	}
}
