// The Playground page: tries a text or a file as a request for a model, from a team.

import { api, Offline } from "./api.js";
import { $, button, fill, notify, offerTeams } from "./dom.js";
import { showNote, showReport } from "./verdict.js";

const EXAMPLES = {
  Harmless: "What is the capital of Australia?",
  Personal: "Write a short reply to Maria Keller (maria.keller@fastmail.com, +49 151 2345 6789) and confirm the refund to IBAN DE89 3704 0044 0532 0130 00.",
  Private: "I can't log in to the staging box. My password is Tr0ub4dor&3, is something wrong with it?",
};
const NO_VERDICT = "No verdict, because sluice does not answer. The text is checked once it is back.";

let checks = 0; // only the latest check's answer is shown
let typing;
let state = { teams: [] };

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(";base64,")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

// forget takes the verdict away at once, so that it never stands beside another text.
function forget(className, note) {
  clearTimeout(typing);
  showNote(className, note);
  return ++checks;
}

// check shows the report on the chosen file, or else on the text.
async function check() {
  const text = $("text").value;
  const [file] = $("file").files;
  if (!file && !text.trim()) return forget("hint", "Type something, or pick an example.");
  const turn = forget("hint", file ? `Reading ${file.name}…` : "Checking…");
  const trial = { model: $("model").value, team: $("team").value };
  try {
    const report = await (file ? api("check-file", "POST", { ...trial, data: await base64(file) }) : api("check", "POST", { ...trial, text }));
    const { observes } = state.teams.find(({ name }) => name === trial.team) ?? state;
    if (turn === checks) showReport(file ? report.text ?? "" : text, report, { isFile: Boolean(file), observes, allow });
  } catch (error) {
    if (turn === checks) showNote("notice bad", error instanceof Offline ? NO_VERDICT : error.message);
  }
}

function checkSoon() {
  forget("hint", "Checking…");
  notify($("allowed"), "", "");
  typing = setTimeout(check, 200);
}

async function allow(value) {
  for (const choice of $("allow").children) choice.disabled = true;
  try {
    const { key, file } = await api("allow", "POST", { text: value, team: $("team").value });
    notify($("allowed"), "good", `${value} is allowed from now on. To undo that, remove it from ${key} in ${file || "the configuration"}.`);
  } catch (error) {
    notify($("allowed"), "bad", error.message);
  }
  check();
}

async function load() {
  check();
  const { models } = await api("models");
  fill($("models"), models.map((name) => new Option(name)));
}

function update(latest) {
  state = latest;
  offerTeams($("team"), "No team", state.teams);
}

$("file").onchange = $("team").onchange = $("model").oninput = checkSoon;
$("text").oninput = () => {
  $("file").value = "";
  checkSoon();
};
$("drop").ondragover = (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
};
$("drop").ondrop = (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  $("file").files = event.dataTransfer.files;
  check();
};
fill($("examples"), Object.entries(EXAMPLES).map(([label, text]) => button(label, () => {
  $("text").value = text;
  $("file").value = "";
  check();
})));

export default { name: "playground", title: "Playground", load, update, offline: () => forget("notice bad", NO_VERDICT) };
