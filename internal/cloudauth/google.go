package cloudauth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/jwt"

	"github.com/sluice-proxy/sluice/internal/refusal"
)

const tokenTimeout = 30 * time.Second

// Google returns a transport that adds an access token, which it gets with the credentials in
// a file and renews before it expires. The file is a service account's key, or gcloud's for a user.
func Google(file string, next http.RoundTripper) (http.RoundTripper, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var c struct {
		Type         string `json:"type"`
		TokenURI     string `json:"token_uri"`
		Email        string `json:"client_email"`
		PrivateKey   string `json:"private_key"`
		PrivateKeyID string `json:"private_key_id"`
		ClientID     string `json:"client_id"`
		ClientSecret string `json:"client_secret"`
		RefreshToken string `json:"refresh_token"`
		QuotaProject string `json:"quota_project_id"`
	}
	_ = json.Unmarshal(content, &c) // then it has no type; the error might quote the key
	ctx := context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Transport: next, Timeout: tokenTimeout})
	tokenURL := cmp.Or(c.TokenURI, "https://oauth2.googleapis.com/token")
	var tokens oauth2.TokenSource
	switch c.Type {
	case "service_account":
		account := jwt.Config{
			Email: c.Email, PrivateKey: []byte(c.PrivateKey), PrivateKeyID: c.PrivateKeyID,
			TokenURL: tokenURL, Scopes: []string{"https://www.googleapis.com/auth/cloud-platform"},
		}
		tokens = account.TokenSource(ctx)
	case "authorized_user":
		user := oauth2.Config{ClientID: c.ClientID, ClientSecret: c.ClientSecret, Endpoint: oauth2.Endpoint{TokenURL: tokenURL, AuthStyle: oauth2.AuthStyleInParams}}
		tokens = user.TokenSource(ctx, &oauth2.Token{RefreshToken: c.RefreshToken})
	default:
		return nil, errors.New("it must be Google's JSON of the type service_account or authorized_user")
	}
	return transport{func(r *http.Request) error {
		token, err := tokens.Token()
		if err != nil { // it might quote the credentials
			return refusal.New(http.StatusBadGateway, "upstream_failed", "Google gave no access token; check the provider's credentials_file, and the network")
		}
		if token.SetAuthHeader(r); c.QuotaProject != "" {
			r.Header.Set("X-Goog-User-Project", c.QuotaProject)
		}
		return nil
	}, next}, nil
}
