package eval

import (
	"fmt"
	"math"
	"strings"
)

// The plot's frame, in pixels.
const plotLeft, plotRight, plotTop, plotBottom = 76.0, 728.0, 88.0, 400.0

const plotHead = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 464" width="760" height="464" role="img" font-family="system-ui, Helvetica, Arial, sans-serif" font-size="13" fill="#475569">
<title>Quality against cost</title>
<rect width="760" height="464" rx="8" fill="#fff"/>
<text x="76" y="38" font-size="19" font-weight="600" fill="#0f172a">Quality against cost</text>
<text x="402" y="446" text-anchor="middle">Cost, as a share of the strong model's</text>
<text transform="translate(24 244) rotate(-90)" text-anchor="middle">Quality, as a share of the strong model's</text>
<path d="M520 56h24" stroke="#2563eb" stroke-width="2.5"/><text x="550" y="60">sluice</text>
<path d="M614 56h24" stroke="#94a3b8" stroke-width="1.5" stroke-dasharray="5 4"/><text x="644" y="60">at random</text>
`

// plot draws the curve beside that of chance, and marks the savings.
func (c curve) plot(rows int, opt RoutingOptions) string {
	const samples = 200
	low, high := qualityGoals[0]*100, 100.0
	for _, p := range c {
		low, high = min(low, 100*p.quality/c.strong()), max(high, 100*p.quality/c.strong())
	}
	step := 1.0
	for i := 0; (high-low)/step > 8; i++ {
		step *= [...]float64{2, 2.5, 2}[i%3]
	}
	low, high = math.Floor(low/step)*step, math.Ceil(high/step-0.2)*step
	x := func(cost float64) float64 { return plotLeft + cost*(plotRight-plotLeft) }
	y := func(percent float64) float64 { return plotBottom - (percent-low)/(high-low)*(plotBottom-plotTop) }
	at := func(share float64) (float64, float64) {
		return x(opt.cost(share)), y(100 * c.qualityAt(share) / c.strong())
	}

	var b strings.Builder
	b.WriteString(plotHead)
	draw := func(format string, values ...any) { fmt.Fprintf(&b, format+"\n", values...) }
	draw(`<text x="%g" y="60">%d prompts, APGR %.3f (chance 0.500)</text>`, plotLeft, rows, c.apgr())
	for percent := low; percent <= high; percent += step {
		draw(`<path d="M%g %.1fH%g" stroke="#e2e8f0"/>`, plotLeft, y(percent), plotRight)
		draw(`<text x="%g" y="%.1f" text-anchor="end">%.0f%%</text>`, plotLeft-8, y(percent)+4, percent)
	}
	for percent := 0.0; percent <= 100; percent += 20 {
		draw(`<text x="%.1f" y="%g" text-anchor="middle">%.0f%%</text>`, x(percent/100), plotBottom+20, percent)
	}
	var points []string
	for i := range samples + 1 {
		px, py := at(float64(i) / samples)
		points = append(points, fmt.Sprintf("%.1f,%.1f", px, py))
	}
	line := strings.Join(points, " ")
	draw(`<polygon points="%s" fill="#2563eb" fill-opacity=".08"/>`, line)
	draw(`<polyline points="%s %s" stroke="#94a3b8" stroke-width="1.5" stroke-dasharray="5 4"/>`, points[0], points[samples])
	draw(`<polyline points="%s" fill="none" stroke="#2563eb" stroke-width="2.5" stroke-linejoin="round"/>`, line)
	for i, goal := range qualityGoals {
		share := c.shareFor(goal)
		px, py := at(share)
		// Each label has a row of its own, and stands on the side that has room.
		row, anchor, gap := plotBottom-14-24*float64(i), "start", 8.0
		if px > plotRight-220 {
			anchor, gap = "end", -8
		}
		draw(`<path d="M%.1f %.1fV%g" stroke="#2563eb" stroke-opacity=".5" stroke-dasharray="2 3"/>`, px, py, row+4)
		draw(`<circle cx="%.1f" cy="%.1f" r="5" fill="#fff" stroke="#2563eb" stroke-width="2.5"/>`, px, py)
		draw(`<text x="%.1f" y="%g" text-anchor="%s" fill="#0f172a" stroke="#fff" stroke-width="5" paint-order="stroke"><tspan font-weight="600">%.0f%% saved</tspan> at %.0f%% quality</text>`,
			px+gap, row, anchor, 100*(1-opt.cost(share)), 100*goal)
	}
	draw(`</svg>`)
	return b.String()
}
