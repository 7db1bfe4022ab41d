package main

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// A gateway is a process that is measured, with its children.
type gateway struct {
	name, url string
	pid       int
	ready     time.Duration // from its start to its first answer

	firstFailure sync.Once
}

func parsePeer(value string) (*gateway, error) {
	fields := strings.SplitN(value, ",", 3)
	if len(fields) != 3 {
		return nil, errors.New("write NAME,PID,BASE_URL")
	}
	pid, err := strconv.Atoi(fields[1])
	return &gateway{name: fields[0], pid: pid, url: fields[2]}, err
}

// usage is a gateway's CPU time so far, its resident bytes, and the most that it has had.
type usage struct {
	cpu            time.Duration
	resident, peak float64
}

func (g *gateway) usage() (u usage) {
	all, _ := procfs.AllProcs() // without /proc, every figure reads as 0
	for _, p := range all {
		if stat, err := p.Stat(); err != nil || g.pid == 0 || p.PID != g.pid && stat.PPID != g.pid {
			continue
		}
		status, _ := p.NewStatus()
		u.resident, u.peak = u.resident+float64(status.VmRSS), u.peak+float64(status.VmHWM)
		threads, _ := procfs.AllThreads(p.PID)
		for _, thread := range threads {
			ran, _ := thread.Schedstat() // in nanoseconds, where stat counts ticks
			u.cpu += time.Duration(ran.RunningNanoseconds)
		}
	}
	return u
}

// A lab starts gateways, and ends them.
type lab struct {
	options
	dir     string
	running []*exec.Cmd
}

func newLab(o options) (*lab, error) {
	dir, err := os.MkdirTemp("", "sluice-bench")
	if err != nil || o.binary != "" {
		return &lab{options: o, dir: dir}, err
	}
	o.binary = filepath.Join(dir, "sluice")
	build := exec.Command("go", "build", "-o", o.binary, "./cmd/sluice")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	return &lab{options: o, dir: dir}, build.Run()
}

func (l *lab) close() error {
	for _, cmd := range l.running {
		_ = cmd.Process.Signal(syscall.SIGTERM) // it may have ended by itself
		_ = cmd.Wait()
	}
	return os.RemoveAll(l.dir)
}

// start runs a command that listens on the address that it is given, and waits until it answers.
func (l *lab) start(name string, command func(address string) *exec.Cmd) (*gateway, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := free.Addr().String()
	free.Close()
	cmd := command(address)
	if cmd.Stderr, err = os.CreateTemp(l.dir, "log"); err != nil {
		return nil, err
	}
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	l.running = append(l.running, cmd)
	for ; time.Since(began) < 10*time.Second; time.Sleep(time.Millisecond) {
		if resp, err := http.Get("http://" + address + "/readyz"); err == nil {
			resp.Body.Close()
			return &gateway{name: name, url: "http://" + address + "/v1", pid: cmd.Process.Pid, ready: time.Since(began)}, nil
		}
	}
	return nil, fmt.Errorf("%s did not start", name)
}

// startSluice runs it with a config laid over its defaults, in which the log and the metrics are on.
func (l *lab) startSluice(config string) (*gateway, error) {
	file := filepath.Join(l.dir, fmt.Sprintf("sluice%d.yaml", len(l.running)))
	if err := os.WriteFile(file, []byte(config), 0o600); err != nil {
		return nil, err
	}
	return l.start("sluice", func(address string) *exec.Cmd {
		cmd := exec.Command(l.binary, "serve", "--listen", address, "--config", file)
		cmd.Env = []string{
			"SLUICE_PROVIDERS__OPENAI__BASE_URL=http://" + l.provider + "/v1", "SLUICE_LOCAL__MODEL=",
			"OPENAI_API_KEY=bench", "SLUICE_REDACT__KEY=bench", "SLUICE_ADMIN__LISTEN=127.0.0.1:0",
		}
		return cmd
	})
}

const nginxConfig = `daemon off; pid nginx.pid; worker_processes auto; events {}
http {
  access_log off; client_max_body_size 0; client_body_buffer_size 1m;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  upstream provider { server %s; keepalive 64; }
  server { listen %s; location / { proxy_pass http://provider; proxy_http_version 1.1; proxy_set_header Connection ""; proxy_buffering off; } }
}`

// sluiceAt is the place of sluice among the gateways.
const sluiceAt = 2

// startAll returns no gateway at all, the bare proxy, sluice, and then the others.
func (l *lab) startAll() ([]*gateway, error) {
	bare, err := l.start("bare Go proxy", func(address string) *exec.Cmd {
		return exec.Command(os.Args[0], "-bare", address, "-provider", l.provider)
	})
	if err != nil {
		return nil, err
	}
	sluice, err := l.startSluice("")
	if err != nil {
		return nil, err
	}
	gateways := []*gateway{{name: "direct", url: "http://" + l.provider + "/v1"}, bare, sluice}
	nginx, err := l.start("nginx", func(address string) *exec.Cmd {
		file := filepath.Join(l.dir, "nginx.conf")
		_ = os.WriteFile(file, fmt.Appendf(nil, nginxConfig, l.provider, address), 0o600) // nginx will not start without it
		return exec.Command("nginx", "-p", l.dir, "-c", file, "-e", "stderr")
	})
	if err == nil {
		gateways = append(gateways, nginx)
	} else {
		fmt.Println("without nginx:", err)
	}
	gateways = append(gateways, l.peers...)
	for _, g := range gateways[1:] {
		fmt.Printf("%s: %.0f MB idle\n", g.name, g.usage().resident/1e6)
	}
	return gateways, nil
}
