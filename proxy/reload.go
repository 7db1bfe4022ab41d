package proxy

import (
	"crypto/sha256"
	"fmt"
	"os"
	"time"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/internal/config"
)

// Reload reads the configuration and the files that it names again. Requests in
// flight finish on the old one. After an error the old one stays.
func (s *Server) Reload() error {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	old := s.current.Load()
	next, err := s.successor(s.sources)
	if err != nil {
		s.log.Error("the configuration was not reloaded; the old one stays", zap.Error(err))
		return err
	}
	s.current.Store(next)
	for _, p := range old.Providers {
		p.Transport.CloseIdleConnections()
	}
	s.log.Info("configuration reloaded")
	return nil
}

// successor builds a snapshot that can take over the running listeners.
func (s *Server) successor(sources config.Sources) (*snapshot, error) {
	next, err := s.build(sources)
	if err != nil {
		return nil, err
	}
	was, now := s.current.Load().Config, next.Config
	if now.Listen != was.Listen || now.Admin.Listen != was.Admin.Listen || now.Log != was.Log || (now.TLS.CertFile == "") != (was.TLS.CertFile == "") {
		s.log.Warn("changes to listen, admin.listen, log and whether tls is on take effect at the next start")
		now.Listen, now.Admin.Listen, now.Log = was.Listen, was.Admin.Listen, was.Log
		if next.certificate == nil {
			next.certificate = s.current.Load().certificate
		}
	}
	if err := now.CheckExposure(now.Listen); err != nil {
		return nil, err
	}
	return next, nil
}

const watchEvery = 250 * time.Millisecond

// watch reloads when a file changes. It polls, which follows editors' renames,
// Kubernetes' symlink swaps and network mounts alike. A change counts once it
// has held for a round, so that a file is not read half written.
func (s *Server) watch() (stop func()) {
	quit, done := make(chan struct{}), make(chan struct{})
	loaded := s.fingerprint()
	go func() {
		defer close(done)
		ticker := time.NewTicker(watchEvery)
		defer ticker.Stop()
		for seen := loaded; ; {
			select {
			case <-quit:
				return
			case <-ticker.C:
			}
			now := s.fingerprint()
			if now != loaded && now == seen {
				loaded = now
				_ = s.Reload() // it logs its error
			}
			seen = now
		}
	}()
	return func() { close(quit); <-done }
}

// smallFile is the size up to which a file's content is compared, since two
// versions may well share a size and a time.
const smallFile = 256 << 10

func (s *Server) fingerprint() [sha256.Size]byte {
	sum := sha256.New()
	for _, file := range append(s.current.Load().Config.Files(), s.sources.File) {
		switch info, err := os.Stat(file); {
		case err != nil || !info.Mode().IsRegular():
		case info.Size() > smallFile:
			fmt.Fprint(sum, file, info.Size(), info.ModTime())
		default:
			content, _ := os.ReadFile(file) // unreadable is one more state of the file
			fmt.Fprintf(sum, "%s %d %s", file, len(content), content)
		}
	}
	return [sha256.Size]byte(sum.Sum(nil))
}
