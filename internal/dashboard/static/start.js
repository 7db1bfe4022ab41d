// The card that says how to connect an app.

import { $, copies, setText } from "./dom.js";

let hadTraffic;

export function drawStart({ base_url: url, needs_key: needsKey, requests }) {
  setText($("base-url"), url);
  setText($("first-request"), [
    `curl ${url}/chat/completions`,
    `-H "Authorization: Bearer $${needsKey ? "CLIENT_KEY" : "OPENAI_API_KEY"}"`,
    `-H "Content-Type: application/json"`,
    `-d '{"model": "auto", "messages": [{"role": "user", "content": "Say hello to ana@ruiz.example"}]}'`,
  ].join(" \\\n  "));
  const key = needsKey ? "CLIENT_KEY stands for a key from auth.keys, or a token from your issuer." : "The app keeps its own API key.";
  setText($("start-help"), `${key} Anthropic's SDKs and Claude Code take this address without /v1. Behind a container's or a cluster's port mapping, use the outside port.`);
  const hasTraffic = requests > 0;
  if (hasTraffic !== hadTraffic) $("start-more").open = !hasTraffic; // after that it is the user's to open
  hadTraffic = hasTraffic;
}

copies($("copy-url"), $("base-url"));
copies($("copy-request"), $("first-request"));
