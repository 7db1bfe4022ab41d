// Package doctor tests a set-up, and prints the fix for each thing that fails.
package doctor

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/local"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/presidio"
	"github.com/sluice-proxy/sluice/internal/upstream"
)

// A Doctor examines one engine. It sends none of the user's text anywhere.
type Doctor struct {
	Out io.Writer
	// Pull, if not nil, has missing Ollama models pulled, and receives the progress bar.
	Pull io.Writer
	// Live runs a short tool loop on each configured model, which its provider bills.
	Live bool

	failures int
}

func (d *Doctor) ok(format string, args ...any) { fmt.Fprintf(d.Out, "ok    "+format+"\n", args...) }

func (d *Doctor) note(format string, args ...any) { fmt.Fprintf(d.Out, "note  "+format+"\n", args...) }

func (d *Doctor) warn(text string) { fmt.Fprintln(d.Out, "WARN  "+text) }

func (d *Doctor) fail(format string, args ...any) {
	d.failures++
	fmt.Fprintf(d.Out, "FAIL  "+format+"\n", args...)
}

// Examine runs every check, and returns an error if any failed.
func (d *Doctor) Examine(ctx context.Context, e *engine.Engine, state *engine.ProcessState) error {
	c := e.Config
	if err := canListen(c); err != nil {
		d.fail("config: %v", err)
	} else {
		d.ok("config")
	}
	for _, warning := range c.Warnings() {
		d.warn(warning)
	}
	if state.KeyError != nil {
		d.note("markers will change at each start (%v); set redact.key", state.KeyError)
	}
	models := namedModels(e)
	for _, name := range slices.Sorted(maps.Keys(e.Providers)) {
		ofProvider := slices.DeleteFunc(slices.Clone(models), func(t plan.Target) bool { return t.Provider != name })
		isDefault := name == e.Planner.DefaultProvider(dialect.OpenAI) || name == e.Planner.DefaultProvider(dialect.Anthropic)
		embeds := c.Memory.Enabled && strings.HasPrefix(c.Memory.EmbeddingModel, name+"/")
		if p := e.Providers[name]; p.Local && len(ofProvider) == 0 && !isDefault && !embeds {
			d.note("provider %s: no model of it is in use", name)
		} else {
			d.provider(ctx, p, isDefault, ofProvider)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Privacy.Detectors)) {
		d.detector(ctx, name, c.Privacy)
	}
	d.tesseract(ctx, c)
	d.memory(ctx, e, d.store(ctx, c))
	if c.Local.Model == "" {
		d.note("local.model is not set, so private (S3) requests are refused")
	}
	for _, t := range models {
		switch {
		case t.Retired():
			d.note("%s was retired on %s, so no request is moved to it; name another model, or set prices.%[1]s.retires to a later day", t.Name(), t.Facts.Retires)
		case t.Facts.Retired(plan.Now().AddDate(0, 3, 0)):
			d.note("%s retires on %s; name another model before then", t.Name(), t.Facts.Retires)
		}
		if !t.Priced {
			d.note("%s has no known price, so it never counts as cheaper; add to the config: prices: {%[1]s: {input: DOLLARS, output: DOLLARS}}", t.Name())
		}
	}
	if d.Live {
		d.live(ctx, e, models)
	}
	if d.failures > 0 {
		return fmt.Errorf("%d of the checks failed", d.failures)
	}
	return nil
}

func (d *Doctor) detector(ctx context.Context, name string, privacy config.Privacy) {
	if !privacy.Checkpoints.Use(name) {
		d.note("detector %s reads nothing; add it to a list in privacy.checkpoints", name)
	} else if _, err := presidio.New(name, privacy).Detect(ctx, "Hello."); err != nil {
		d.fail("%v", err)
	} else {
		d.ok("detector %s", name)
	}
}

// canListen makes the checks of the configuration that only serving needs.
func canListen(c *config.Config) error {
	if c.TLS.CertFile != "" {
		if _, err := tls.LoadX509KeyPair(c.TLS.CertFile, c.TLS.KeyFile); err != nil {
			return fmt.Errorf("%w; check tls.cert_file and tls.key_file", err)
		}
	}
	return c.CheckExposure(c.Listen)
}

