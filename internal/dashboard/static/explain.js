// Says in sentences why a request went where it did. The audit log and the headers keep the short form.

import { ordinal } from "./format.js";

const PLACES = { user_message: "", tool_call: ", a tool call", tool_result: ", a tool's result" };

const ERRORS = {
  ambiguous_team: "It was refused, because its token names more than one team.",
  budget_exceeded: "It was refused, because its budget is spent.",
  budget_reserved: "It was refused, because the requests under way may use up its budget.",
  client_left: "The app hung up before the answer was complete.",
  context_length_exceeded: "It is too long for the model.",
  detection_failed: "It was refused, because a detector failed and sluice could not be sure what it holds.",
  expired_api_key: "It was refused, because its key has expired.",
  invalid_api_key: "It was refused, because its key is missing or not accepted.",
  local_model_busy: "It was refused, because the local model's queue is full.",
  local_model_unavailable: "It was refused, because it must stay local and the local model is not ready.",
  model_not_allowed: "It was refused, because its team may not use that model.",
  model_not_priced: "It was refused, because a budget applies and the model has no price.",
  object_not_found: "It was refused, because it names a file or another object that is not its team's.",
  rate_limit_exceeded: "It was refused, because the client is over its rate limit.",
  unknown_team: "It was refused, because its token names no team that is configured.",
  upstream_failed: "The provider gave no usable answer.",
  upstream_stream_failed: "The provider broke off its answer.",
  upstream_timeout: "The provider did not answer in time.",
};

const spaced = (code) => code.replaceAll("_", " ");

function finding(detail, { level }) {
  const [, kind, rule, message, source, more] = detail.match(/^(?:(\S+) )?by (\S+) in (?:message (\d+) \((\w+)\)|[\w ]+)(.*)$/) ?? [];
  if (!rule) return `The privacy rules say: ${detail}.`;
  const place = message ? `in the ${ordinal(Number(message) + 1)} message${PLACES[source] ?? `, ${spaced(source)}`}` : "outside the messages";
  return `It is ${level} because the rule “${rule}” found ${kind ?? "something private"} ${place}${more}.`;
}

// A reason has up to two parts, "NAME" or "NAME: DETAIL": who set the level, and who chose the tier or the model.
function part(text, index, decision) {
  const [, name, detail] = text.match(/^(.*?)(?:: (.*))?$/s);
  if (name === "classifier") return `The classifier rated it ${detail}.`;
  if (name === "judge") return `The local model rated it ${detail}.`;
  if (detail && (["privacy", "detector"].includes(name) || / ?by \S+ in /.test(detail))) return finding(detail, decision);
  const who = name === "header" ? "An X-Sluice header from the app" : `The router “${name}”`;
  const why = detail ? ` (${detail})` : "";
  if (decision.blocked) return `${who} ${decision.observed ? "would have blocked" : "blocked"} it${why}.`;
  if (index === 0 && decision.level !== "S1") return `${who} set the level to ${decision.level}${why}.`;
  return name === "header" ? `${who} set the tier to ${decision.tier}.` : `${who} chose its tier or model${why}.`;
}

// explainReason takes a playground report, or what explainRequest makes of a request.
export function explainReason(decision) {
  const parts = decision.reason ? decision.reason.split("; ") : [];
  return parts.map((text, index) => part(text, index, decision)).join(" ");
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
  // An S3 request that no local model serves is refused with the same code, but nobody voted to block it.
  const sentences = [explainReason({ ...r, reason: r.rule, blocked: blocked && r.level !== "S3" }), observed(r, blocked), failover(r), failure(r)];
  return sentences.filter(Boolean).join(" ") || "It needed no decision.";
}
