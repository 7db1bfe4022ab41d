package dashboard

import (
	"maps"
	"strconv"
	"testing"
	"time"

	"github.com/sluice-proxy/sluice/internal/telemetry"
)

func TestChartsForgetWhatHasScrolledOut(t *testing.T) {
	d, start := New(nil, ""), time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	d.Observe(&telemetry.Record{Time: start, Level: "S1", Tier: "SIMPLE"})
	d.Observe(&telemetry.Record{Time: start.Add(time.Minute)})
	d.Observe(&telemetry.Record{Time: start, Duration: 10 * time.Minute, Level: "S3", Tier: "REASONING"}) // in the first one's place
	now := start.Add(11 * time.Minute)
	for span, want := range []map[string]int{{"S3": 1}, {"": 1, "S1": 1, "S3": 1}, {"": 1, "S1": 1, "S3": 1}} {
		got := map[string]int{}
		v := d.traffic.view(span, now)
		for _, b := range v.Bars {
			for level, n := range b.Levels {
				got[level] += n
			}
		}
		if !maps.Equal(got, want) || len(v.Bars) != bars {
			t.Errorf("%s: got %v in %d bars", spans[span], got, len(v.Bars))
		}
	}
	if b := d.traffic.view(1, now).Bars[bars-2]; b.Start != now.Add(-time.Minute).Unix() || !maps.Equal(b.Tiers, map[string]int{"REASONING": 1}) {
		t.Errorf("got %+v", b)
	}
}

func TestRecentKeepsTheNewest(t *testing.T) {
	d := New(nil, "")
	for i := range 250 {
		d.Observe(&telemetry.Record{Time: time.Now(), ID: strconv.Itoa(i)})
	}
	v := d.traffic.view(0, time.Now())
	if len(v.Recent) != recentKept || v.Recent[0].ID != "249" || v.Recent[recentKept-1].ID != "150" || v.Sums.Requests != 250 {
		t.Errorf("got %d, from %s, of %d", len(v.Recent), v.Recent[0].ID, v.Sums.Requests)
	}
}

func TestACutStreamCountsAgainstItsProvider(t *testing.T) {
	d := New(nil, "")
	d.Observe(&telemetry.Record{Time: time.Now(), Model: "openai/gpt-4o", Status: 200, Error: "upstream_stream_failed"})
	if last := d.traffic.calls["openai"]; last.Error != "upstream_stream_failed" {
		t.Errorf("got %+v", last)
	}
}
