package cloudauth

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// The requests and signatures are get-vanilla and get-vanilla-query-order-key-case, of AWS's test suite for Signature Version 4.
func TestAWSSignature(t *testing.T) {
	key := AWSKey{ID: "AKIDEXAMPLE", Secret: "wJalrXUtnFEMI/K7MDENG+" + "bPxRfiCYEXAMPLEKEY", Region: "us-east-1", Service: "service"}
	for query, want := range map[string]string{
		"":                             "5fa00fa31553b73ebf1942676e86291e8372ff2a2260956d9b8aae1d763fbf31",
		"?Param2=value2&Param1=value1": "b97d918cfa904a5beff61c982a1b6f458b799221646efd99d3219ec94cdf2500",
	} {
		r := httptest.NewRequest(http.MethodGet, "https://example.amazonaws.com/"+query, nil)
		if err := key.Sign(r, time.Date(2015, 8, 30, 12, 36, 0, 0, time.UTC)); err != nil || !strings.HasSuffix(r.Header.Get("Authorization"), "Signature="+want) {
			t.Errorf("%q: %s, %v", query, r.Header.Get("Authorization"), err)
		}
	}
}

func TestGoogleSignsInAsAUserAndQuotesNoCredential(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Path != "/token":
			w.Header().Set("Got", r.Header.Get("Authorization")+" "+r.Header.Get("X-Goog-User-Project"))
		case r.FormValue("refresh_token") == "good":
			fmt.Fprint(w, `{"access_token":"fresh","expires_in":3600}`)
		default:
			http.Error(w, r.FormValue("refresh_token"), http.StatusBadRequest)
		}
	}))
	defer server.Close()
	get := func(kind, refresh string) string {
		file := filepath.Join(t.TempDir(), "credentials.json")
		if err := os.WriteFile(file, fmt.Appendf(nil, `{"type":%q,"refresh_token":%q,"token_uri":"%s/token","quota_project_id":"p"}`, kind, refresh, server.URL), 0o600); err != nil {
			t.Fatal(err)
		}
		transport, err := Google(file, server.Client().Transport)
		if err != nil {
			return err.Error()
		}
		resp, err := (&http.Client{Transport: transport}).Get(server.URL)
		if err != nil {
			return err.Error()
		}
		defer resp.Body.Close()
		return resp.Header.Get("Got")
	}
	for _, c := range [][3]string{{"authorized_user", "good", "Bearer fresh p"}, {"authorized_user", "hush", "credentials_file"}, {"external_account", "hush", "service_account"}} {
		if got := get(c[0], c[1]); !strings.Contains(got, c[2]) || strings.Contains(got, "hush") {
			t.Errorf("%v: %s", c, got)
		}
	}
}
