// Package presidio asks an outside detector that speaks the /analyze API of Microsoft's Presidio.
package presidio

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/chunked"
	"github.com/sluice-proxy/sluice/internal/config"
)

const (
	chunkBytes  = 32 << 10
	answerBytes = 8 << 20

	// Below this score Presidio reports any run of digits as some country's licence or account.
	defaultThreshold = 0.35
	defaultTimeout   = 30 * time.Second
)

// The texts are not yet redacted, so they take no proxy from the environment. Used bare, it follows no redirect.
var transport = &http.Transport{MaxIdleConnsPerHost: 32, IdleConnTimeout: time.Minute}

// A Detector is one entry of privacy.detectors. Its name is the rule of its findings.
type Detector struct {
	name     string
	settings config.Detector
	kinds    []detect.Kind
}

// New returns the detector of that name.
func New(name string, privacy config.Privacy) *Detector {
	kinds := detect.Kinds()
	for kind := range privacy.Custom {
		kinds = append(kinds, detect.Kind(kind))
	}
	return &Detector{name, privacy.Detectors[name], kinds}
}

// Detect fails unless the detector has read all of the text. Its errors quote neither the text nor the answer.
func (d *Detector) Detect(ctx context.Context, text string) ([]detect.Finding, error) {
	return chunked.Detect(text, chunkBytes, func(chunk string) ([]detect.Finding, error) {
		found, err := d.read(ctx, chunk)
		if err != nil {
			return nil, fmt.Errorf("the detector %s %w; check privacy.detectors.%[1]s", d.name, err)
		}
		return found, nil
	})
}

// A result's offsets count code points.
type result struct {
	Entity     string `json:"entity_type"`
	Start, End *int
}

func (d *Detector) read(ctx context.Context, text string) ([]detect.Finding, error) {
	if strings.TrimSpace(text) == "" { // Presidio takes an empty text for an error
		return nil, nil
	}
	results, err := d.analyze(ctx, text)
	if err != nil || len(results) == 0 {
		return nil, err
	}
	offsets := make([]int, 0, len(text)+1)
	for offset := range text {
		offsets = append(offsets, offset)
	}
	offsets = append(offsets, len(text))

	var found []detect.Finding
	for _, r := range results {
		if r.Start == nil || r.End == nil || *r.Start < 0 || *r.Start >= *r.End || *r.End >= len(offsets) {
			return nil, errors.New("reports a place that is not in the text")
		}
		if len(d.settings.Entities) > 0 || !slices.Contains(impersonal, r.Entity) {
			found = append(found, detect.Finding{Kind: d.kindOf(r.Entity), Start: offsets[*r.Start], End: offsets[*r.End], Rule: d.name})
		}
	}
	return found, nil
}

func (d *Detector) analyze(ctx context.Context, text string) ([]result, error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(time.Duration(d.settings.Timeout), defaultTimeout))
	defer cancel()
	req, err := d.request(ctx, text)
	if err != nil {
		return nil, errors.New("has no usable url")
	}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return nil, fmt.Errorf("does not answer (%w)", err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("answers with status %d, as Presidio does for a language that it has not loaded", resp.StatusCode)
	}
	var results []result
	answer, err := io.ReadAll(io.LimitReader(resp.Body, answerBytes))
	if err != nil || json.Unmarshal(answer, &results) != nil || results == nil {
		return nil, errors.New("does not answer with a whole list of results")
	}
	return results, nil
}

func (d *Detector) request(ctx context.Context, text string) (*http.Request, error) {
	address, err := url.Parse(d.settings.URL)
	if err != nil {
		return nil, err
	}
	address.Path = strings.TrimSuffix(strings.TrimSuffix(address.Path, "/"), "/analyze") + "/analyze"
	body, err := json.Marshal(struct {
		Text      string   `json:"text"`
		Language  string   `json:"language"`
		Threshold float64  `json:"score_threshold"`
		Entities  []string `json:"entities,omitempty"`
	}{text, cmp.Or(strings.ToLower(d.settings.Language), "en"), cmp.Or(d.settings.Threshold, defaultThreshold), d.settings.Entities})
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if password, ok := address.User.Password(); ok {
		req.SetBasicAuth(address.User.Username(), password)
	}
	for name, value := range d.settings.Headers {
		req.Header.Set(name, string(value))
	}
	return req, nil
}
