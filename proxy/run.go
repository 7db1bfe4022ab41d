package proxy

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/internal/refusal"
)

// Run serves the configured addresses until ctx ends, and then lets the answers
// under way finish, for at most limits.shutdown_grace.
func (s *Server) Run(ctx context.Context) error {
	defer func() {
		if err := s.Close(); err != nil {
			s.log.Warn("the last traces or audit lines may be lost", zap.Error(err))
		}
	}()
	now := s.current.Load()
	if err := now.Config.CheckExposure(now.Config.Listen); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", now.Config.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	server, scheme := s.newHTTPServer(s), "http"
	requests, cut := context.WithCancelCause(context.Background())
	defer cut(nil)
	server.BaseContext = func(net.Listener) context.Context { return requests }
	serve := func() error { return server.Serve(listener) }
	if now.certificate != nil {
		// A reload brings a renewed certificate.
		server.TLSConfig = &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return s.current.Load().certificate, nil }}
		serve, scheme = func() error { return server.ServeTLS(listener, "", "") }, "https"
	}
	s.dashboard.ListensAt(listener.Addr().String())
	stopAdmin := s.serveAdmin()
	defer stopAdmin()
	stopWatching := s.watch()
	defer stopWatching()

	failed := make(chan error, 1)
	go func() { failed <- serve() }()
	s.log.Info("listening", zap.String("base_url", scheme+"://"+listener.Addr().String()+"/v1"))
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	return s.drain(server, cut)
}

// errStopping answers the requests that come during a shutdown, and ends those that outlast it.
var errStopping = &refusal.Error{
	Status: http.StatusServiceUnavailable, Code: "shutting_down", RetryAfter: time.Second,
	Message: "sluice is shutting down; send the request again",
}

// drain stops the server. Its listener stays open meanwhile, so that probes and new requests hear why they are not served.
func (s *Server) drain(server *http.Server, cut context.CancelCauseFunc) error {
	const lastWords = time.Second // for a cut request to write its error, and again to be recorded
	s.draining.Store(true)
	server.SetKeepAlivesEnabled(false)
	s.log.Info("stopping once the answers under way have finished")
	if !s.awaitIdle(time.Duration(s.current.Load().Config.Limits.ShutdownGrace)) {
		s.log.Warn("limits.shutdown_grace has passed; cutting the remaining answers")
		cut(errStopping)
	}
	ctx, cancel := context.WithTimeout(context.Background(), lastWords)
	defer cancel()
	if err := server.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	defer s.awaitIdle(lastWords)
	return server.Close()
}

// awaitIdle waits until no request is under way, and reports whether that came within limit.
func (s *Server) awaitIdle(limit time.Duration) bool {
	for end := time.Now().Add(limit); s.active.Load() > 0 && time.Now().Before(end); {
		time.Sleep(5 * time.Millisecond)
	}
	return s.active.Load() == 0
}

func (s *Server) newHTTPServer(handler http.Handler) *http.Server {
	errorLog, _ := zap.NewStdLogAt(s.log, zap.DebugLevel) // that level exists
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: min(time.Duration(s.current.Load().Config.Limits.ClientTimeout), 30*time.Second),
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    128 << 10,
		ErrorLog:          errorLog,
	}
}
