// The Rules page: edits the config file's rules, and the prompts. Typed text is kept until it is saved or reverted.

import { api, Offline } from "./api.js";
import { $, button, copies, fill, notify, press } from "./dom.js";
import { SECTIONS } from "./sections.js";

const saved = {}; // each section as the proxy last gave it
const drafts = {}; // edits that are not saved yet: { text, was }, where was is the saved text that they started from
let opened = "privacy";
let busy = false;

const showOutcome = (hue, text) => notify($("outcome"), hue, text);
const overridden = ({ overrides = [] }) => overrides.map(({ key, by }) => `${key} has no effect, because ${by} overrides it.`).join("\n");

function draw() {
  const { title, help, example = "" } = SECTIONS[opened];
  const section = saved[opened] ?? { text: "", file: "" };
  const draft = drafts[opened];
  const readOnly = Boolean(section.read_only);
  press($("sections"), opened);
  for (const choice of $("sections").children) choice.textContent = SECTIONS[choice.value].title + (choice.value in drafts ? " (edited)" : "");
  $("section-title").textContent = title;
  $("section-help").textContent = help;
  $("section-file").textContent = section.file;
  notify($("read-only"), "", readOnly && `Read-only: ${section.read_only}`);
  notify($("overrides"), "warn", overridden(section));
  notify($("unseen"), "warn", draft?.blind && section.text && `You typed before the file could be read. Saving replaces this:\n\n${section.text}`);
  $("validate").disabled = $("save").disabled = readOnly;

  const text = draft?.text ?? section.text;
  if ($("source").value !== text) $("source").value = text; // setting it would move the caret
  Object.assign($("source"), { readOnly, placeholder: saved[opened] ? "Nothing is set." : "Not read yet." });
  $("example-box").hidden = !example;
  $("example-text").textContent = example;
  $("example").hidden = Boolean(text.trim() || readOnly || !example);
}

function noteDraft() {
  const text = $("source").value;
  if (text === (saved[opened]?.text ?? "")) delete drafts[opened];
  else drafts[opened] = { was: saved[opened]?.text, blind: !saved[opened], ...drafts[opened], text };
  showOutcome("", "");
  draw();
}

async function load() {
  for (const section of (await api("sections")).sections) {
    saved[section.name] = section;
    const draft = drafts[section.name];
    if (draft?.text.trim() === section.text.trim()) delete drafts[section.name]; // a save arrived, and its answer did not
    else if (draft) draft.was ??= section.text;
  }
  draw();
}

// once runs one action at a time, so that a double click is a click.
async function once(action) {
  if (busy) return;
  busy = true;
  showOutcome("", "Working…");
  try {
    await action(opened, $("source").value);
  } catch (error) {
    showOutcome("bad", error instanceof Offline ? `${error.message} Your text is kept; try again once it is back.` : error.message);
  }
  busy = false;
}

async function validate(name, text) {
  const warning = overridden(await api(`sections/${name}/validate`, "POST", { text }));
  showOutcome(warning ? "warn" : "good", `Valid. Nothing is saved yet.\n${warning}`.trim());
}

async function save(name, text) {
  // With no text to start from, only a section that is empty may be replaced.
  const was = (name in drafts ? drafts[name].was : saved[name]?.text) ?? "";
  saved[name] = await api(`sections/${name}`, "PUT", { text, was });
  if (drafts[name]?.text === text) delete drafts[name];
  else if (name in drafts) Object.assign(drafts[name], { was: saved[name].text, blind: false }); // typed meanwhile
  draw();
  const warning = overridden(saved[name]);
  const lines = [warning ? `Saved, but not all of it applies.\n${warning}` : "Saved. New requests use it.", ...(saved[name].warnings ?? [])];
  showOutcome(warning || lines.length > 1 ? "warn" : "good", lines.join("\n"));
}

async function revert(name) {
  if (name in drafts && !confirm("Discard what you typed, and show the saved text?")) return showOutcome("", "");
  await load(); // first, so that an outage costs no text
  delete drafts[name];
  showOutcome("", "");
  draw();
}

function openSection(name) {
  opened = name;
  showOutcome("", "");
  draw();
}

fill($("sections"), Object.keys(SECTIONS).map((value) => Object.assign(button("", () => openSection(value)), { value })));
$("source").oninput = noteDraft;
$("validate").onclick = () => once(validate);
$("revert").onclick = () => once(revert);
$("editor").onsubmit = (event) => {
  event.preventDefault();
  once(save);
};
$("editor").onkeydown = (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  $("save").click();
};
$("example").onclick = () => {
  $("source").value = SECTIONS[opened].example;
  $("source").focus();
  noteDraft();
};
copies($("copy-example"), $("example-text"));
onbeforeunload = (event) => {
  if (Object.keys(drafts).length) event.preventDefault();
};
draw();

export default { name: "edit", title: "Rules", load };
