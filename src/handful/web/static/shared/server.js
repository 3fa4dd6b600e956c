// Requests, and the server's state, which is kept fresh.

import { pause, stored } from "./dom.js";

const POLL_MILLISECONDS = { busy: 400, idle: 1500 };
const OFFLINE = "The server does not answer. Start it again, and this page will go on.";
const SERVES_ANOTHER = 409;

/** Set just before the page reloads itself, to what it had been showing. */
export const formerTitle = stored("sessionStorage", "former title");

export const server = { state: null, trouble: null, replaced: false };
const listeners = new Set();

class RequestError extends Error {
  /** `status` is 0 if there was no reply. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export async function request(path, body) {
  const json = body !== undefined && !(body instanceof Blob);
  const response = await fetch(path, {
    method: body === undefined ? "GET" : "POST",
    headers: {
      ...(json && { "Content-Type": "application/json" }),
      ...(server.state && { "Handful-Served": server.state.served.id }),
    },
    body: json ? JSON.stringify(body) : body,
  }).catch(() => Promise.reject(new RequestError(OFFLINE, 0)));
  if (response.status === SERVES_ANOTHER) return startAfresh();
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw new RequestError(error, response.status);
}

export const ask = async (path, body) => (await request(path, body)).json();

/** Nothing on this page belongs to what the address now serves. */
function startAfresh() {
  server.replaced = true;
  formerTitle.set(server.state.served.title);
  history.replaceState(null, "", location.pathname);
  location.reload();
  return new Promise(() => {});
}

export function onChange(listener) {
  listeners.add(listener);
}

export function changed() {
  if (server.state) for (const listener of listeners) listener(server.state);
}

let latest = 0;
let timer;

/** Take a state that is newer than any that has been asked for so far. */
export function adopt(state, trouble = null) {
  latest++;
  Object.assign(server, { state, trouble });
  clearTimeout(timer);
  const busy = trouble || state.settled === false;
  timer = setTimeout(refresh, POLL_MILLISECONDS[busy ? "busy" : "idle"]);
  changed();
}

export async function refresh() {
  const mine = ++latest;
  const outcome = await ask("state").then(
    (state) => [state],
    (error) => [server.state, error.message],
  );
  if (mine === latest) adopt(...outcome);
}

export async function connected() {
  await refresh();
  while (server.trouble || !server.state) await pause(POLL_MILLISECONDS.busy);
}
