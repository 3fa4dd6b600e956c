// The server's state, kept fresh. The folder is the record, so the page holds nothing of its own.

const IDLE_MILLISECONDS = 2000;

export const store = { state: null, offline: false, uploading: null, tried: [], onchange() {} };

export async function request(path, body) {
  const json = body !== undefined && !(body instanceof Blob);
  const response = await fetch(path, {
    method: body === undefined ? "GET" : "POST",
    headers: json ? { "Content-Type": "application/json" } : {},
    body: json ? JSON.stringify(body) : body,
  }).catch(() => Promise.reject(new Error("the server does not answer")));
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export const post = async (path, body = {}) => (await request(path, body)).json();

let latest = 0;
let timer;

// While the model is behind, the server holds each request until it has caught up or has progress.
export async function refresh(wait = false) {
  clearTimeout(timer);
  const mine = ++latest;
  const state = await request(`state?wait=${wait}`).then((reply) => reply.json()).catch(() => null);
  if (mine !== latest) return;
  store.offline = !state;
  store.state = state ?? store.state;
  store.onchange();
  if (state?.progress) refresh(true);
  else timer = setTimeout(refresh, IDLE_MILLISECONDS);
}
