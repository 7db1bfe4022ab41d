// Command bench measures sluice, a bare Go proxy, nginx and any other gateway
// against one fake provider, interleaved in one run. It needs Linux.
// docs/performance.md has the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

type options struct {
	binary, provider, texts string
	parts                   []string
	peers                   []*gateway
	rounds, clients         int
	round, soak             time.Duration
}

func main() {
	var o options
	flag.StringVar(&o.binary, "sluice", "", "the binary to measure (default: build ./cmd/sluice)")
	flag.StringVar(&o.provider, "provider", "127.0.0.1:9400", "the fake provider's address, which peers must be pointed at")
	flag.StringVar(&o.texts, "texts", "", `a file of {"text"} lines to make requests from (default: Go's own documentation and source)`)
	flag.IntVar(&o.rounds, "rounds", 3, "interleaved rounds; the median is reported")
	flag.IntVar(&o.clients, "clients", 16, "concurrent clients")
	flag.DurationVar(&o.round, "round", 2*time.Second, "how long each gateway gets in each round")
	flag.DurationVar(&o.soak, "soak", 10*time.Minute, "how long the soak lasts")
	parts := flag.String("only", "chat,stream,markers,natural,agent,text,company,footprint", "what to run; soak is one more")
	flag.Func("peer", "another gateway that is running, as NAME,PID,BASE_URL; may be repeated", func(value string) error {
		g, err := parsePeer(value)
		o.peers = append(o.peers, g)
		return err
	})
	flag.Func("header", "a header for every request, as NAME: VALUE, for a peer that needs one; may be repeated", func(value string) error {
		name, content, _ := strings.Cut(value, ":")
		header.Set(name, strings.TrimSpace(content))
		return nil
	})
	bare := flag.String("bare", "", "run as the bare proxy on this address")
	flag.Parse()
	o.parts = strings.Split(*parts, ",")

	var err error
	if *bare != "" {
		err = serveBare(*bare, o.provider)
	} else {
		err = run(o)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(o options) (err error) {
	german, err := loadTexts(germanTexts, "de")
	if err != nil {
		return err
	}
	texts, err := loadTexts(o.texts, "")
	if err != nil {
		return err
	}
	if err := serveProvider(o.provider); err != nil {
		return err
	}
	lab, err := newLab(o)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lab.close()) }()
	gateways, err := lab.startAll()
	if err != nil {
		return err
	}
	all := workloads(texts, german)
	for _, w := range all {
		if !slices.Contains(o.parts, w.key) {
			continue
		}
		gateways := slices.Clone(gateways)
		if w.config != "" {
			if gateways[sluiceAt], err = lab.startSluice(w.config); err != nil {
				return err
			}
		}
		compare(o, w, gateways)
	}
	if slices.Contains(o.parts, "footprint") {
		if err := footprint(lab, texts); err != nil {
			return err
		}
	}
	if slices.Contains(o.parts, "soak") {
		return soak(lab, all)
	}
	return nil
}
