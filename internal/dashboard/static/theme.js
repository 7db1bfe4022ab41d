// The switch between light and dark. It follows the system until it is set otherwise.

import { $ } from "./dom.js";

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
applyTheme();
