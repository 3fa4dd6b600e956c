// Everything that the user can do to the folder.

import { $, h } from "./dom.js";
import { announce, complain, forgive } from "./messages.js";
import { post, refresh, request, store } from "./store.js";

// Edits run in the order in which they were made, however fast the keys come.
let queue = Promise.resolve();
function enqueue(work) {
  forgive();
  return (queue = queue.then(work).catch(complain));
}

function edit(path, body, photo) {
  if (photo) store.dismissed.add(photo.id);
  store.onchange();
  return enqueue(async () => {
    try {
      await post(path, body).finally(() => refresh());
    } catch (error) {
      store.dismissed.delete(photo?.id);
      store.onchange();
      throw error;
    }
    announce(`${store.state.last_edit}.`, undo);
    return true;
  });
}

export const move = (photo, label) => edit(`photos/${photo.id}/move`, { label }, photo);
export const remove = (photo) => edit(`photos/${photo.id}/remove`, {}, photo);
export const restore = (photo) => edit(`photos/${photo.id}/restore`, {}, photo);
export const createClass = (name) => edit("classes/create", { name });
export const removeClass = (name) => edit("classes/remove", { name });

// Photos that are on their way to a class follow it to its new name.
const renamed = new Map();
export async function renameClass(name, to) {
  if (await edit("classes/rename", { name, to })) renamed.set(name, to);
}
const isClass = (label) => store.state.classes.some(({ name }) => name === label);

export function undo() {
  return enqueue(async () => {
    const before = new Set(store.state.unsorted.map(({ id }) => id));
    announce(`Undone: ${await post("undo")}.`);
    await refresh();
    const returned = [...$("unsorted").children].find(({ photo }) => photo && !before.has(photo.id));
    returned?.focus();
  });
}

// Into a class, which is created if it is new, or with no label to be sorted.
export async function upload(files, label = null) {
  const waiting = [...files];
  await enqueue(() => {});
  if (label !== null && !isClass(label) && !renamed.has(label) && !(await createClass(label))) return;
  const tally = (store.uploading ??= { done: 0, total: 0 });
  tally.total += waiting.length;
  const batch = Math.random();
  let sent = 0;
  async function work() {
    for (let file; (file = waiting.shift()); ) {
      await queue;
      await send(file, isClass(label) ? label : renamed.get(label), batch).then(() => sent++, complain);
      if (++tally.done === tally.total) store.uploading = null;
      store.onchange();
    }
  }
  const known = photoCount();
  store.onchange();
  await Promise.all([work(), work()]);
  await refresh();
  if (!sent || !store.state.editable) return;
  if (photoCount() === known) announce("Those photos were there already.");
  else announce(`${store.state.last_edit}.`, undo);
}

function photoCount() {
  const { classes, unsorted = [] } = store.state;
  return classes.reduce((sum, { count }) => sum + count, unsorted.length);
}

async function send(file, label, batch) {
  const { editable, max_megabytes } = store.state;
  if (file.size > max_megabytes * 1e6) {
    throw new Error(`cannot add ${file.name}: it is over the limit of ${max_megabytes} MB`);
  }
  const query = new URLSearchParams({ name: file.name, batch, ...(label && { label }) });
  const reply = await post(`${editable ? "photos" : "predict"}?${query}`, file);
  if (!editable) {
    const url = URL.createObjectURL(file);
    store.tried.push({ id: url, url, name: file.name, answer: reply });
  } else if (!label && !store.state.unsorted.some(({ id }) => id === reply.id)) {
    store.state.unsorted.unshift(reply);
  }
}

export async function download(name, path, body) {
  announce(`Preparing ${name}…`);
  await enqueue(() => {});
  try {
    const href = URL.createObjectURL(await (await request(path, body)).blob());
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    announce(`Downloaded ${name}.`);
  } catch (error) {
    complain(error);
  }
}
