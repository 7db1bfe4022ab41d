// Shows one page at a time, and tells it how the proxy is.
//
// To add a page, write a module like config.js and list it in PAGES. A page has a name and a title, and may have:
//   load(section)  fetches and draws. It is called when the page opens, when the configuration has changed, and after an outage.
//   update(state)  gets /api/state every second, also while another page is open.
//   offline()      is called when the proxy stops answering.
// Its section is #page-NAME in index.html, or else an empty one that is made here.

import { Locked, Offline } from "./api.js";
import config from "./config.js";
import { refresh, watch } from "./connection.js";
import { $, el, fill, notify, setText } from "./dom.js";
import { knowRouters } from "./explain.js";
import { listed } from "./format.js";
import memory from "./memory.js";
import overview from "./overview.js";
import playground from "./playground.js";
import rules from "./rules.js";
import "./theme.js";

const PAGES = [overview, playground, rules, memory, config];

let loadedFor = ""; // the process and configuration that the open page shows

const sectionOf = (page) => $(`page-${page.name}`);
const openPage = () => PAGES.find(({ name }) => location.hash === `#${name}`) ?? PAGES[0];

function show(shown) {
  for (const page of PAGES) sectionOf(page).hidden = page !== shown;
  for (const link of $("pages").children) link.ariaCurrent = link.hash === `#${shown?.name}` ? "page" : null;
}

async function load() {
  const page = openPage();
  notify($("page-error"), "bad", "");
  try {
    await page.load?.(sectionOf(page));
  } catch (error) {
    loadedFor = ""; // so that the next state tries again
    if (!(error instanceof Offline || error instanceof Locked)) notify($("page-error"), "bad", error.message);
  }
}

function showStatus(hue, label, problem) {
  $("live").className = `status ${hue}`;
  setText($("live"), label);
  notify($("alert"), "bad", problem);
}

function observeWarning({ observes, teams }) {
  const observing = teams.filter((team) => team.observes).map(({ name }) => name);
  const who = [...observing.map((name) => `team ${name}`), ...(observes ? ["clients without a team"] : [])];
  if (!who.length) return "";
  const scope = observes && observing.length === teams.length ? "" : ` for ${listed(who)}`;
  return `Observe mode: nothing is protected${scope}. Requests go to the provider as they came, and sluice only records what it would have done.`;
}

function onState(state) {
  showStatus("good", "Live", state.reload_error && `The config was not reloaded, and the old one still runs.\n${state.reload_error}`);
  notify($("observing"), "warn", observeWarning(state));
  knowRouters(state.routers ?? []);
  for (const page of PAGES) page.update?.(state);
  if (loadedFor === state.started + state.config) return;
  loadedFor = state.started + state.config;
  show(openPage());
  load();
}

function onOffline(error) {
  showStatus("bad", "Offline", `${error.message} What you see may be out of date. Trying again.`);
  loadedFor = "";
  show(openPage());
  for (const page of PAGES) page.offline?.();
}

function onLocked() {
  showStatus("none", "Locked");
  loadedFor = "";
  show(null);
  $("login").hidden = false;
  $("login-error").hidden = !sessionStorage.getItem("token");
  $("token").focus();
}

$("login").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", $("token").value.trim());
  $("token").value = "";
  $("login").hidden = true;
  refresh();
};

onhashchange = () => {
  if (!$("login").hidden) return;
  show(openPage());
  load();
};

for (const page of PAGES.filter((page) => !sectionOf(page))) {
  document.querySelector("main").append(Object.assign(el("section"), { id: `page-${page.name}`, ariaLabel: page.title, hidden: true }));
}
fill($("pages"), PAGES.map(({ name, title }) => Object.assign(el("a", "", title), { href: `#${name}` })));
watch({ state: onState, offline: onOffline, locked: onLocked, resting: () => !$("login").hidden });
