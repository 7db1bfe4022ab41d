package cloudauth

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// An AWSKey signs requests to one service in one region.
type AWSKey struct {
	ID, Secret, Session string
	Region, Service     string
}

// Transport signs each request. One with a body must have GetBody.
func (k AWSKey) Transport(next http.RoundTripper) http.RoundTripper {
	return transport{func(r *http.Request) error { return k.Sign(r, time.Now()) }, next}
}

// Sign adds the headers of AWS Signature Version 4.
func (k AWSKey) Sign(r *http.Request, now time.Time) error {
	payload := sha256.New()
	if r.GetBody != nil {
		body, err := r.GetBody()
		if err != nil {
			return err
		}
		defer body.Close()
		if _, err := io.Copy(payload, body); err != nil {
			return err
		}
	}
	stamp := now.UTC().Format("20060102T150405Z")
	r.Header.Set("X-Amz-Date", stamp)
	names, headers := "host;x-amz-date", "host:"+cmp.Or(r.Host, r.URL.Host)+"\nx-amz-date:"+stamp+"\n"
	if k.Session != "" {
		r.Header.Set("X-Amz-Security-Token", k.Session)
		names, headers = names+";x-amz-security-token", headers+"x-amz-security-token:"+k.Session+"\n"
	}
	// The path is escaped a second time, as for every service but S3.
	path := strings.NewReplacer("%2F", "/", "+", "%20").Replace(url.QueryEscape(cmp.Or(r.URL.EscapedPath(), "/")))
	query := strings.ReplaceAll(r.URL.Query().Encode(), "+", "%20")
	canonical := sha256.Sum256([]byte(strings.Join([]string{r.Method, path, query, headers, names, hex.EncodeToString(payload.Sum(nil))}, "\n")))

	parts := []string{stamp[:len("20060102")], k.Region, k.Service, "aws4_request"}
	scope, signature := strings.Join(parts, "/"), []byte("AWS4"+k.Secret)
	for _, part := range append(parts, fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", stamp, scope, canonical)) {
		mac := hmac.New(sha256.New, signature)
		mac.Write([]byte(part))
		signature = mac.Sum(nil)
	}
	r.Header.Set("Authorization", fmt.Sprintf("AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%x", k.ID, scope, names, signature))
	return nil
}
