package sandbox

import (
	"bufio"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/sluice-proxy/sluice/internal/config"
)

const dialTimeout = 30 * time.Second

// A gate is the HTTP proxy through which the command reaches the listed hosts.
type gate struct {
	hosts []host
	// loopback maps an address in the sandbox to the listed one on this machine. Clients skip proxies for these.
	loopback map[string]string
	// upstream picks the user's own proxy for a request, if there is one.
	upstream func(*http.Request) (*url.URL, error)
	refused  atomic.Int64
}

// A host is a name, *.name or an address. An empty port stands for 80 and 443.
type host struct{ name, port string }

func newGate(listed []string) (*gate, error) {
	g := &gate{loopback: map[string]string{}, upstream: http.ProxyFromEnvironment}
	for _, text := range listed {
		h, err := parseHost(text)
		if err != nil {
			return nil, fmt.Errorf("--allow-host %q: %w", text, err)
		}
		g.hosts = append(g.hosts, h)
		if config.IsLoopback(h.name) {
			inside := "127.0.0.1"
			if net.ParseIP(h.name) != nil {
				inside = h.name
			}
			g.loopback[net.JoinHostPort(inside, h.port)] = net.JoinHostPort(h.name, h.port)
		}
	}
	return g, nil
}

func parseHost(text string) (host, error) {
	name, port, err := net.SplitHostPort(strings.TrimSpace(text))
	if err != nil {
		name = strings.Trim(text, "[] ")
	}
	name = canonical(name)
	number, err := strconv.ParseUint(port, 10, 16)
	switch {
	case net.ParseIP(name) == nil && !regexp.MustCompile(`^(\*\.)?[\w-]+(\.[\w-]+)*$`).MatchString(name), port != "" && (err != nil || number == 0):
		return host{}, errors.New("write a host without a scheme or a path, such as pypi.org, *.github.com or localhost:5432")
	case config.IsLoopback(name) && number < 1024:
		return host{}, errors.New("a server on this machine needs its port, from 1024 up, such as localhost:5432")
	}
	return host{name, port}, nil
}

func canonical(name string) string { return strings.TrimSuffix(strings.ToLower(name), ".") }

func (h host) matches(name, port string) bool {
	suffix, isPattern := strings.CutPrefix(h.name, "*")
	return (name == h.name || isPattern && strings.HasSuffix(name, suffix)) && (port == h.port || h.port == "" && (port == "80" || port == "443"))
}

var quiet = log.New(io.Discard, "", 0) // the terminal is the command's

func (g *gate) serve(listener net.Listener) {
	server := &http.Server{Handler: g, ReadHeaderTimeout: dialTimeout, ErrorLog: quiet}
	_ = server.Serve(listener) // it ends with the process
}

// ServeHTTP checks a name before it is looked up, so that DNS carries nothing out either.
func (g *gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name, port := canonical(r.URL.Hostname()), r.URL.Port()
	if port == "" {
		port = map[string]string{"http": "80", "https": "443"}[r.URL.Scheme]
	}
	address := net.JoinHostPort(name, port)
	if port == "" || !slices.ContainsFunc(g.hosts, func(h host) bool { return h.matches(name, port) }) {
		g.refused.Add(1)
		http.Error(w, "sluice's sandbox does not allow this host; the user can list it with --allow-host "+address, http.StatusForbidden)
		return
	}
	unreachable := func(w http.ResponseWriter, _ *http.Request, err error) {
		http.Error(w, "sluice's sandbox could not reach "+address+": "+err.Error(), http.StatusBadGateway)
	}
	if r.Method != http.MethodConnect {
		transport := &http.Transport{Proxy: g.upstream, DisableKeepAlives: true, DisableCompression: true}
		if via, _ := g.upstream(r); via == nil { // the transport reports an error
			transport.DialContext = dialerFor(name).DialContext
		}
		forward := httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: transport, ErrorHandler: unreachable, ErrorLog: quiet}
		forward.ServeHTTP(w, r)
		return
	}
	far, err := g.connect(context.WithoutCancel(r.Context()), name, address)
	if err != nil {
		unreachable(w, r, err)
		return
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
	if _, err := io.CopyN(far, buffered, int64(buffered.Reader.Buffered())); err == nil {
		splice(near, far)
	}
}

// dialerFor keeps a listed name from leading to this machine or to a cloud's metadata service, as whoever controls its DNS could arrange.
func dialerFor(name string) *net.Dialer {
	dialer := &net.Dialer{Timeout: dialTimeout}
	if net.ParseIP(name) == nil && !config.IsLoopback(name) {
		dialer.Control = func(_, address string, _ syscall.RawConn) error {
			if to, err := netip.ParseAddrPort(address); err != nil || !to.Addr().Unmap().IsGlobalUnicast() {
				return errors.New("the name leads to a loopback or link-local address")
			}
			return nil
		}
	}
	return dialer
}

// connect opens a tunnel, through the user's own HTTPS_PROXY if there is one.
func (g *gate) connect(ctx context.Context, name, address string) (net.Conn, error) {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Scheme: "https", Host: address}, Header: http.Header{}}
	via, err := g.upstream(request)
	switch {
	case err != nil || via != nil && via.Scheme != "http":
		return nil, errors.New("HTTPS_PROXY must be an http:// URL")
	case via == nil:
		return dialerFor(name).DialContext(ctx, "tcp", address)
	}
	conn, err := net.DialTimeout("tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), "80")), dialTimeout)
	if err != nil {
		return nil, err
	}
	if password, _ := via.User.Password(); via.User != nil {
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(via.User.Username()+":"+password)))
	}
	_ = request.Write(conn) // a failure shows in the answer
	// Reading byte by byte leaves the server's first words in the connection.
	answer, err := http.ReadResponse(bufio.NewReader(byteByByte{conn}), request) //nolint:bodyclose // the body is the tunnel
	if err != nil || answer.StatusCode != http.StatusOK {
		conn.Close()
		return nil, errors.New("HTTPS_PROXY refused the connection")
	}
	return conn, nil
}

type byteByByte struct{ io.Reader }

func (r byteByByte) Read(p []byte) (int, error) { return r.Reader.Read(p[:min(1, len(p))]) }

// forward joins each connection of a listener in the sandbox to a server on this machine.
func forward(listener net.Listener, address string) {
	for {
		near, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer near.Close()
			if far, err := net.DialTimeout("tcp", address, dialTimeout); err == nil {
				defer far.Close()
				splice(near, far)
			}
		}()
	}
}

// splice copies both ways until both sides have finished.
func splice(a, b net.Conn) {
	done := make(chan struct{})
	pour := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // either side may hang up
		if tcp, ok := to.(*net.TCPConn); ok {
			_ = tcp.CloseWrite()
		}
		done <- struct{}{}
	}
	go pour(a, b)
	go pour(b, a)
	<-done
	<-done
}
