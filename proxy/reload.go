package proxy

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/internal/config"
)

// A failure is a reload that was refused, and the state of the files then.
type failure struct {
	err  error
	read fingerprint
}

// Reload reads the configuration and the files that it names again. Requests in
// flight finish on the old one. After an error the old one stays.
func (s *Server) Reload() error { return s.reload(reloadOptions{}) }

type reloadOptions struct {
	// retry keeps a failure out of the log if it is the same as the last.
	retry bool
	// mayWeaken, if set, is asked before a configuration that protects less is applied.
	mayWeaken func() bool
}

var errUnsettled = errors.New("the files may not be written in full yet")

func (s *Server) reload(options reloadOptions) error {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	old, read := s.current.Load(), s.fingerprint()
	next, err := s.successor(s.sources)
	if err != nil {
		if last := s.failure.Swap(&failure{err, read}); !options.retry || last == nil || last.err.Error() != err.Error() {
			s.observer.Reloaded(err)
			s.log.Error("the configuration was not reloaded; the old one stays", zap.Error(err))
		}
		return err
	}
	if weaker := next.Config.WeakerThan(old.Config); len(weaker) > 0 {
		if options.mayWeaken != nil && !options.mayWeaken() {
			s.log.Warn("the new configuration removes protection; waiting for the file to settle", zap.Strings("settings", weaker), zap.Duration("wait", s.settleTime))
			return errUnsettled
		}
		s.log.Warn("applying a configuration that removes protection", zap.Strings("settings", weaker))
	}
	s.install(next)
	s.failure.Store(nil)
	for _, p := range old.Providers {
		p.CloseIdleConnections()
	}
	s.observer.Reloaded(nil)
	s.log.Info("configuration reloaded")
	return nil
}

// successor builds a snapshot that can take over the running listeners.
func (s *Server) successor(sources config.Sources) (*snapshot, error) {
	next, err := s.build(sources)
	if err != nil {
		return nil, err
	}
	if next.blank && !s.current.Load().blank {
		// `generate > sluice.yaml` empties the file first, and the rules must not lapse meanwhile.
		return nil, fmt.Errorf("%s is empty; to return to the defaults, leave a comment in it", sources.File)
	}
	was, now := s.current.Load().Config, next.Config
	if now.Listen != was.Listen || now.Admin.Listen != was.Admin.Listen || now.Log != was.Log || (now.TLS.CertFile == "") != (was.TLS.CertFile == "") {
		s.log.Warn("changes to listen, admin.listen, log and whether tls is on take effect at the next start")
		now.Listen, now.Admin.Listen, now.Log = was.Listen, was.Admin.Listen, was.Log
		if next.certificate == nil {
			next.certificate = s.current.Load().certificate
		}
	}
	if now.Store != was.Store {
		s.log.Warn("a change to store.url takes effect at the next start")
		now.Store = was.Store
	}
	if err := now.CheckExposure(now.Listen); err != nil {
		return nil, err
	}
	return next, nil
}

const (
	watchEvery = 250 * time.Millisecond
	// defaultSettleTime is how long the files must stay the same before a change that removes protection
	// is applied. A file that is cut short between two sections is valid, and lacks all that follows.
	defaultSettleTime = 5 * time.Second
	// retryRounds is how often a configuration that names a missing file is tried again.
	retryRounds = 8
)

// watch reloads when a file changes. It polls, which follows editors' renames,
// Kubernetes' symlink swaps and network mounts alike. A change counts once it
// has held for a round, so that a file is not read half written.
func (s *Server) watch() (stop func()) {
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		ticker := time.NewTicker(watchEvery)
		defer ticker.Stop()
		var seen fingerprint
		var changed time.Time // when the files took that state
		waiting := false      // for them to settle
		for round := 1; ; round++ {
			select {
			case <-quit:
				return
			case <-ticker.C:
			}
			tried, lacksFile := s.current.Load().read, false
			if last := s.failure.Load(); last != nil {
				// Only the running configuration's files are watched, and the refused one may name others.
				_, lacksFile = errors.AsType[*fs.PathError](last.err)
				tried = last.read
			}
			now := s.fingerprint()
			if now != seen {
				seen, changed, waiting = now, time.Now(), false
				continue
			}
			settled := time.Since(changed) >= s.settleTime
			if (settled || !waiting) && (now != tried || lacksFile && round%retryRounds == 0) {
				// The second look catches a write that began while the files were being read.
				err := s.reload(reloadOptions{retry: now == tried, mayWeaken: func() bool { return settled && s.fingerprint() == now }})
				waiting = errors.Is(err, errUnsettled) // reload logs the other errors
			}
		}
	}()
	return func() { close(quit); <-done }
}

// A fingerprint is the state of the config file, and of the files that it names.
type fingerprint struct{ config, named [sha256.Size]byte }

func (s *Server) fingerprint() fingerprint {
	return fingerprint{hashFiles(s.sources.File), hashFiles(s.current.Load().Config.FilesRead()...)}
}

// smallFile is the size up to which a file's content is compared, since two
// versions may well share a size and a time.
const smallFile = 256 << 10

func hashFiles(files ...string) [sha256.Size]byte {
	sum := sha256.New()
	for _, file := range files {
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
