// The Overview page: this process's traffic, for all teams or for one.

import { drawChart } from "./chart.js";
import { query, refresh } from "./connection.js";
import { decisionRow } from "./decisions.js";
import { $, el, fill, offerTeams, press, table } from "./dom.js";
import { count, delay, dollars, money, percent, plural, words } from "./format.js";
import { providerRow } from "./providers.js";
import { drawStart } from "./start.js";
import { drawTrials } from "./trials.js";

const LEVELS = [["", "Not read"], ["S1", "S1 unchanged"], ["S2", "S2 markers"], ["S3", "S3 local"]];
// An observed request has a level, but nothing was done about it.
const BARE_LEVELS = LEVELS.map(([name, label]) => [name, name || label]);
const tierSeries = (tiers) => [["", "None"], ...tiers.map((tier) => [tier, words(tier)])];

const TEAM_COLUMNS = [
  ["Team", ({ name, observes }) => el("span", "", name, " ", observes && el("span", "badge warn", "unprotected"))],
  ["Requests", ({ sums }) => count(sums.requests)],
  ["Failed", ({ sums }) => count(sums.failed)],
  ["Values hidden", ({ sums }) => withObserved(sums.redactions, sums.observed.would_hide_values)],
  ["Kept local", ({ sums }) => withObserved(sums.s3, sums.observed.would_keep_local)],
  ["Spent", ({ sums }) => money(sums.spent, sums.priced, sums)],
  ["Saved", ({ sums }) => money(sums.saved, sums.compared, sums)],
];
const withObserved = (done, would) => (would ? `${count(done)} (would be ${count(done + would)})` : count(done));

const figure = (title, value, note, hue) => el("div", "card", el("dt", "", title), el("dd", "", el("b", hue, value), el("small", "", note)));

function drawFigures({ sums, recent, shadow, started }) {
  const delays = recent.map((r) => r.added_us).filter(Boolean).sort((a, b) => a - b);
  const since = new Date(started).toLocaleString([], { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  const share = sums.baseline ? `${percent(sums.saved, sums.baseline)} of ${dollars(sums.baseline)} without routing` : "against the models that apps named";
  fill($("figures"), [
    shadow
      ? figure("Would save", money(sums.shadow_saved, sums.priced, sums), "with routing.shadow off", "good")
      : figure("Saved", money(sums.saved, sums.compared, sums), share, sums.saved < 0 ? "bad" : "good"),
    figure("Spent", money(sums.spent, sums.priced, sums), sums.unpriced ? `and ${count(sums.unpriced)} of unknown cost` : `${count(sums.input_tokens + sums.output_tokens)} tokens`),
    figure("Requests", count(sums.requests), `${count(sums.failed)} failed, since ${since}`),
    figure("Values hidden", count(sums.redactions), `in ${plural(sums.s2, "request")} at S2${sums.unscanned ? `; files unscanned: ${count(sums.unscanned)}` : ""}`),
    figure("Kept off the cloud", count(sums.s3), "requests at S3"),
    figure("Added delay", delays.length ? delay(delays[delays.length >> 1]) : "–", "median of recent requests"),
  ]);
}

function drawObserved({ sums: { observed }, observes, teams }) {
  const observing = query.team ? teams.some((team) => team.name === query.team && team.observes) : observes || teams.some((team) => team.observes);
  $("observed").hidden = !observing && !observed.requests;
  fill($("observed"), [
    figure("Sent unprotected", count(observed.requests), "requests in observe mode", "warn"),
    figure("Values that would be hidden", count(observed.would_hide_values), `in ${plural(observed.would_hide, "request")}`),
    figure("Would be kept local", count(observed.would_keep_local), "requests at S3"),
    figure("Would be blocked", count(observed.would_block), "requests"),
  ]);
}

function drawKinds(kinds) {
  const sorted = Object.entries(kinds).sort((a, b) => b[1] - a[1]);
  fill($("kinds"), sorted.length ? sorted.map(([kind, n]) => {
    const meter = el("i");
    meter.style.width = percent(n, sorted[0][1]);
    return el("li", "", el("span", "", kind), el("span", "meter", meter), el("span", "number", count(n)));
  }) : [el("li", "hint", "None yet.")]);
}

let drawn = "";
let drawnRecent = "";

function update(state) {
  offerTeams($("shown-team"), "All teams", state.teams);
  query.team = $("shown-team").value;
  const paused = $("pause").ariaPressed === "true";
  const text = JSON.stringify([state, paused, query]);
  if (text === drawn) return; // drawing would drop what the user has selected
  drawn = text;
  drawStart(state);
  drawObserved(state);
  drawFigures(state);
  drawTrials(state);
  drawChart("levels", "By privacy level", state.sums.observed.requests ? BARE_LEVELS : LEVELS, state);
  drawChart("tiers", "By tier", tierSeries(state.tiers), state);
  drawKinds(state.kinds);
  $("teams").hidden = !state.teams.length;
  fill($("teams"), [table(TEAM_COLUMNS, state.teams)]);
  fill($("providers"), state.providers.map(providerRow));
  const recent = JSON.stringify(state.recent);
  if (paused || recent === drawnRecent) return;
  drawnRecent = recent;
  fill($("recent"), state.recent.map(decisionRow));
  $("no-traffic").hidden = state.recent.length > 0;
}

$("spans").onclick = ({ target }) => {
  if (!target.value) return;
  press($("spans"), (query.span = target.value));
  refresh();
};
$("shown-team").onchange = () => {
  query.team = $("shown-team").value;
  refresh();
};
$("pause").onclick = () => {
  const paused = $("pause").ariaPressed !== "true";
  Object.assign($("pause"), { ariaPressed: paused, textContent: paused ? "Paused" : "Pause" });
  refresh();
};

export default { name: "overview", title: "Overview", update };
