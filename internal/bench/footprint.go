package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

// footprint measures memory and scaling, each on a process of its own.
func footprint(l *lab, t texts) error {
	g, err := l.startSluice("")
	if err != nil {
		return err
	}
	time.Sleep(time.Second)
	idle := g.usage().resident
	fmt.Printf("\nidle: %.1f MB; start to ready: %v\n", idle/1e6, g.ready.Round(time.Millisecond))
	if err := openStreams(g, t); err != nil {
		return err
	}

	for _, c := range []struct{ size, values int }{{3e6, 1000}, {30e6, 1000}, {3e6, 10_000}, {30e6, 10_000}, {30e6, 100_000}} {
		var times []float64
		var peak float64
		for tries := 0; len(times) < 3; tries++ {
			if g, err = l.startSluice(""); err != nil {
				return err
			}
			// A first request pages in the code and the models, which is no cost of the large one.
			ask(g, append(t.add(addValue(chatStart(nil, false)), 100_000), chatEnd...))
			before, body := g.usage().resident, chatStart(nil, false)
			for i := range c.values {
				body = addValue(body)
				body = t.add(body, c.size/c.values*(i+1)-len(body))
			}
			// Now and then so much shuffled text holds a passage that reads as private. ask reports it.
			if _, took, ok := ask(g, append(body, chatEnd...)); ok {
				times, peak = append(times, took), max(peak, g.usage().peak-before)
			} else if tries > 5 {
				return errors.New("large requests keep failing")
			}
		}
		fmt.Printf("%d MB with %d values: %.0f ms; peak memory up by %.1f× the body\n", c.size/1e6, c.values, 1e3*quantile(times, 0.5), peak/float64(c.size))
	}
	return nil
}

func openStreams(g *gateway, t texts) error {
	const streams = 2000
	ctx, hangUp := context.WithCancel(context.Background())
	defer hangUp()
	before := g.usage().resident
	for range streams {
		resp, err := post(ctx, g, append(t.add(addTwoValues(append(chatStart(nil, true), holdWord+" "...)), 950), chatEnd...))
		if err != nil {
			return err
		}
		defer resp.Body.Close()
	}
	fmt.Printf("each of %d open streams: %.0f KB\n", streams, (g.usage().resident-before)/streams/1e3)
	return nil
}

// soak runs every workload at once, and reports memory ten times on the way.
func soak(l *lab, all []workload) error {
	g, err := l.startSluice("")
	if err != nil {
		return err
	}
	fmt.Println("\nsoak")
	for step := range 10 {
		r := load(g, 4, l.soak/10, func(b []byte) []byte { return all[rand.IntN(len(all))].write(b) })
		fmt.Printf("%v: %d requests, %d failed, %.0f MB\n", l.soak/10*time.Duration(step+1), len(r.total), r.failed, g.usage().resident/1e6)
	}
	return nil
}
