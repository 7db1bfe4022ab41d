package upstream

import (
	"bytes"
	"net/http"
	"strings"

	"github.com/sluice-proxy/sluice/internal/cloudauth"
	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/refusal"
)

// withCloudAuth returns a transport that signs in to the provider's cloud, if it has credentials for one.
func withCloudAuth(p config.Provider, next http.RoundTripper) (http.RoundTripper, error) {
	switch {
	case p.AccessKeyID != "":
		service := "bedrock-mantle"
		if strings.Contains(p.BaseURL, "bedrock-runtime") {
			service = "bedrock"
		}
		key := cloudauth.AWSKey{ID: string(p.AccessKeyID), Secret: string(p.SecretAccessKey), Session: string(p.SessionToken), Region: p.Region, Service: service}
		return key.Transport(next), nil
	case p.CredentialsFile != "":
		return cloudauth.Google(p.CredentialsFile, next)
	}
	return next, nil
}

// forVertexClaude rewrites a Messages request for Vertex, which takes the model in the path and the API's version in the body.
func forVertexClaude(path, model string, stream bool, pieces [][]byte) (string, [][]byte, error) {
	if strings.Contains(model, "/") {
		return "", nil, refusal.BadRequest("invalid_request", "the name of a Claude model on Vertex cannot hold a slash")
	}
	body := bytes.Join(pieces, nil)
	root, err := jsonscan.ParseLenient(body)
	if err != nil {
		return "", nil, err
	}
	edits := []jsonscan.Edit{root.Set("anthropic_version", `"vertex-2023-10-16"`)}
	switch {
	case strings.HasSuffix(path, "/count_tokens"):
		path = "/v1/models/count-tokens:rawPredict"
	case stream:
		path, edits = "/v1/models/"+model+":streamRawPredict", append(edits, root.Delete("model")...)
	default:
		path, edits = "/v1/models/"+model+":rawPredict", append(edits, root.Delete("model")...)
	}
	pieces, err = jsonscan.Pieces(body, edits)
	return path, pieces, err
}
