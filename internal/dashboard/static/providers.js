// Each provider's health, as a row.

import { el } from "./dom.js";
import { clock } from "./format.js";

function health({ failing, last, problem }) {
  if (problem) return ["bad", "Not ready"];
  if (failing) return ["bad", "Failing"];
  if (!last) return ["none", "No answer yet"];
  if (last.error === "upstream_stream_failed") return ["warn", "Answer cut short"];
  if (last.status === 429) return ["warn", "Rate limited"];
  if (last.status === 401 || last.status === 403) return ["warn", "Key refused"];
  return last.status >= 500 ? ["warn", `Error ${last.status}`] : ["good", "Answering"];
}

export function providerRow(p) {
  const [hue, label] = health(p);
  const about = p.local ? "local" : p.has_key ? "cloud" : "cloud, no key of its own";
  return el("li", "", el("span", "", p.name, el("small", "", about, p.last && `, last at ${clock(p.last.time)}`), el("small", "", p.problem)), el("span", `status ${hue}`, label));
}
