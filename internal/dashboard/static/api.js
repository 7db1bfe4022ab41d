// Calls to the dashboard's API.

// Offline is thrown where sluice gave no answer, and Locked where it wants the token.
export class Offline extends Error {}
export class Locked extends Error {}

let waiting = new AbortController();

// giveUp ends the calls under way. A suspended proxy would otherwise leave them open for minutes.
export function giveUp() {
  waiting.abort();
  waiting = new AbortController();
}

export async function api(path, method = "GET", body) {
  const token = sessionStorage.getItem("token");
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  let response, answer;
  try {
    response = await fetch(`api/${path}`, { method, headers, body: JSON.stringify(body), signal: waiting.signal });
    answer = await response.json();
  } catch {
    throw new Offline("sluice does not answer.");
  }
  if (response.status === 401) throw new Locked(answer.error?.message);
  if (!response.ok) throw new Error(answer.error?.message ?? `The answer has status ${response.status}.`);
  return answer;
}
