// Package proxy is sluice's HTTP server, for programs that add routers or
// detectors of their own, or embed it in a larger server.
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
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/dashboard"
	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/identity"
	"github.com/sluice-proxy/sluice/internal/memory"
	"github.com/sluice-proxy/sluice/internal/quota"
	"github.com/sluice-proxy/sluice/internal/telemetry"
	"github.com/sluice-proxy/sluice/internal/trial"
	"github.com/sluice-proxy/sluice/router"
)

// Options configure a Server. Later wins: built-in defaults, Presets,
// ConfigFile or Config, the SLUICE_* variables of Env, Set.
type Options struct {
	Presets    []string
	ConfigFile string
	// Config is YAML, as in a config file, for a program that has none. Relative paths in it
	// start from the working directory, and the dashboard cannot edit it.
	Config []byte
	// Env is the environment, for SLUICE_* variables and providers' keys. Nil means the process's.
	Env []string
	// Set holds values by dotted key, such as "listen" or "routing.bias".
	Set map[string]string
	// Routers run beside the built-in and configured ones.
	Routers []router.Step
	// Detectors run beside the built-in rules, at the same checkpoints. Their findings are cached by text.
	Detectors []detect.Detector
	// Transport carries every request to a provider, local ones too. Nil means one for each provider,
	// which follows its ca_file and limits.connect_timeout, and never sends a private request through HTTPS_PROXY.
	Transport http.RoundTripper
	// OnRecord is called at the end of each request, on its goroutine. It must not change the record's maps or slices.
	OnRecord func(Record)
	// Log receives the log. Nil means standard error.
	Log io.Writer
}

// A Record is what is kept of one request: kinds, counts and costs, never text.
// docs/observability.md describes its fields, to which more may be added.
type Record = telemetry.Record

// A Server is the proxy.
type Server struct {
	options Options
	sources config.Sources
	routes  http.Handler
	log     *zap.Logger

	observer  *telemetry.Observer
	dashboard *dashboard.Dashboard
	trials    *trial.Runner

	current    atomic.Pointer[snapshot]
	reloading  sync.Mutex
	settleTime time.Duration
	failure    atomic.Pointer[failure] // of the latest reload
	state      *engine.ProcessState
	active     atomic.Int64 // requests under way
	draining   atomic.Bool
	storage
}

// A snapshot is all that follows from one configuration. A request keeps the one
// that it started with.
type snapshot struct {
	*engine.Engine
	clients  *identity.Directory
	accounts map[string]account // by the id of a key or a team
	// memory is limits.max_bytes_in_flight.
	memory      *semaphore.Weighted
	certificate *tls.Certificate
	evidence    *telemetry.Evidence
	library     *memory.Library // nil unless memory.enabled has been set
	sampling    *sampling       // nil unless trials are on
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
	if options.Config != nil && options.ConfigFile != "" {
		return nil, errors.New("set Config or ConfigFile, not both")
	}
	s := &Server{
		options: options, settleTime: defaultSettleTime, state: engine.NewProcessState(),
		sources: config.Sources{Presets: options.Presets, File: options.ConfigFile, Content: bytes.Clone(options.Config), Env: options.Env, Flags: options.Set},
	}
	s.state.Routers, s.state.Detectors, s.state.Transport = options.Routers, options.Detectors, options.Transport
	first, err := s.build(s.sources)
	if err != nil {
		return nil, err
	}
	s.log = telemetry.NewLogger(first.Config.Log, cmp.Or[io.Writer](options.Log, os.Stderr))
	if err := s.state.KeyError; err != nil {
		s.log.Warn("markers will change when sluice restarts, and differ between replicas; set redact.key", zap.Error(err))
	}
	if s.store, err = openStore(first.Config.Store); err != nil {
		return nil, err
	}
	s.ledger = quota.NewLedger(s.store, s.log)
	s.observer = telemetry.NewObserver(s.log, options.Env)
	s.dashboard = dashboard.New(dashboardBackend{s}, options.ConfigFile)
	s.trials = trial.NewRunner(s.store, s.log, s.observeTrial)
	s.state.BelowFloor = s.trials.BelowFloor
	s.install(first)
	if s.store != nil {
		s.useStore()
	}
	s.routes = s.newRoutes()
	return s, nil
}

// install makes a snapshot the one that new requests get.
func (s *Server) install(next *snapshot) {
	next.evidence = s.observer.Audit(next.Config, next.MarkerKey())
	next.accounts = openAccounts(s.ledger, next.Config)
	s.openLibrary(next)
	next.sampling = s.openTrials(next.Engine)
	s.current.Store(next)
	for _, warning := range next.Config.Warnings() {
		s.log.Warn(warning)
	}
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
	read.named = hashFiles(c.FilesRead()...)
	e, err := engine.New(c, s.state)
	if err != nil {
		return nil, err
	}
	next := &snapshot{Engine: e, memory: newPool(c.Limits), read: read, blank: len(bytes.TrimSpace(sources.Content)) == 0}
	var known *identity.Directory
	if running := s.current.Load(); running != nil {
		known = running.clients
	}
	if next.clients, err = identity.New(c, known); err != nil {
		return nil, err
	}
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

// Close writes out the spending, log lines, audit lines and traces that still wait. [Server.Run] does
// so itself; a program that uses the Server as a handler calls it at the end.
func (s *Server) Close() error {
	s.trials.Close()
	if s.store != nil {
		s.closeStore()
	}
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	return s.observer.Close(ctx)
}
