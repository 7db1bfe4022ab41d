package proxy

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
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
	open := countConnections(server)
	serve := func() error { return server.Serve(listener) }
	if now.certificate != nil {
		// A reload brings a renewed certificate.
		server.TLSConfig = &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return s.current.Load().certificate, nil }}
		serve, scheme = func() error { return server.ServeTLS(listener, "", "") }, "https"
	}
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

	s.draining.Store(true)
	s.log.Info("stopping once the answers under way have finished")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Duration(s.current.Load().Config.Limits.ShutdownGrace))
	defer cancel()
	if err := server.Shutdown(grace); errors.Is(err, context.DeadlineExceeded) {
		s.log.Warn("limits.shutdown_grace has passed; cutting the remaining answers")
		err := server.Close()
		// The cut requests are still to be logged and audited.
		for end := time.Now().Add(time.Second); open.Load() > 0 && time.Now().Before(end); {
			time.Sleep(time.Millisecond)
		}
		return err
	} else if err != nil {
		return err
	}
	return nil
}

func countConnections(server *http.Server) *atomic.Int64 {
	open := new(atomic.Int64)
	server.ConnState = func(_ net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew:
			open.Add(1)
		case http.StateClosed, http.StateHijacked:
			open.Add(-1)
		}
	}
	return open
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
