// Package storetest gives tests real databases.
package storetest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Each runs a test on a new SQLite file, and on a new PostgreSQL server. url is a value for store.url.
func Each(t *testing.T, test func(t *testing.T, url string)) {
	t.Run("sqlite", func(t *testing.T) { test(t, "sqlite:"+filepath.Join(t.TempDir(), "sluice.db")) })
	t.Run("postgres", func(t *testing.T) { test(t, NewPostgres(t).URL) })
}

// A Postgres is a server of a test's own, on loopback.
type Postgres struct {
	URL string

	t             testing.TB
	programs, dir string
	port          int
	running       bool
}

// NewPostgres starts a server from the programs in $SLUICETEST_POSTGRES. Without that it skips the test, except in CI.
func NewPostgres(t testing.TB) *Postgres {
	t.Helper()
	p := &Postgres{t: t, programs: os.Getenv("SLUICETEST_POSTGRES")}
	if p.programs == "" && os.Getenv("CI") == "true" {
		t.Fatal("SLUICETEST_POSTGRES is not set; run .ci/run")
	} else if p.programs == "" {
		t.Skip("SLUICETEST_POSTGRES is not set")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p.port = free.Addr().(*net.TCPAddr).Port
	p.URL = fmt.Sprintf("postgres://sluice@127.0.0.1:%d/postgres?sslmode=disable", p.port)
	// t.TempDir would be closed to the user that the server runs as.
	p.dir = filepath.Join(os.TempDir(), fmt.Sprintf("sluice-postgres-%d-%d", os.Getpid(), p.port))
	t.Cleanup(func() {
		defer os.RemoveAll(p.dir)
		p.Crash()
	})
	p.run("initdb", "--username=sluice", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
	free.Close()
	p.Start()
	return p
}

// Start starts the server, and waits until it answers.
func (p *Postgres) Start() {
	options := fmt.Sprintf("-p %d -h 127.0.0.1 -k %s -c fsync=off", p.port, p.dir)
	p.run("pg_ctl", "start", "--wait", "--log", filepath.Join(p.dir, "log"), "--options", options)
	p.running = true
}

// Crash stops the server at once, in the middle of whatever it is doing.
func (p *Postgres) Crash() {
	if p.running {
		p.running = false
		p.run("pg_ctl", "stop", "--wait", "--mode=immediate")
	}
}

func (p *Postgres) run(program string, args ...string) {
	p.t.Helper()
	line := append([]string{filepath.Join(p.programs, program), "-D", p.dir}, args...)
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		line = append([]string{"setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"}, line...)
	}
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Dir = os.TempDir()
	if out, err := cmd.CombinedOutput(); err != nil {
		p.t.Fatalf("%s: %v\n%s", program, err, out)
	}
}
