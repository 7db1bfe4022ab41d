// Says in sentences why a request went where it did. The audit log and the headers keep the short form.

import { ordinal, plural } from "./format.js";

const PLACES = { user_message: "", tool_call: ", a tool call", tool_result: ", a tool's result" };

const ERRORS = {
  ambiguous_team: "It was refused, because its token names more than one team.",
  budget_exceeded: "It was refused, because its budget is spent.",
  budget_reserved: "It was refused, because the requests under way may use up its budget.",
  client_left: "The app hung up before the answer was complete.",
  context_length_exceeded: "It is too long for the model.",
  detection_failed: "It was refused, because a detector failed and sluice could not be sure what it holds.",
  expired_api_key: "It was refused, because its key has expired.",
  history_unavailable: "It was refused, because it names earlier turns that its model cannot get.",
  invalid_api_key: "It was refused, because its key is missing or not accepted.",
  invalid_token: "It was refused, because its token is not accepted.",
  issuer_unavailable: "It was refused, because the keys of its token's issuer could not be fetched.",
  local_model_busy: "It was refused, because the local model's queue is full.",
  local_model_unavailable: "It was refused, because it must stay local and the local model is not ready.",
  model_not_allowed: "It was refused, because its team may not use that model.",
  model_not_priced: "It was refused, because a budget applies and the model has no price.",
  object_not_found: "It was refused, because it names a file or another object that is not its team's.",
  ownership_unknown: "It was refused, because sluice could not check whose objects it names.",
  rate_limit_exceeded: "It was refused, because the client is over its rate limit.",
  store_required: "It was refused, because files and stored responses need store.url when there are teams.",
  store_unavailable: "It was refused, because the store does not answer.",
  unknown_team: "It was refused, because its token names no team that is configured.",
  upstream_failed: "The provider gave no usable answer.",
  upstream_stream_failed: "The provider broke off its answer.",
  upstream_timeout: "The provider did not answer in time.",
};

// Reasons that no finding and no router stands behind.
const REASONS = {
  "privacy: a value that was found before": "It is S2 because it holds a value that was found in an earlier request.",
  "memory: a value in a recalled note": "It is S2 because a note from memory holds a value.",
  "memory: an answer drew on S3 records": "It is S3 because it holds an answer that drew on private memories.",
  "memory: an answer drew on S3 records, and is withheld": "An answer that drew on private memories was left out.",
};
const RATERS = { classifier: "The classifier", judge: "The local model", tuned: "The tuned classifier" };

// A router's name may hold the marks that divide a reason. Former names stay, for the requests from before a reload.
const routers = new Set();
export const knowRouters = (names) => names.forEach((name) => routers.add(name));

function partsOf(reason) {
  const pieces = reason ? reason.split("; ") : [];
  const parts = [];
  while (pieces.length) {
    let n = pieces.length;
    while (n > 1 && !routers.has(pieces.slice(0, n).join("; "))) n--;
    parts.push(pieces.splice(0, n).join("; "));
  }
  return parts;
}

const spaced = (code) => code.replaceAll("_", " ");

function finding([, kind = "something private", rule, message, source, withheld], { level }) {
  const place = message ? `in the ${ordinal(Number(message) + 1)} message${PLACES[source] ?? `, ${spaced(source)}`}` : "outside the messages";
  const found = `rule “${rule}” found ${kind} ${place}`;
  return withheld ? `The ${found}, so that passage is withheld.` : `It is ${level} because the ${found}.`;
}

function choice(who, why, setsLevel, decision) {
  if (decision.blocked) return `${who} ${decision.observed ? "would have blocked" : "blocked"} it${why}.`;
  return setsLevel ? `${who} set the level to ${decision.level}${why}.` : `${who} chose its tier or model${why}.`;
}

// A reason has parts, "NAME" or "NAME: DETAIL": who set the level, and who chose the tier or the model.
function part(text, setsLevel, decision) {
  if (routers.has(text)) return choice(`The router “${text}”`, "", setsLevel, decision);
  if (Object.hasOwn(REASONS, text)) return REASONS[text];
  const [, before, turns] = text.match(/^(.*)[:,] earlier S3 turns withheld: (\d+)$/) ?? [];
  if (turns) return `${before.includes(": ") ? `${part(before, setsLevel, decision)} ` : ""}It goes without ${plural(Number(turns), "earlier private turn")}.`;
  const [, name, detail = ""] = text.match(/^(.*?)(?:: (.*))?$/s);
  if (detail && Object.hasOwn(RATERS, name)) return `${RATERS[name]} rated it ${detail}.`;
  const found = detail.match(/^(?:(\S+) )?by (.+?) in (?:message (\d+) \((\w+)\)|[\w ]+)(, withheld)?$/);
  if (found) return finding(found, decision);
  if (detail && ["privacy", "detector"].includes(name)) return `The privacy rules say: ${detail}.`;
  const who = name === "header" ? "An X-Sluice header from the app" : `The router “${name}”`;
  if (name === "header" && !setsLevel && !decision.blocked) return `${who} set the tier to ${decision.tier}.`;
  return choice(who, detail ? ` (${detail})` : "", setsLevel, decision);
}

// explainReason takes a playground report, or what explainRequest makes of a request.
export function explainReason(decision) {
  const parts = partsOf(decision.reason);
  const levelBy = decision.level === "S1" ? -1 : parts.findIndex((text) => !text.endsWith("is withheld"));
  return parts.map((text, index) => part(text, index === levelBy, decision)).join(" ");
}

function refusalBy({ provider, status }) {
  if (!status) return `${provider} gave no answer`;
  if (status === 401 || status === 403) return `${provider} refused its key`;
  if (status === 429) return `${provider} was rate limited`;
  return status < 400 ? `${provider} sent an error in its stream` : `${provider} answered with status ${status}`;
}

function failover({ failovers, sent = [], model, status }) {
  if (!failovers) return "";
  const failed = status < 400 ? sent.slice(0, -1) : sent;
  const causes = [...new Set(failed.map(refusalBy))].join("; ") || "an earlier model could not be reached";
  return status < 400 ? `It went on to ${model}, because ${causes}.` : `Every model failed: ${causes}.`;
}

function failure({ error, status, failovers, sent = [] }) {
  if (error === "blocked") return "It was not sent.";
  if (error) return ERRORS[error] ?? `It failed: ${spaced(error)}.`;
  return status >= 400 && !failovers && sent.length ? `It failed, because ${refusalBy(sent.at(-1))}.` : "";
}

function observed({ observed, level, sent }, blocked) {
  if (!observed || !sent) return "";
  const would = blocked ? "it would have been blocked" : { S3: "it would have stayed local", S2: "its values would have been hidden" }[level];
  return `It was sent as it came${would ? `; ${would}` : ""}.`;
}

// explainRequest takes an entry of the recent decisions.
export function explainRequest(r) {
  const blocked = Boolean(r.error === "blocked" || r.actions?.includes("blocked"));
  // An S3 request on a route that no local model serves is refused with the same code, but no router blocked it.
  const byRouter = blocked && (r.level !== "S3" || /\/(completions|responses|messages)$/.test(r.route));
  const sentences = [explainReason({ ...r, reason: r.rule, blocked: byRouter }), observed(r, blocked), failover(r), failure(r)];
  return sentences.filter(Boolean).join(" ") || "It needed no decision.";
}
