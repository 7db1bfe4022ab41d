package proxy

import (
	"net"
	"net/http"
	"time"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/memory"
	"github.com/sluice-proxy/sluice/internal/telemetry"
)

func (s *Server) observe(r *telemetry.Record) {
	s.observer.Observe(r)
	s.dashboard.Observe(r)
	if s.options.OnRecord != nil {
		s.options.OnRecord(*r)
	}
}

// Admin returns the routes that [Server.Run] serves at admin.listen.
func (s *Server) Admin() http.Handler {
	mux := s.dashboard.Routes(s.observer.Metrics(telemetry.MemoryMetrics(dashboardBackend{s}.Library)))
	mux.Get("/healthz", alive)
	mux.Head("/healthz", alive)
	return mux
}

// serveAdmin starts the admin listener. The proxy runs without it if it must,
// since several may share a machine and the default address.
func (s *Server) serveAdmin() (stop func()) {
	admin := s.current.Load().Config.Admin
	if admin.Listen == "" {
		return func() {}
	}
	listener, err := net.Listen("tcp", admin.Listen)
	if err != nil {
		s.log.Warn("running without the dashboard and /metrics; choose another admin.listen", zap.Error(err))
		return func() {}
	}
	if address := "http://" + listener.Addr().String(); admin.Token != "" || config.IsLoopback(admin.Listen) {
		s.log.Info("serving the dashboard and /metrics", zap.String("admin", address))
	} else {
		s.log.Info("serving /metrics; beyond loopback the dashboard is off until admin.token is set", zap.String("admin", address))
	}
	server, done := s.newHTTPServer(s.Admin()), make(chan struct{})
	server.ReadTimeout = time.Minute
	go func() {
		defer close(done)
		_ = server.Serve(listener) // it ends when it is closed
	}()
	return func() { server.Close(); <-done }
}

// dashboardBackend is the Server as its dashboard sees it.
type dashboardBackend struct{ *Server }

func (a dashboardBackend) Engine() *engine.Engine { return a.current.Load().Engine }

func (a dashboardBackend) Library() *memory.Library { return a.current.Load().library }

func (a dashboardBackend) Sources() config.Sources { return a.sources }

func (a dashboardBackend) Try(content []byte) error {
	a.reloading.Lock()
	defer a.reloading.Unlock()
	sources := a.sources
	sources.Content = content
	_, err := a.successor(sources)
	return err
}

func (a dashboardBackend) ReloadError() error {
	if last := a.failure.Load(); last != nil {
		return last.err
	}
	return nil
}
