package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/sluice-proxy/sluice/internal/config"
)

func probeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "probe [URL]",
		Short: "Check that a running proxy is ready, for health checks in containers",
		Long:  "Exit with 0 if URL answers with status 200. The default is /readyz at the configured listen address.",
		Example: `  sluice probe --config sluice.yaml
  sluice probe http://127.0.0.1:8402/healthz`,
		Args: cobra.MaximumNArgs(1),
	}
	flags := addConfigFlags(cmd)
	timeout := cmd.Flags().Duration("timeout", 3*time.Second, "how long to wait for the answer")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 {
			return probe(cmd.Context(), args[0], *timeout)
		}
		c, err := flags.load()
		if err != nil {
			return fmt.Errorf("%w; to probe without reading the config, name a URL", err)
		}
		return probe(cmd.Context(), readyURL(c), *timeout)
	}
	return cmd
}

func readyURL(c *config.Config) string {
	address, scheme := c.Listen, "http"
	// Go's wildcard listeners, [::] too, take IPv4.
	if host, port, err := net.SplitHostPort(address); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		address = net.JoinHostPort("127.0.0.1", port)
	}
	if c.TLS.CertFile != "" {
		scheme = "https"
	}
	return scheme + "://" + address + "/readyz"
}

func probe(ctx context.Context, url string, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil || req.URL.Host == "" {
		return fmt.Errorf("%q is not a URL; write it like http://127.0.0.1:8402/readyz", url)
	}
	// Like the kubelet, it uses no HTTP_PROXY and accepts any certificate: it sends
	// nothing private, and a certificate seldom names the loopback address.
	transport := &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}} //nolint:gosec // see above
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return fmt.Errorf("%s does not answer (%w); check that sluice serve runs at that address", req.URL.Redacted(), err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers with status %d", req.URL.Redacted(), resp.StatusCode)
	}
	return nil
}
