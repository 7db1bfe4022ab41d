// The page is built from nodes and never from markup, so every value stays text.

const $ = (id) => document.getElementById(id);

function el(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

// fill takes a list, which may be longer than a call can have arguments.
function fill(node, children) {
  const all = document.createDocumentFragment();
  for (const child of children) all.append(child);
  node.replaceChildren(all);
}

function button(label, onclick) {
  return Object.assign(el("button", "", label), { type: "button", onclick });
}

function press(group, value) {
  for (const choice of group.children) choice.ariaPressed = choice.value === value;
}

async function api(path, method = "GET", body) {
  const token = sessionStorage.getItem("token");
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`api/${path}`, { method, headers, body: JSON.stringify(body) });
  const answer = await response.json();
  if (response.status === 401) askForToken(Boolean(token));
  if (!response.ok) throw new Error(answer.error.message);
  return answer;
}

// Spelling

const count = (n) => n.toLocaleString("en", n < 100000 ? {} : { notation: "compact", maximumFractionDigits: 1 });
const percent = (part, whole) => `${Math.round((100 * part) / whole)}%`;
const words = (name) => name[0] + name.slice(1).toLowerCase();
const clock = (time, seconds) => new Date(time).toLocaleTimeString([], { hourCycle: "h23", timeStyle: seconds ? "medium" : "short" });
const delay = (us) => (us < 1000 ? `${us} µs` : `${(us / 1000).toFixed(1)} ms`);

function dollars(amount) {
  const digits = amount && Math.abs(amount) < 0.1 ? { maximumSignificantDigits: 2 } : {};
  return amount.toLocaleString("en", { style: "currency", currency: "USD", ...digits });
}

// Overview

// A chart's series are [name, label]. The first, with no name, shows only if it has requests.
const LEVELS = [["", "Not read"], ["S1", "S1 unchanged"], ["S2", "S2 markers"], ["S3", "S3 local"]];
const tierSeries = (tiers) => [["", "None"], ...tiers.map((tier) => [tier, words(tier)])];
let span = "10m";
let drawn = "";

