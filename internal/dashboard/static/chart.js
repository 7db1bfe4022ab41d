// Stacked bars of requests over time.

import { $, el, fill } from "./dom.js";
import { clock, count } from "./format.js";

// A chart's series are [name, label]. The first, with no name, shows only if it has requests.
export function drawChart(key, title, series, { bars, step }) {
  const stacks = bars.map((bar) => series.map(([name]) => bar[key][name] ?? 0));
  const hues = series.map(([name]) => name || "none");
  const totals = series.map((_, i) => stacks.reduce((sum, stack) => sum + stack[i], 0));
  const tallest = Math.max(2, ...stacks.map((stack) => stack.reduce((a, b) => a + b)));
  const unit = 10 ** Math.floor(Math.log10(tallest / 2));
  const top = 2 * unit * Math.ceil(tallest / 2 / unit);
  const describe = (counts) => series.flatMap(([, label], i) => (counts[i] ? [`${label}: ${count(counts[i])}`] : [])).join(", ") || "no requests";
  const columns = stacks.map((stack, at) => {
    const column = el("div", "", ...stack.map((n, i) => {
      const part = el("i", hues[i]);
      part.style.height = `${(100 * n) / top}%`;
      return n ? part : null;
    }));
    column.title = `${clock(bars[at].start * 1000, step < 60)}  ${describe(stack)}`;
    return column;
  });
  fill($(key), [
    el("figcaption", "", el("b", "", title), el("span", "legend", ...series.map(([name, label], i) => (name || totals[i] ? el("span", hues[i], label) : null)))),
    Object.assign(el("div", "chart",
      el("div", "y", ...[top, top / 2, 0].map((n) => el("span", "", count(n)))),
      el("div", "bars", ...columns),
      el("div", "x", ...[0, 12, 24, 36, 48].map((i) => el("span", "", clock(bars[i].start * 1000))), el("span", "", "now")),
    ), { role: "img", ariaLabel: `Requests ${title.toLowerCase()}. ${describe(totals)}` }),
  ]);
}
