package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

// An authority is a private CA whose certificate also serves loopback and cloud.example.
type authority struct{ certFile, keyFile string }

func newAuthority(t *testing.T) authority {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
		DNSNames: []string{"cloud.example"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	save := func(kind string, der []byte) string {
		return writeFile(t, filepath.Join(t.TempDir(), "file.pem"), string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	return authority{
		save("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))),
		save("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key))),
	}
}

func (a authority) certificate() tls.Certificate {
	return must(tls.LoadX509KeyPair(a.certFile, a.keyFile))
}

func (a authority) serve(t *testing.T, handler http.Handler) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.TLS, server.EnableHTTP2 = &tls.Config{Certificates: []tls.Certificate{a.certificate()}}, true
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

func TestServesTLS(t *testing.T) {
	ca := newAuthority(t)
	s := start(t, setup{set: settings{"tls.cert_file": ca.certFile, "tls.key_file": ca.keyFile}})
	roots := x509.NewCertPool()
	roots.AddCert(ca.certificate().Leaf)
	s.client.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}
	if o := s.ask(t, question{Text: personal, Stream: true}); o.Text != personal || !strings.HasPrefix(s.url, "https:") {
		t.Errorf("%s gave %+v", s.url, o)
	}
}

func TestAPrivateCAIsTrustedOnlyWhereItIsNamed(t *testing.T) {
	ca, cloud := newAuthority(t), new(fakecloud.Cloud)
	url := ca.serve(t, cloud).URL + "/v1"
	s := start(t, setup{cloud: cloud, set: settings{
		"providers.trusted":  settings{"base_url": url, "api_key": "one", "ca_file": ca.certFile},
		"providers.stranger": settings{"base_url": url, "api_key": "two"},
	}})
	s.expect(t, "stranger/any", harmless, http.StatusBadGateway, "certificate")
	s.cloudHeardNothing(t)
	s.expect(t, "trusted/any", harmless, http.StatusOK, "[DONE]")
}

func TestHTTPSProxyCarriesOnlyCloudRequests(t *testing.T) {
	ca, cloud := newAuthority(t), new(fakecloud.Cloud)
	behind, asked := ca.serve(t, cloud).Listener.Addr().String(), make(chan string, 100)
	tunnel := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.Method + " " + r.Host
		if r.Method != http.MethodConnect {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		far := must(net.Dial("tcp", behind))
		near, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			panic(err)
		}
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		pipe := func(to, from net.Conn) {
			_, _ = io.Copy(to, from) // it ends when either side hangs up
			to.Close()
		}
		go pipe(far, near)
		go pipe(near, far)
	}))
	// Go never sends the name "localhost" to a proxy, but does in capitals, which resolve just the same.
	local := new(fakecloud.Cloud)
	localURL := strings.Replace(serve(t, local), "127.0.0.1", "LOCALHOST", 1) + "/v1"
	s := start(t, setup{cloud: cloud, env: []string{"HTTPS_PROXY=" + tunnel, "HTTP_PROXY=" + tunnel, "NO_PROXY="}, set: settings{
		"providers.far":   settings{"base_url": "https://cloud.example/v1", "api_key": "one", "ca_file": ca.certFile},
		"providers.desk":  settings{"base_url": localURL, "local": true},
		"providers.alike": settings{"base_url": localURL, "api_key": "two"},
		"local.model":     "desk/any",
	}})

	s.expect(t, "far/any", private, http.StatusOK, "[DONE]")
	holds(t, "the local server's recording", local.Recording(), password)
	if len(asked) > 0 {
		t.Fatalf("a local request went to the proxy: %s", <-asked)
	}
	s.expect(t, "far/any", harmless, http.StatusOK, "[DONE]")
	if len(asked) != 1 || <-asked != "CONNECT cloud.example:443" {
		t.Error("the cloud request did not take the proxy")
	}
	s.post(t, "alike/any", harmless)
	if len(asked) == 0 {
		t.Error("the local server's address avoids the proxy by itself, so this test proves nothing")
	}
	lacks(t, "the recording", s.Recording(), password)
}

func TestRefusesToShareProviderKeysWithTheNetwork(t *testing.T) {
	s := spawn(t, setup{set: settings{"listen": "0.0.0.0:0"}, env: []string{"OPENAI_API_KEY=the-providers-key"}})
	s.await(t, `auth\.keys|"listening"`)
	lacks(t, "the log", s.logged(), `"listening"`, "the-providers-key")
	if !t.Failed() && s.exitCode(t) != 1 {
		t.Error("it did not fail")
	}
}

func TestASlowClientIsDropped(t *testing.T) {
	const head = "POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
	abandoned := make(chan struct{})
	endless := &fakecloud.Cloud{Override: func(w http.ResponseWriter, r *http.Request, _ fakecloud.Request) bool {
		w.Header().Set("Content-Type", "text/event-stream")
		for r.Context().Err() == nil {
			fmt.Fprintf(w, `data: {"choices":[{"index":0,"delta":{"content":"%64000s"}}]}`+"\n\n", "")
		}
		close(abandoned)
		return true
	}}
	s := start(t, setup{cloud: endless, set: settings{"limits.client_timeout": "500ms"}})
	send := func(text string) net.Conn {
		conn := must(net.Dial("tcp", strings.TrimPrefix(s.url, "http://")))
		t.Cleanup(func() { conn.Close() })
		must(io.WriteString(conn, text))
		return conn
	}

	for _, half := range []string{head[:30], fmt.Sprintf(head, 100) + `{"model":`} {
		conn := send(half)
		defer time.AfterFunc(patience, func() { conn.Close() }).Stop()
		if _, err := io.ReadAll(conn); err != nil {
			t.Errorf("after %q: %v", half, err)
		}
	}
	s.cloudHeardNothing(t)

	const body = `{"model":"gpt-4o","stream":true,"messages":[{"role":"user","content":"Go on."}]}`
	send(fmt.Sprintf(head, len(body)) + body)
	select {
	case <-abandoned:
	case <-time.After(patience):
		t.Error("a client that does not read kept the provider's stream open")
	}
}

func TestReplicasWithOneKeyMakeTheSameMarkers(t *testing.T) {
	markerWith := func(key string) string {
		s := start(t, setup{env: []string{"SLUICE_REDACT__KEY=" + strings.Repeat(key, 8)}})
		s.expect(t, "gpt-4o", personal, http.StatusOK)
		return marker(s.Requests()[0], "EMAIL")
	}
	if one, twin, other := markerWith("alike"), markerWith("alike"), markerWith("other"); one != twin || one == other {
		t.Errorf("%s and %s with one key, %s with another", one, twin, other)
	}
}
