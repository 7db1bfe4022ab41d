package sandbox

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

func direct(*http.Request) (*url.URL, error) { return nil, nil }

func openGate(t *testing.T, upstream func(*http.Request) (*url.URL, error), hosts ...string) (*gate, *url.URL) {
	g, err := newGate(hosts)
	if err != nil {
		t.Fatal(err)
	}
	g.upstream = upstream
	server := httptest.NewServer(g)
	t.Cleanup(server.Close)
	return g, &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}
}

func TestHostsMatchWholeLabelsAndPorts(t *testing.T) {
	for _, c := range []struct {
		listed, name, port string
		want               bool
	}{
		{" Acme.Example. ", "acme.example", "443", true},
		{"acme.example", "acme.example", "22", false},
		{"acme.example:22", "acme.example", "22", true},
		{"acme.example:22", "acme.example", "443", false},
		{"acme.example", "www.acme.example", "443", false},
		{"*.acme.example", "a.b.acme.example", "80", true},
		{"*.acme.example", "notacme.example", "443", false},
		{"*.acme.example", "a.acme.example.other.example", "443", false},
		{"[::1]:5432", "::1", "5432", true},
	} {
		if h, err := parseHost(c.listed); err != nil || h.matches(c.name, c.port) != c.want {
			t.Errorf("%+v: %v", c, err)
		}
	}
	for _, listed := range []string{"", "*", "*acme.example", "http://acme.example", "acme.example/path", "acme.example:0", "acme.example:99999", "localhost", "localhost:80"} {
		if _, err := parseHost(listed); err == nil {
			t.Errorf("%q was accepted", listed)
		}
	}
}

func TestTheGateCarriesOnlyListedHosts(t *testing.T) {
	answer := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "reached") })
	plain, secure, unlisted := httptest.NewServer(answer), httptest.NewTLSServer(answer), httptest.NewTLSServer(answer)
	defer plain.Close()
	defer secure.Close()
	defer unlisted.Close()
	listed := []string{plain.Listener.Addr().String(), secure.Listener.Addr().String()}
	// Another gate stands in for the user's own proxy. It lets only the TLS server through.
	company, companyURL := openGate(t, direct, listed[1])

	for name, c := range map[string]struct {
		upstream func(*http.Request) (*url.URL, error)
		reached  string
	}{"direct": {direct, "true true false"}, "behind a proxy": {http.ProxyURL(companyURL), "false true false"}} {
		g, gateURL := openGate(t, c.upstream, listed...)
		transport := secure.Client().Transport.(*http.Transport).Clone()
		transport.Proxy, transport.DisableKeepAlives = http.ProxyURL(gateURL), true
		var reached []string
		for _, server := range []*httptest.Server{plain, secure, unlisted} {
			var body []byte
			if resp, err := (&http.Client{Transport: transport}).Get(server.URL); err == nil {
				body, _ = io.ReadAll(resp.Body)
				resp.Body.Close()
			}
			reached = append(reached, fmt.Sprint(string(body) == "reached"))
		}
		if got := strings.Join(reached, " "); got != c.reached || g.refused.Load() != 1 {
			t.Errorf("%s: reached %s, and refused %d", name, got, g.refused.Load())
		}
	}
	if n := company.refused.Load(); n != 1 {
		t.Errorf("the user's proxy refused %d requests", n)
	}
}

func TestAListedNameCannotLeadToThisMachine(t *testing.T) {
	server := httptest.NewServer(nil)
	defer server.Close()
	// This is the dialer's view of a name that has resolved to loopback.
	if conn, err := dialerFor("acme.example").Dial("tcp", server.Listener.Addr().String()); err == nil {
		conn.Close()
		t.Error("it connected")
	}
}
