// Package cloudauth signs requests in to AWS and to Google Cloud, without their SDKs. It uses only the
// credentials that it is given, and never asks a metadata server.
package cloudauth

import "net/http"

// A transport authorizes a copy of each request, and sends that on.
type transport struct {
	authorize func(*http.Request) error
	next      http.RoundTripper
}

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	if err := t.authorize(r); err != nil {
		if r.Body != nil {
			r.Body.Close()
		}
		return nil, err
	}
	return t.next.RoundTrip(r)
}

// CloseIdleConnections is what [http.Client.CloseIdleConnections] looks for.
func (t transport) CloseIdleConnections() { (&http.Client{Transport: t.next}).CloseIdleConnections() }
