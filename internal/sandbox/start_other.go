//go:build !linux

package sandbox

import (
	"errors"
	"net"

	"github.com/sluice-proxy/sluice/internal/launch"
)

var errNotLinux = errors.New("it needs bubblewrap, which exists only on Linux; use a Linux container or virtual machine")

func findBubblewrap() (string, error) { return "", errNotLinux }

// Start refuses: only Linux has a sandbox.
func (*Sandbox) Start(launch.Command, *launch.Supervisor) (launch.Process, net.Listener, error) {
	return nil, nil, errNotLinux
}

// Inside refuses: only Linux has a sandbox.
func Inside(_, _ []string) (int, error) { return 0, errNotLinux }
