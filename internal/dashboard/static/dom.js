// The page is built from nodes and never from markup, so every value stays text.

export const $ = (id) => document.getElementById(id);

// el leaves out children that are empty, so that `condition && child` can stand among them.
export function el(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

// fill takes a list, which may be longer than a call can have arguments.
export function fill(node, children) {
  const all = document.createDocumentFragment();
  for (const child of children) if (child) all.append(child);
  node.replaceChildren(all);
}

// button ignores the second half of a double click, which may land on a button that has only just appeared.
export function button(label, action) {
  return Object.assign(el("button", "", label), { type: "button", onclick: ({ detail: clicks }) => void (clicks < 2 && action()) });
}

export function press(group, value) {
  for (const choice of group.children) choice.ariaPressed = choice.value === value;
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text; // or a screen reader would say it again
}

// notify puts text in a notice, which is hidden while it has none.
export function notify(node, hue, text) {
  node.className = `notice ${hue}`;
  setText(node, text || "");
}

// table takes columns as [heading, cell of a row]. All but the first hold numbers.
export function table(columns, rows) {
  const line = (tag, cells) => el("tr", "", ...cells.map((cell, i) => el(tag, i ? "number" : "", cell)));
  return el("table", "",
    el("thead", "", line("th", columns.map(([heading]) => heading))),
    el("tbody", "", ...rows.map((row) => line("td", columns.map(([, cell]) => cell(row))))),
  );
}

// offerTeams keeps a select's options in step with the configuration, and hides its label where there are no teams.
export function offerTeams(select, noTeam, teams) {
  const names = ["", ...teams.map(({ name }) => name)];
  select.closest("label").hidden = !teams.length;
  if (JSON.stringify(names) === JSON.stringify([...select.options].map(({ value }) => value))) return;
  const chosen = select.value;
  fill(select, names.map((name) => new Option(name || noTeam, name, false, name === chosen)));
}

// copies makes a button copy a node's text. Browsers offer the clipboard only on localhost and over HTTPS.
export function copies(control, node) {
  const label = control.textContent;
  control.onclick = async () => {
    try {
      await navigator.clipboard.writeText(node.textContent);
      control.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(node);
      control.textContent = "Selected";
    }
    setTimeout(() => (control.textContent = label), 1500);
  };
}
