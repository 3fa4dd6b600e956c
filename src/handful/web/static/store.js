// The server's state, kept fresh, and the little that only this page knows.

const IDLE_MILLISECONDS = 2000;

export const store = {
  state: null,
  trouble: null,  // why the state could not be had
  uploading: null,
  tried: [],  // the photos that a saved model was asked about, as the server keeps none
  dismissed: new Set(),  // ids of photos that are on their way elsewhere
  trusted: new Set(),  // ids of suspects that the user vouched for
  onchange() {},
};

export const staying = (photos = []) => photos.filter(({ id }) => !store.dismissed.has(id));

export async function request(path, body) {
  const json = body !== undefined && !(body instanceof Blob);
  const response = await fetch(path, {
    method: body === undefined ? "GET" : "POST",
    headers: json ? { "Content-Type": "application/json" } : {},
    body: json ? JSON.stringify(body) : body,
  }).catch(() => Promise.reject(new Error("the server does not answer. Start it again, and this page will go on")));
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
  const reply = request(`state?wait=${wait}`).then((response) => response.json());
  const [state, error] = await reply.then((value) => [value], (reason) => [null, reason]);
  if (mine !== latest) return;
  store.trouble = error?.message;
  store.state = state ?? store.state;
  store.onchange();
  if (state?.progress) refresh(true);
  else timer = setTimeout(refresh, IDLE_MILLISECONDS);
}
