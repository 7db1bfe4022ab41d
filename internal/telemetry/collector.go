package telemetry

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// A collector sends spans as OTLP over HTTP: https://opentelemetry.io/docs/specs/otlp/#otlphttp.
// It takes the place of otlptracehttp, which would bring all of gRPC into the build.
type collector struct {
	url        string
	headers    map[string]string
	json, gzip bool
	client     *http.Client
}

// newCollector reads the OTEL_EXPORTER_OTLP_* variables through setting, which takes the end of a name.
func newCollector(url string, setting func(string) string) (*collector, error) {
	security := new(tls.Config)
	if file := setting("CERTIFICATE"); file != "" {
		security.RootCAs = x509.NewCertPool()
		if pem, err := os.ReadFile(file); err != nil || !security.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_CERTIFICATE: %s is not a readable PEM certificate", file)
		}
	}
	if file, key := setting("CLIENT_CERTIFICATE"), setting("CLIENT_KEY"); file != "" && key != "" {
		pair, err := tls.LoadX509KeyPair(file, key)
		if err != nil {
			return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE: %w", err)
		}
		security.Certificates = []tls.Certificate{pair}
	}
	timeout := 10 * time.Second
	if ms, err := strconv.Atoi(setting("TIMEOUT")); err == nil && ms >= 0 {
		timeout = time.Duration(ms) * time.Millisecond
	}
	return &collector{
		url: url, headers: pairs(setting("HEADERS")),
		json: strings.EqualFold(setting("PROTOCOL"), "http/json"), gzip: strings.EqualFold(setting("COMPRESSION"), "gzip"),
		client: &http.Client{Timeout: timeout, Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: security, ForceAttemptHTTP2: true}},
	}, nil
}

func (*collector) Start(context.Context) error { return nil }

func (c *collector) Stop(context.Context) error {
	c.client.CloseIdleConnections()
	return nil
}

// UploadTraces tries again while the collector is busy, until the batch's own deadline in ctx.
func (c *collector) UploadTraces(ctx context.Context, spans []*tracepb.ResourceSpans) error {
	body, err := c.encode(spans)
	if err != nil {
		return err
	}
	for backoff := time.Second; ; backoff *= 2 {
		status, header, err := c.post(ctx, body)
		if err != nil || status/100 == 2 {
			return err
		}
		err = fmt.Errorf("the collector answered with status %d", status)
		switch status {
		case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		default:
			return err
		}
		seconds, _ := strconv.Atoi(header.Get("Retry-After")) // 0 if there is none
		select {
		case <-ctx.Done():
			return err
		case <-time.After(cmp.Or(time.Duration(max(seconds, 0))*time.Second, backoff)):
		}
	}
}

func (c *collector) encode(spans []*tracepb.ResourceSpans) (body []byte, err error) {
	data := &tracepb.TracesData{ResourceSpans: spans} // on the wire, the same as an ExportTraceServiceRequest
	if c.json {
		body, err = protojson.MarshalOptions{UseEnumNumbers: true}.Marshal(data)
		body = hexIDs(body)
	} else {
		body, err = proto.Marshal(data)
	}
	if err != nil || !c.gzip {
		return body, err
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err = w.Write(body)
	err = cmp.Or(err, w.Close())
	return packed.Bytes(), err
}

// hexIDs rewrites trace and span ids, which OTLP's JSON spells in hex and protobuf's in base64.
func hexIDs(body []byte) []byte {
	member := regexp.MustCompile(`("(?:trace|span|parentSpan)Id":\s*)"([^"]*)"`)
	return member.ReplaceAllFunc(body, func(match []byte) []byte {
		parts := member.FindSubmatch(match)
		id, _ := base64.StdEncoding.AppendDecode(nil, parts[2]) // protojson has just written it
		return fmt.Appendf(nil, `%s"%x"`, parts[1], id)
	})
}

func (c *collector) post(ctx context.Context, body []byte) (status int, header http.Header, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	for name, value := range c.headers {
		req.Header.Set(name, value)
	}
	req.Header.Set("Content-Type", "application/x-protobuf")
	if c.json {
		req.Header.Set("Content-Type", "application/json")
	}
	if c.gzip {
		req.Header.Set("Content-Encoding", "gzip")
	}
	response, err := c.client.Do(req)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // so that the connection can be used again
	return response.StatusCode, response.Header, nil
}
