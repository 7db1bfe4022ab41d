// One recent request, as a row. On a narrow screen, style.css lays its cells out by their classes.

import { el } from "./dom.js";
import { explainRequest } from "./explain.js";
import { clock, dollars, words } from "./format.js";

function badges(r) {
  return [
    r.observed && r.sent && el("span", "badge warn", "unprotected"),
    ...Object.entries(r.kinds ?? {}).map(([kind, n]) => el("span", "badge none", n > 1 ? `${kind} ×${n}` : kind)),
    ...(r.actions ?? []).map((action) => el("span", "badge bad", (r.observed ? "would be: " : "") + action.replaceAll("_", " ").replace(":", ": "))),
    r.unscanned && el("span", "badge warn", `${r.unscanned} unscanned`),
    r.converted && el("span", "badge none", `${r.converted} converted`),
    r.failovers && el("span", "badge warn", "failover"),
  ];
}

export function decisionRow(r) {
  const moved = r.shadow ? `would be ${r.shadow}` : r.requested !== r.model && `asked for ${r.requested}`;
  const who = [r.client, r.team && `team ${r.team}`].filter(Boolean).join(", ");
  const row = el("tr", "",
    el("td", "time", clock(r.time, true), who && el("small", "", who)),
    el("td", "level", r.level ? el("span", `badge ${r.level}`, r.level) : "–"),
    el("td", "tier", r.tier ? words(r.tier) : "–"),
    el("td", "model", r.model ?? r.route, moved && el("small", "", moved)),
    el("td", "why", ...badges(r), el("small", "", explainRequest(r), " Request ", el("code", "", r.id))),
    el("td", "cost number", r.cost !== null ? dollars(r.cost) : r.model && r.status < 400 ? "unknown" : "–"),
    el("td", r.status >= 400 || r.error ? "result number bad" : "result number", r.status, r.error && el("small", "", r.error.replaceAll("_", " "))),
  );
  row.title = r.route;
  return row;
}
