package eval

import (
	"encoding/xml"
	"errors"
	"math"
	"strings"
	"testing"
)

// Longer texts gain more here, so length is a perfect score.
const recorded = `{"text":"a","weak":1,"strong":1}
{"text":"aaaa","weak":0,"strong":1}
{"text":"aa","weak":1,"strong":1}
{"text":"aaa","weak":1,"strong":1}
`

func byLength(text string) (float64, error) { return float64(len(text)), nil }

func TestRoutingReportsTheCurveAndTheSavings(t *testing.T) {
	var out, svg strings.Builder
	saved := "\ufeff" + strings.ReplaceAll(recorded, "\n", "\r\n\r\n")
	if err := Routing(&out, strings.NewReader(saved), byLength, RoutingOptions{WeakPrice: 1, StrongPrice: 10, SVG: &svg}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"4 prompts. Mean mark: weak 0.750, strong 1.000.",
		"APGR 0.875",
		"10%   19.0%    85.0%      77.5%",
		"At 95% of the strong model's quality: 72.0% saved, with 20.0% strong calls (at random: 18.0% saved).",
		"At 99% of the strong model's quality: 68.4% saved",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
	if err := xml.Unmarshal([]byte(svg.String()), new(struct{})); err != nil || !strings.Contains(svg.String(), "72% saved") {
		t.Errorf("%v in:\n%s", err, &svg)
	}
}

func TestTiedScoresEarnWhatChanceDoes(t *testing.T) {
	if got := APGR([]Outcome{{1, 0, 1}, {1, 1, 1}, {1, 1, 1}}); math.Abs(got-0.5) > 1e-9 {
		t.Error(got)
	}
}

func TestAWeakModelThatIsGoodEnoughTakesEveryCall(t *testing.T) {
	var out strings.Builder
	err := Routing(&out, strings.NewReader(`{"text":"a","weak":9.7,"strong":10}`), byLength, RoutingOptions{StrongPrice: 1})
	if err != nil || !strings.Contains(out.String(), "100.0% saved, with 0.0% strong calls") {
		t.Errorf("%v:\n%s", err, &out)
	}
}

func TestRoutingNamesWhatIsWrong(t *testing.T) {
	prices := RoutingOptions{WeakPrice: 1, StrongPrice: 2}
	for _, test := range []struct {
		rows string
		opt  RoutingOptions
		want string
	}{
		{"", prices, "no rows"},
		{recorded + `{"text":"a","weak":1}`, prices, "line 5: a row needs"},
		{`{"text":"a","weak":-1,"strong":0}`, prices, "marks of 0 or more"},
		{`{"text":"a","weak":1,"strong":0}`, prices, "swapped"},
		{recorded, RoutingOptions{}, "strong price above"},
		{recorded, RoutingOptions{WeakPrice: math.NaN(), StrongPrice: 1}, "weak price"},
	} {
		if err := Routing(new(strings.Builder), strings.NewReader(test.rows), byLength, test.opt); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%v, want %q", err, test.want)
		}
	}
	broken := errors.New("broken")
	if err := Routing(new(strings.Builder), strings.NewReader(recorded), func(string) (float64, error) { return 0, broken }, prices); !errors.Is(err, broken) {
		t.Error(err)
	}
}
