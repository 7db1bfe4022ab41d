// The Overview page's card of trials: how often the cheap answer was as good, beside what it saved.

import { $, el, fill, table } from "./dom.js";
import { count, dollars, percent, words } from "./format.js";

const COLUMNS = [
  ["Tier", ({ tier }) => words(tier)],
  ["Judged", ({ judged }) => count(judged)],
  ["Failed", ({ failed }) => count(failed)],
  ["Cheap answer as good", ({ as_good, judged }) => (judged ? percent(as_good, judged) : "–")],
  ["95% interval", ({ low, high, judged }) => (judged ? `${percent(low, 1)} to ${percent(high, 1)}` : "–")],
  ["Saved", ({ saved }) => dollars(saved)],
  ["Trials cost", ({ cost }) => dollars(cost)],
  ["Net", ({ net }) => dollars(net)],
];

const belowFloor = ({ Team, Tier, Model }) =>
  el("p", "notice warn", `${Model} is below the quality floor for ${words(Tier)}${Team && ` in team ${Team}`}, so that tier does not move to it.`);

export function drawTrials({ sums: { trials, saved }, below_floor: stopped = [] }) {
  $("trials").hidden = !trials && !stopped.length;
  fill($("trials"), [
    el("h2", "", "Trials"),
    ...stopped.map(belowFloor),
    trials && table(COLUMNS, trials.tiers),
    trials && el("p", "hint", `Saved, net of the ${dollars(trials.cost)} that trials cost: ${dollars(saved - trials.cost)}`),
  ]);
}