func namedModels(e *engine.Engine) []plan.Target {
	models := slices.Clone(e.Planner.Configured())
	for team := range e.Config.Teams {
		models = append(models, e.Team(team).Planner.Configured()...)
	}
	for _, name := range []string{e.Config.Routing.JudgeModel, e.Config.Privacy.DetectorModel} {
		if name != "" {
			models = append(models, e.Planner.Target(name))
		}
	}
	slices.SortFunc(models, func(a, b plan.Target) int { return cmp.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(models, func(a, b plan.Target) bool { return a.Name() == b.Name() })
}

func (d *Doctor) provider(ctx context.Context, p *upstream.Provider, isDefault bool, models []plan.Target) {
	setKey := "set " + keySource(p)
	switch {
	case p.Local || p.HasKey():
	case isDefault:
		d.note("provider %s: it has no key, so it gets each client's own and was not tested; to give it one, %s", p.Name, setKey)
		return
	case len(models) > 0:
		d.fail("provider %s: it has no key, so its models are skipped; %s", p.Name, setKey)
		return
	default:
		d.note("provider %s: it has no key, so only requests that name it reach it; %s", p.Name, setKey)
		return
	}

	isOllama := p.Local && p.Kind == config.KindOllama
	switch status, err := listModels(ctx, p); {
	case err != nil && isOllama:
		d.fail("provider %s: Ollama does not answer (%v); install it from https://ollama.com, run: ollama serve, and then: sluice doctor --pull", p.Name, err)
		return
	case err != nil:
		d.fail("provider %s does not answer (%v); check providers.%[1]s.base_url, and the network, HTTPS_PROXY or ca_file", p.Name, err)
		return
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		d.fail("provider %s refuses its key (status %d); %s to a valid key", p.Name, status, setKey)
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		d.note("provider %s answers, but lists no models, so its key was not tested; check that its base_url ends in /v1", p.Name)
	case status != http.StatusOK:
		d.fail("provider %s answers with status %d; check providers.%[1]s.base_url, or try again later", p.Name, status)
	default:
		d.ok("provider %s", p.Name)
	}
	if isOllama {
		for _, t := range models {
			d.ollamaModel(ctx, p.Models, t)
		}
	}
}

// keySource names where a provider's key comes from, or could.
func keySource(p *upstream.Provider) string {
	switch {
	case p.APIKeyFile != "":
		return "the content of " + p.APIKeyFile
	case p.APIKeyEnv != "":
		return "$" + p.APIKeyEnv
	case p.APIKey != "":
		return "providers." + p.Name + ".api_key"
	case p.Kind == config.KindVertex:
		return "providers." + p.Name + ".credentials_file"
	case p.AccessKeyID != "":
		return "providers." + p.Name + ".access_key_id or $AWS_ACCESS_KEY_ID"
	case p.HasKey():
		return "the credential in providers." + p.Name + ".headers or base_url"
	}
	return "providers." + p.Name + ".api_key or api_key_env"
}

const patience = 15 * time.Second

func listModels(ctx context.Context, p *upstream.Provider) (status int, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	req := &http.Request{Method: http.MethodGet, URL: p.URL("/v1/models", ""), Header: http.Header{}}
	p.Authorize(req.Header)
	resp, err := p.Transport.RoundTrip(req.WithContext(ctx))
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	return resp.StatusCode, nil
}

func (d *Doctor) ollamaModel(ctx context.Context, client *local.Client, t plan.Target) {
	info, err := d.checkOrPull(ctx, client, t.Model)
	if errors.Is(err, local.ErrNotInstalled) && d.Pull == nil {
		if former := client.Installed(ctx, t.Model); former != t.Model {
			d.note("%s is not installed, so %s, which always thinks, answers in its place; run: sluice doctor --pull", t.Name(), former)
			t.Model = former
			info, err = d.checkOrPull(ctx, client, t.Model)
		}
	}
	switch {
	case err != nil:
		d.fail("%v", err)
	case !info.Tools:
		d.note("%s calls no tools, so it cannot serve agents; choose a model that does", t.Name())
	default:
		d.ok("%s, with a context of %d tokens", t.Name(), info.Context)
	}
}

// checkOrPull makes sure that a local model is installed, and pulls it if that was asked for.
func (d *Doctor) checkOrPull(ctx context.Context, client *local.Client, model string) (local.Info, error) {
	check := func() (local.Info, error) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		return client.Check(ctx, model)
	}
	switch info, err := check(); {
	case !errors.Is(err, local.ErrNotInstalled):
		return info, err
	case d.Pull == nil:
		return info, fmt.Errorf("%w, or: sluice doctor --pull", err)
	}
	if err := d.pull(ctx, client, model); err != nil {
		return local.Info{}, err
	}
	return check()
}

func (d *Doctor) pull(ctx context.Context, client *local.Client, model string) error {
	bar := progressbar.NewOptions64(1, progressbar.OptionSetWriter(d.Pull), progressbar.OptionSetDescription("pulling "+model),
		progressbar.OptionShowBytes(true), progressbar.OptionThrottle(100*time.Millisecond))
	defer fmt.Fprintln(d.Pull)
	return client.Pull(ctx, model, func(done, total int64) {
		if total > 0 {
			bar.ChangeMax64(total)
			_ = bar.Set64(done) // a bar that cannot be drawn is no reason to stop
		}
	})
}
