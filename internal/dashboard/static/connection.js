// Asks for the proxy's state every second, which also shows whether it is there.

import { api, giveUp, Locked } from "./api.js";

// The proxy itself may wait two seconds for the local model.
const PATIENCE = 3500;

// query holds the parameters of /api/state.
export const query = { span: "10m", team: "" };

let listeners;
let latest = 0;

// watch calls on.state with each state, and on.locked or on.offline with each failure.
export async function watch(on) {
  listeners = on;
  const poll = () => !document.hidden && !on.resting() && refresh();
  document.addEventListener("visibilitychange", poll);
  await refresh();
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    await poll();
  }
}

export async function refresh() {
  const turn = ++latest;
  const timer = setTimeout(giveUp, PATIENCE);
  let state, failure;
  try {
    state = await api(`state?${new URLSearchParams(query)}`);
  } catch (error) {
    failure = error;
  }
  clearTimeout(timer);
  if (turn !== latest) return;
  if (failure instanceof Locked) listeners.locked();
  else if (failure) listeners.offline(failure);
  else listeners.state(state);
}
