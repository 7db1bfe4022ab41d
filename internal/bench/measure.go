package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"
)

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}, Timeout: time.Minute}

// clientKey has the form that LiteLLM wants of its master key.
const clientKey = "sk-bench-7Hq2vX9mRt4LpZ8cWd3N"

var header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + clientKey}}

func post(ctx context.Context, g *gateway, body []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, g.url+"/chat/completions", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = header
	return client.Do(req)
}

// ask returns the seconds to an answer's first byte and to its end. It counts
// only an answer that is whole and has no marker left in it.
func ask(g *gateway, body []byte) (first, total float64, ok bool) {
	began := time.Now()
	resp, err := post(context.Background(), g, body)
	if err != nil {
		return 0, 0, false
	}
	defer resp.Body.Close()
	_, _ = resp.Body.Read(make([]byte, 1)) // an error shows in the rest
	first = time.Since(began).Seconds()
	rest, err := io.ReadAll(resp.Body)
	total = time.Since(began).Seconds()
	ok = err == nil && resp.StatusCode == http.StatusOK && bytes.Contains(rest, []byte(`"stop"`)) && !bytes.Contains(rest, []byte("DACT"))
	if !ok {
		g.firstFailure.Do(func() {
			fmt.Fprintf(os.Stderr, "%s failed: status %d, %v: %.300s\n", g.name, resp.StatusCode, err, rest)
		})
	}
	return first, total, ok
}

// A result is one gateway's round.
type result struct {
	first, total   []float64
	failed         int
	cpu, perSecond float64 // seconds a request; requests a second
}

func load(g *gateway, clients int, period time.Duration, write func([]byte) []byte) (r result) {
	var mu sync.Mutex
	var all sync.WaitGroup
	before, began := g.usage().cpu, time.Now()
	for range clients {
		all.Go(func() {
			for body := []byte(nil); time.Since(began) < period; {
				body = write(body[:0])
				first, total, ok := ask(g, body)
				mu.Lock()
				if ok {
					r.first, r.total = append(r.first, first), append(r.total, total)
				} else {
					r.failed, body = r.failed+1, nil // the transport may still be reading it
				}
				mu.Unlock()
			}
		})
	}
	all.Wait()
	r.perSecond = float64(len(r.total)) / time.Since(began).Seconds()
	r.cpu = (g.usage().cpu - before).Seconds() / float64(len(r.total))
	return r
}

func quantile(values []float64, q float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[int(q*float64(len(values)-1)+0.5)]
}

// compare prints one workload's table. CPU and throughput come from many clients
// at once. Delays come from one alone, or they would measure the queue.
func compare(o options, w workload, gateways []*gateway) {
	type figures struct {
		cpu, ratio, perSecond, first, total []float64
		failed                              int
	}
	all := make([]figures, len(gateways))
	for _, g := range gateways {
		load(g, o.clients, o.round/4, w.write) // warms connections and, for the agent, the findings cache
	}
	for round := range o.rounds {
		for i, g := range gateways {
			busy, alone, f := load(g, o.clients, o.round, w.write), load(g, 1, o.round/2, w.write), &all[i]
			f.cpu, f.perSecond = append(f.cpu, busy.cpu), append(f.perSecond, busy.perSecond)
			f.first, f.total, f.failed = append(f.first, alone.first...), append(f.total, alone.total...), f.failed+busy.failed+alone.failed
			if i > 0 {
				f.ratio = append(f.ratio, busy.cpu/all[1].cpu[round])
			}
		}
	}
	fmt.Printf("\n%s\n| Gateway | CPU, ms | against bare | requests/s | added p50, ms | added p99, ms | added first token, ms | memory, MB | failed |\n|---|---|---|---|---|---|---|---|---|\n", w.title)
	direct := all[0]
	for i, f := range all[1:] {
		added := func(got, base []float64, q float64) float64 { return 1e3 * (quantile(got, q) - quantile(base, q)) }
		if len(f.total) == 0 {
			fmt.Printf("| %s | every request failed |\n", gateways[i+1].name)
			continue
		}
		first := "-"
		if w.streams {
			first = fmt.Sprintf("%.2f", added(f.first, direct.first, 0.5))
		}
		fmt.Printf("| %s | %.3f | %.2f | %.0f | %.2f | %.2f | %s | %.0f | %d |\n", gateways[i+1].name, 1e3*quantile(f.cpu, 0.5), quantile(f.ratio, 0.5),
			quantile(f.perSecond, 0.5), added(f.total, direct.total, 0.5), added(f.total, direct.total, 0.99), first, gateways[i+1].usage().resident/1e6, f.failed)
	}
}