function drawFigures({ sums, recent, shadow, started }) {
  const figure = (title, value, note, hue) => el("div", "card", el("dt", "", title), el("dd", "", el("b", hue, value), el("small", "", note)));
  const money = (amount, known) => (known || !(sums.priced + sums.unpriced) ? dollars(amount) : "Unknown");
  const delays = recent.map((r) => r.added_us).filter(Boolean).sort((a, b) => a - b);
  const since = new Date(started).toLocaleString([], { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  const share = sums.baseline ? `${percent(sums.saved, sums.baseline)} of ${dollars(sums.baseline)} without routing` : "against the models that apps named";
  fill($("figures"), [
    shadow
      ? figure("Would save", money(sums.shadow_saved, sums.priced), "with routing.shadow off", "good")
      : figure("Saved", money(sums.saved, sums.compared), share, sums.saved < 0 ? "bad" : "good"),
    figure("Spent", money(sums.spent, sums.priced), sums.unpriced ? `and ${count(sums.unpriced)} of unknown cost` : `${count(sums.input_tokens + sums.output_tokens)} tokens`),
    figure("Requests", count(sums.requests), `${count(sums.failed)} failed, since ${since}`),
    figure("Values hidden", count(sums.redactions), `${count(sums.s2)} requests at S2${sums.unscanned ? `; files unscanned: ${count(sums.unscanned)}` : ""}`),
    figure("Kept off the cloud", count(sums.s3), "requests at S3"),
    figure("Added delay", delays.length ? delay(delays[delays.length >> 1]) : "–", "median of recent requests"),
  ]);
}

function drawChart(key, title, series, { bars, step }) {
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

function decisionRow(r) {
  const badges = [
    ...Object.entries(r.kinds ?? {}).map(([kind, n]) => el("span", "badge none", n > 1 ? `${kind} ×${n}` : kind)),
    ...(r.actions ?? []).map((action) => el("span", "badge bad", action.replaceAll("_", " ").replace(":", ": "))),
    r.unscanned ? el("span", "badge warn", `${r.unscanned} unscanned`) : null,
    r.converted ? el("span", "badge none", `${r.converted} converted`) : null,
    r.failovers ? el("span", "badge warn", "failover") : null,
  ];
  const moved = r.shadow ? `would be ${r.shadow}` : r.requested !== r.model && `asked for ${r.requested}`;
  const row = el("tr", "",
    el("td", "", clock(r.time, true), r.client && el("small", "", r.client)),
    el("td", "", r.level ? el("span", `badge ${r.level}`, r.level) : "–"),
    el("td", "", r.tier ? words(r.tier) : "–"),
    el("td", "", r.model ?? r.route, moved && el("small", "", moved)),
    el("td", "why", ...badges, el("small", "", r.rule)),
    el("td", "number", r.cost !== null ? dollars(r.cost) : r.model && r.status < 400 ? "unknown" : "–"),
    el("td", r.status >= 400 || r.error ? "number bad" : "number", r.status, r.error && el("small", "", r.error)),
  );
  row.title = `${r.route}, request ${r.id}`;
  return row;
}

function health({ failing, last, problem }) {
  if (problem) return ["bad", "Not ready"];
  if (failing) return ["bad", "Failing"];
  if (!last) return ["none", "No answer yet"];
  if (last.error === "upstream_stream_failed") return ["warn", "Answer cut short"];
  if (last.status === 429) return ["warn", "Rate limited"];
  if (last.status === 401 || last.status === 403) return ["warn", "Key refused"];
  return last.status >= 500 ? ["warn", `Error ${last.status}`] : ["good", "Answering"];
}

function providerRow(p) {
  const [hue, label] = health(p);
  const about = p.local ? "local" : p.has_key ? "cloud" : "cloud, no key of its own";
  return el("li", "", el("span", "", p.name, el("small", "", about, p.last && `, last at ${clock(p.last.time)}`), el("small", "", p.problem)), el("span", `status ${hue}`, label));
}

function drawKinds(kinds) {
  const sorted = Object.entries(kinds).sort((a, b) => b[1] - a[1]);
  fill($("kinds"), sorted.length ? sorted.map(([kind, n]) => {
    const meter = el("i");
    meter.style.width = percent(n, sorted[0][1]);
    return el("li", "", el("span", "", kind), el("span", "meter", meter), el("span", "number", count(n)));
  }) : [el("li", "hint", "None yet.")]);
}

function setText(node, text) {
  if (node.textContent !== text) node.textContent = text; // or a screen reader would say it again
}

function showStatus(hue, label, problem) {
  $("live").className = `status ${hue}`;
  setText($("live"), label);
  setText($("alert"), problem || "");
  $("alert").hidden = !problem;
}

async function refresh() {
  let state;
  try {
    state = await api(`state?span=${span}`);
  } catch (error) {
    if (!$("login").hidden) return showStatus("none", "Locked");
    return showStatus("bad", "Offline", `sluice does not answer (${error.message}). Trying again.`);
  }
  const paused = $("pause").ariaPressed === "true";
  showStatus(paused ? "warn" : "good", paused ? "Paused" : "Live", state.reload_error && `The config was not reloaded, and the old one still runs.\n${state.reload_error}`);
  const text = JSON.stringify([state, paused]);
  if (text === drawn) return; // drawing would drop what the user has selected
  drawn = text;
  drawFigures(state);
  drawChart("levels", "By privacy level", LEVELS, state);
  drawChart("tiers", "By tier", tierSeries(state.tiers), state);
  drawKinds(state.kinds);
  fill($("providers"), state.providers.map(providerRow));
  if (paused) return;
  fill($("recent"), state.recent.map(decisionRow));
  $("no-traffic").hidden = state.recent.length > 0;
}

async function poll() {
  if (!document.hidden && $("login").hidden) await refresh();
  setTimeout(poll, 1000);
}

$("spans").onclick = ({ target }) => {
  if (!target.value) return;
  press($("spans"), (span = target.value));
  refresh();
};
$("pause").onclick = () => {
  $("pause").ariaPressed = $("pause").ariaPressed !== "true";
  refresh();
};

// Playground

const EXAMPLES = {
  Harmless: "What is the capital of Australia?",
  Personal: "Write a short reply to Maria Keller (maria.keller@fastmail.com, +49 151 2345 6789) and confirm the refund to IBAN DE89 3704 0044 0532 0130 00.",
  Private: "I can't log in to the staging box. My password is Tr0ub4dor&3, is something wrong with it?",
};
let checks = 0;
let typing;

function marked(text, { findings, level }) {
  const points = Array.from(text); // offsets count code points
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

function showReport(text, report, isFile) {
  const where = report.blocked ? "Blocked" : report.model ? `${report.local ? "Stays local" : "To the cloud"}: ${report.model}` : "No model would take it";
  fill($("verdict"), [
    el("p", "destination", where),
    el("p", "", el("span", `badge ${report.level}`, report.level), report.tier && el("span", `badge ${report.tier}`, words(report.tier)), el("small", "", report.reason)),
    el("p", "hint", report.refusal),
    ...(report.unscanned ? [el("p", "notice", `Some or all of this file is unscanned, because ${report.unread}.`)] : []),
  ]);
  fill($("marked"), report.findings.length ? marked(text, report) : [el("span", "hint", report.unscanned ? "No value in what could be read." : "No value to hide.")]);
  fill($("redacted"), report.level === "S3" || report.blocked || report.local
    ? [el("span", "hint", "Nothing. This text does not go to the cloud.")]
    : isFile && !report.findings.length ? [el("span", "hint", "The file, byte for byte.")]
    : (report.redacted ?? "").split(/(\[REDACTED:\w+:\w+\])/).map((part, i) => (i % 2 ? el("mark", "S1", part) : part)));
}

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(";base64,")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

// check shows the report on the chosen file, or else on the text.
async function check() {
  const text = $("text").value;
  const [file] = $("file").files;
  const turn = ++checks;
  const showOnly = (note) => {
    fill($("verdict"), [note]);
    fill($("marked"), []);
    fill($("redacted"), []);
  };
  if (file) showOnly(el("p", "hint", `Reading ${file.name}…`));
  else if (!text.trim()) return showOnly(el("p", "hint", "Type something, or pick an example."));
  try {
    const report = await (file ? api("check-file", "POST", { data: await base64(file) }) : api("check", "POST", { text }));
    if (turn === checks) showReport(file ? report.text ?? "" : text, report, Boolean(file));
  } catch (error) {
    if (turn === checks) showOnly(el("p", "notice bad", error.message));
  }
}

$("file").onchange = check;
$("drop").ondragover = (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
};
$("drop").ondrop = (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  $("file").files = event.dataTransfer.files;
  check();
};
$("text").oninput = () => {
  $("file").value = "";
  clearTimeout(typing);
  typing = setTimeout(check, 200);
};
fill($("examples"), Object.entries(EXAMPLES).map(([label, text]) => button(label, () => {
  $("text").value = text;
  $("file").value = "";
  check();
})));

// Rules and prompts

const LAYERS = " These are the file's own lines. They override defaults and presets; SLUICE_* variables override them.";
const SECTIONS = {
  privacy: ["Privacy rules", `What counts as private.${LAYERS}`,
    "privacy:\n  kinds:\n    IP: S1  # not private here\n  allow: [support@acme.example]\n  rules:\n    keywords:\n      S3: [Project Falcon]\n    patterns:\n      S2: ['EMP-\\d{6}']\n"],
  routers: ["Custom routers", `Expressions that redirect, raise or block a request.${LAYERS}`,
    "routers:\n  - name: long\n    when: chars > 10000\n    tier: COMPLEX\n"],
  routing: ["Tiers", `The model for each tier, or a list in failover order.${LAYERS}`,
    "routing:\n  tiers:\n    SIMPLE: openai/gpt-6-luna\n    MEDIUM: [openai/gpt-6.1-terra, openai/gpt-6-luna]\n"],
  guard: ["Guard prompt", "The system prompt that the local model gets with S3 requests. Empty adds none."],
  judge: ["Judge prompt", "What the local model is told when routing.judge asks it for a tier."],
  detector: ["Detector prompt", "What the local model is told when a checkpoint asks it for private values."],
};
const saved = {};
const drafts = {}; // edits that are not saved yet
let opened = "privacy";

function showOutcome(hue, text) {
  $("outcome").className = `notice ${hue}`;
  $("outcome").textContent = text;
}

function noteDraft() {
  if ($("source").value === saved[opened].text) delete drafts[opened];
  else drafts[opened] = $("source").value;
  for (const choice of $("sections").children) choice.textContent = SECTIONS[choice.value][0] + (choice.value in drafts ? " (edited)" : "");
  $("example").hidden = Boolean($("source").value || $("source").readOnly || !SECTIONS[opened][2]);
  showOutcome("", "");
}

function openSection(name) {
  const [title, help, example = ""] = SECTIONS[(opened = name)];
  const { text, file, read_only: readOnly } = saved[name];
  press($("sections"), name);
  $("section-title").textContent = title;
  $("section-help").textContent = help;
  $("section-file").textContent = file;
  $("read-only").textContent = `Read-only: ${readOnly}`;
  $("read-only").hidden = !readOnly;
  $("validate").disabled = $("save").disabled = Boolean(readOnly);
  Object.assign($("source"), { value: drafts[name] ?? text, readOnly: Boolean(readOnly), placeholder: example && `# Nothing is set in the file. For example:\n${example}` });
  noteDraft();
}

async function loadSections() {
  for (const section of (await api("sections")).sections) {
    if (!(section.name in drafts)) saved[section.name] = section; // a draft keeps the text that it started from
  }
  openSection(opened);
}

async function submit(save) {
  const name = opened;
  const body = { text: $("source").value, was: saved[name].text };
  showOutcome("", "Checking…");
  try {
    if (!save) {
      await api(`sections/${name}/validate`, "POST", body);
      return showOutcome("good", "Valid. Nothing is saved yet.");
    }
    saved[name] = await api(`sections/${name}`, "PUT", body);
    if (drafts[name] === body.text) delete drafts[name];
    openSection(opened);
    showOutcome("good", "Saved. New requests use it.");
  } catch (error) {
    showOutcome("bad", error.message);
  }
}

fill($("sections"), Object.keys(SECTIONS).map((value) => Object.assign(button(SECTIONS[value][0], () => openSection(value)), { value })));
$("source").oninput = noteDraft;
$("validate").onclick = () => submit(false);
$("editor").onsubmit = (event) => {
  event.preventDefault();
  submit(true);
};
$("editor").onkeydown = (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  $("save").click();
};
$("revert").onclick = () => {
  delete drafts[opened];
  loadSections().catch((error) => showOutcome("bad", error.message));
};
$("example").onclick = () => {
  $("source").value = SECTIONS[opened][2];
  $("source").focus();
  noteDraft();
};
onbeforeunload = (event) => {
  if (Object.keys(drafts).length) event.preventDefault();
};

// Config

async function loadConfig() {
  const { file, yaml } = await api("config");
  $("config-file").textContent = file || "no config file";
  fill($("yaml"), yaml.split(/(^[ -]*[\w./-]+:(?= |$))/m).map((part, i) => (i % 2 ? el("b", "", part) : part)));
}

// Pages, token and theme

const PAGES = { overview: refresh, playground: check, edit: loadSections, config: loadConfig };

function showPage(name) {
  for (const page of Object.keys(PAGES)) $(`page-${page}`).hidden = page !== name;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
}

function route() {
  if (!$("login").hidden) return;
  const name = Object.hasOwn(PAGES, location.hash.slice(1)) ? location.hash.slice(1) : "overview";
  showPage(name);
  PAGES[name]().catch(refresh); // which says what is wrong
}

function askForToken(wasWrong) {
  showPage("");
  $("login").hidden = false;
  $("login-error").hidden = !wasWrong;
  $("token").focus();
}

$("login").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", $("token").value.trim());
  $("token").value = "";
  $("login").hidden = true;
  route();
};

const system = matchMedia("(prefers-color-scheme: dark)");

function applyTheme() {
  const theme = localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme;
  $("theme").ariaPressed = theme === "dark";
}

$("theme").onclick = () => {
  const dark = $("theme").ariaPressed !== "true";
  if (dark === system.matches) localStorage.removeItem("theme");
  else localStorage.setItem("theme", dark ? "dark" : "light");
  applyTheme();
};
system.onchange = applyTheme;
onhashchange = route;
applyTheme();
route();
poll();
