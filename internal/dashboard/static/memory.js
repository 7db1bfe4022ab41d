// Browses, searches and deletes long-term memory, and shows why records were recalled.

import { api } from "./api.js";
import { button, el, fill, notify } from "./dom.js";

const spaces = Object.assign(el("select"), { id: "memory-space", onchange: () => act(draw) });
const words = Object.assign(el("input"), { id: "memory-words", type: "search", autocomplete: "off" });
const outcome = Object.assign(el("p", "notice"), { id: "memory-outcome", role: "status" });
const records = Object.assign(el("div", "column"), { id: "memory-records" });
const recalls = Object.assign(el("div", "column"), { id: "memory-recalls" });
const form = el("form", "actions", el("label", "field", "Space ", spaces), el("label", "field", "Words ", words), el("button", "primary", "Search"));
const unavailable = el("p", "card empty");
const lists = el("div", "pair", el("div", "card column", el("h2", "", "Records"), records), el("div", "card column", el("h2", "", "Latest recalls"), recalls));
const search = el("div", "card column", form, outcome);
form.onsubmit = (event) => {
  event.preventDefault();
  act(draw);
};

let draws = 0; // only the latest one's answers are shown

const ask = (path, more, method) => api(`memory/${path}?${spaces.value}&${new URLSearchParams(more)}`, method);

async function act(work) {
  notify(outcome, "", "");
  try {
    await work();
  } catch (error) {
    notify(outcome, "bad", error.message);
  }
}

function reasons({ why, shared, kind }) {
  const list = [
    shared && `it shares ${shared.map((word) => `“${word}”`).join(", ")}`,
    why.nearby && "the turns around it match",
    why.date && "its date fits",
    why.similarity && `its meaning has a cosine of ${why.similarity}`,
    kind === "profile" && "the profile comes along with other notes",
  ];
  return `Why: ${list.filter(Boolean).join("; ")}. Score ${why.score}.`;
}

// The first click only asks, since nothing can be brought back.
function forgetButton(id) {
  const control = button("Forget", () => {
    if (control.textContent === "Forget") return (control.textContent = "Forget it for good?");
    act(async () => {
      const { forgotten } = await ask("records", { id }, "DELETE");
      await draw();
      notify(outcome, "good", `Records forgotten, with those derived from it: ${forgotten}.`);
    });
  });
  return control;
}

function entry(r) {
  return el("article", "record",
    el("div", "actions", el("span", `badge ${r.level}`, r.level), el("span", "hint", `${r.kind}, ${new Date(r.time).toLocaleString()}`), el("code", "", r.id), forgetButton(r.id)),
    Object.assign(el("p", "text", r.text), { dir: "auto" }),
    r.why && el("p", "hint", reasons(r)),
    r.sources && r.kind !== "assistant" && el("p", "hint", `From ${r.sources.join(", ")}`),
  );
}

function entries(page) {
  const older = button("Older", () => act(async () => older.replaceWith(...entries(await ask("records", { before: page.records.at(-1).id })))));
  return [...page.records.map(entry), ...(page.more ? [older] : [])];
}

const label = ({ name, client, team, user }) => [name, client && `client ${client.replace(/^name:/, "")}`, team && `team ${team}`, user && `user ${user}`].filter(Boolean).join(", ");

// offerSpaces keeps the chosen space, and reports whether there is any.
function offerSpaces(answer) {
  const chosen = spaces.value;
  fill(spaces, (answer.spaces ?? []).map((space) => new Option(label(space), new URLSearchParams(space), false, `${new URLSearchParams(space)}` === chosen)));
  unavailable.textContent = answer.unavailable ?? "Nothing is remembered yet. Send a request with the header X-Sluice-Memory: SPACE, and press Search.";
  search.hidden = Boolean(answer.unavailable);
  lists.hidden = !spaces.length;
  unavailable.hidden = !lists.hidden;
  return !lists.hidden;
}

async function draw() {
  const turn = ++draws;
  for (const list of [records, recalls]) fill(list, []); // one space's records must never stand under another's name
  const answer = await api("memory");
  if (turn !== draws || !offerSpaces(answer)) return;
  const [page, latest] = await Promise.all([ask("records", { q: words.value.trim() }), ask("recalls")]);
  if (turn !== draws) return;
  fill(records, page.records.length ? entries(page) : [el("p", "empty", "No record matches.")]);
  const shown = latest.recalls.map(({ turn, notes }) => el("details", "", el("summary", "", turn.text.slice(0, 200)), ...notes.map(entry)));
  fill(recalls, shown.length ? shown : [el("p", "empty", "No turn has been given notes yet.")]);
}

function load(section) {
  if (!section.children.length) fill(section, [search, unavailable, lists].map((part) => Object.assign(part, { hidden: true })));
  return draw();
}

export default { name: "memory", title: "Memory", load };
