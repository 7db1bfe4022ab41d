// The Config page: the configuration as it takes effect.

import { api } from "./api.js";
import { $, el, fill } from "./dom.js";

async function load() {
  const { file, yaml } = await api("config");
  $("config-file").textContent = file || "no config file";
  fill($("yaml"), yaml.split(/(^[ -]*[\w./-]+:(?= |$))/m).map((part, i) => (i % 2 ? el("b", "", part) : part)));
}

export default { name: "config", title: "Config", load };
