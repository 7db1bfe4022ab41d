// Package proxy is sluice's HTTP server, for programs that add routers of their
// own or embed it in a larger server.
//
// Make a [Server] with [New]. It is an [http.Handler]; [Server.Run] also
// listens, serves the dashboard, reloads on changes and shuts down gently.
//
// Fields may be added to [Options], so write its literals with field names.
package proxy

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/dashboard"
	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/telemetry"
	"github.com/sluice-proxy/sluice/router"
)

// Options configure a Server. Later wins: built-in defaults, Presets,
// ConfigFile, the SLUICE_* variables of Env, Set.
type Options struct {
	Presets    []string
	ConfigFile string
	// Env is the environment, for SLUICE_* variables and providers' keys. Nil means the process's.
	Env []string
	// Set holds values by dotted key, such as "listen" or "routing.bias".
	Set map[string]string
	// Routers run beside the built-in and configured ones.
	Routers []router.Step
	// Log receives the log. Nil means standard error.
	Log io.Writer
}

// A Server is the proxy.
type Server struct {
	options Options
	sources config.Sources
	routes  http.Handler
	log     *zap.Logger

	observer  *telemetry.Observer
	dashboard *dashboard.Dashboard

	current   atomic.Pointer[snapshot]
	reloading sync.Mutex
	failure   atomic.Pointer[failure] // of the latest reload
	state     *engine.ProcessState
	accounts  accounts
	draining  atomic.Bool
}

// A snapshot is all that follows from one configuration. A request keeps the one
// that it started with.
type snapshot struct {
	*engine.Engine
	clients []*client
	// memory bounds the bytes of request bodies that are held at once.
	memory      *semaphore.Weighted
	certificate *tls.Certificate
	// read is the state of the files just before they were read.
	read fingerprint
	// blank says that the config file held nothing.
	blank bool
}

// New loads the configuration and builds the server. It opens no listener.
func New(options Options) (*Server, error) {
	if options.Env == nil {
		options.Env = os.Environ()
	}
	s := &Server{
		options: options, state: engine.NewProcessState(),
		sources: config.Sources{Presets: options.Presets, File: options.ConfigFile, Env: options.Env, Flags: options.Set},
	}
	first, err := s.build(s.sources)
	if err != nil {
		return nil, err
	}
	s.log = telemetry.NewLogger(first.Config.Log, cmp.Or[io.Writer](options.Log, os.Stderr))
	if err := s.state.KeyError; err != nil {
		s.log.Warn("markers will change when sluice restarts, and differ between replicas; set redact.key", zap.Error(err))
	}
	s.observer = telemetry.NewObserver(s.log, options.Env)
	s.dashboard = dashboard.New(dashboardBackend{s}, options.ConfigFile)
	s.install(first)
	s.routes = s.newRoutes()
	return s, nil
}

// install makes a snapshot the one that new requests get.
func (s *Server) install(next *snapshot) {
	s.observer.AuditTo(next.Config.Audit.Path)
	s.current.Store(next)
}

func (s *Server) build(sources config.Sources) (*snapshot, error) {
	read := fingerprint{config: hashFiles(sources.File)}
	if sources.File != "" && sources.Content == nil {
		var err error
		if sources.Content, err = os.ReadFile(sources.File); err != nil {
			return nil, fmt.Errorf("reading the config file: %w", err)
		}
	}
	c, err := config.Load(sources)
	if err != nil {
		return nil, err
	}
	read.named = hashFiles(c.Files()...)
	e, err := engine.New(c, s.state, s.options.Routers...)
	if err != nil {
		return nil, err
	}
	// However low the limit, the largest body must fit.
	memory := semaphore.NewWeighted(max(c.Limits.MaxBytesInFlight, c.Limits.MaxBodyBytes+1))
	next := &snapshot{Engine: e, clients: s.accounts.clients(c.Auth.Keys), memory: memory, read: read, blank: len(bytes.TrimSpace(sources.Content)) == 0}
	if c.TLS.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(c.TLS.CertFile, c.TLS.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("tls: %w", err)
		}
		next.certificate = &certificate
	}
	return next, nil
}

// ServeHTTP serves the proxy's routes.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.routes.ServeHTTP(w, r) }

const flushTimeout = 5 * time.Second

// Close writes out the log lines, audit lines and traces that still wait. [Server.Run] does
// so itself; a program that uses the Server as a handler calls it at the end.
func (s *Server) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	return s.observer.Close(ctx)
}
