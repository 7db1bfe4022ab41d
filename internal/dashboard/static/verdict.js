// The playground's three cards: where a text would go, its findings, and what the cloud would see.

import { $, button, el, fill } from "./dom.js";
import { explainReason } from "./explain.js";
import { words } from "./format.js";

// Longer findings are passages, which nobody allows one by one.
const LONGEST_ALLOWED = 200;
const MOST_BUTTONS = 30;

function marked(points, { findings, level }) {
  const parts = [];
  let at = 0;
  for (const { kind, start, end, rule } of findings) {
    const mark = Object.assign(el("mark", level, points.slice(start, end).join("")), { title: rule });
    mark.dataset.kind = kind;
    parts.push(points.slice(at, start).join(""), mark);
    at = end;
  }
  return [...parts, points.slice(at).join("")];
}

function allowButtons(points, { findings, reason }, allow) {
  if (reason.includes(", withheld")) return []; // a finding is then the whole passage, and allowing that would have no effect
  const values = new Set(findings.map(({ start, end }) => points.slice(start, end).join("")));
  return [...values].filter((value) => value.length <= LONGEST_ALLOWED && !/[\n*]/.test(value)).slice(0, MOST_BUTTONS).map((value) =>
    Object.assign(button(`Allow ${value}`, () => allow(value)), { title: "Saves this value in the config file, and never hides it again" }));
}

function cloudSees(report, isFile) {
  if (report.blocked || report.local || !report.model) return [el("span", "hint", "Nothing. This text does not go to the cloud.")];
  if (isFile && !report.findings.length) return [el("span", "hint", "The file, byte for byte.")];
  return (report.redacted ?? "").split(/(\[REDACTED:\w+:\w+\])/).map((part, i) => (i % 2 ? el("mark", "S1", part) : part));
}

// showNote takes the place of a report.
export function showNote(className, text) {
  fill($("verdict"), [el("p", className, text)]);
  for (const id of ["marked", "allow", "redacted"]) fill($(id), []);
}

export function showReport(text, report, { isFile, observes, allow }) {
  const points = Array.from(text); // offsets count code points
  const where = report.blocked ? "Blocked" : report.model ? `${report.local ? "Stays local" : "To the cloud"}: ${report.model}` : "No model would take it";
  fill($("verdict"), [
    observes && el("p", "notice warn", "In observe mode this text goes to the provider as it is. This page shows what enforcing would do."),
    el("p", "destination", where),
    el("p", "", el("span", `badge ${report.level}`, report.level), report.tier && el("span", `badge ${report.tier}`, words(report.tier)), el("small", "", explainReason(report))),
    el("p", "hint", report.refusal),
    report.unscanned && el("p", "notice", `Some or all of this file is unscanned, because ${report.unread}.`),
  ]);
  fill($("marked"), report.findings.length ? marked(points, report) : [el("span", "hint", report.unscanned ? "No value in what could be read." : "No value to hide.")]);
  fill($("allow"), allowButtons(points, report, allow));
  fill($("redacted"), cloudSees(report, isFile));
}
