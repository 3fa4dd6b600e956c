// Everything that the user can do to the folder.

import { $, counted, fileName, h } from "./dom.js";
import { announce, attempt, complain } from "./messages.js";
import { post, refresh, request, store } from "./store.js";

// A photo's id changes when it moves, and an earlier step's undo must still find it.
const movedTo = new Map();
function current(id) {
  return movedTo.has(id) ? current(movedTo.get(id)) : id;
}
async function send(id, verb, body) {
  const moved = await post(`photos/${id}/${verb}`, body);
  movedTo.delete(moved.id);
  if (moved.id !== id) movedTo.set(id, moved.id);
  return moved;
}

export const move = (photo, label) =>
  attempt(async () => {
    const { id } = await send(photo.id, "move", { label });
    const back = () => send(current(id), "move", { label: photo.label });
    announce(`Moved ${fileName(photo)} to ${label ?? "the new photos"}.`, back);
  });

export const remove = (photo) =>
  attempt(async () => {
    const { id } = await send(photo.id, "remove");
    announce(`Removed ${fileName(photo)}.`, () => send(current(id), "restore"));
  });

export const restore = (photo) =>
  attempt(async () => {
    const { id } = await send(photo.id, "restore");
    announce(`Put back ${fileName(photo)}.`, () => send(current(id), "remove"));
  });

export const createClass = (name, then) => attempt(() => post("classes/create", { name }).then(then));

export const renameClass = (name, to) =>
  attempt(async () => {
    await post("classes/rename", { name, to });
    announce(`Renamed ${name} to ${to}.`, () => post("classes/rename", { name: to, to: name }));
  });

export const removeClass = (name) =>
  attempt(async () => {
    const photos = await post("classes/remove", { name });
    announce(`Removed ${name}.`, async () => {
      if (!photos.length) await post("classes/create", { name });
      for (const { id } of photos) await send(current(id), "restore");
    });
  });

// Into a class, or with no label to be sorted. A saved model keeps nothing, so the page does.
export async function upload(files, label = null) {
  $("errors").replaceChildren();
  const queue = [...files];
  const tally = (store.uploading ??= { done: 0, total: 0 });
  tally.total += queue.length;
  let added = 0;
  async function work() {
    for (let file; (file = queue.shift()); ) {
      await sendFile(file, label).then(() => added++, complain);
      if (++tally.done === tally.total) store.uploading = null;
      store.onchange();
    }
  }
  store.onchange();
  await Promise.all([work(), work()]);
  if (added && label !== null) announce(`Added ${counted(added, "photo")} to ${label}.`);
  await refresh();
}

async function sendFile(file, label) {
  const { editable, max_megabytes } = store.state;
  if (file.size > max_megabytes * 1e6) {
    throw new Error(`cannot add ${file.name}: it is over the limit of ${max_megabytes} MB`);
  }
  const query = new URLSearchParams({ name: file.name, ...(label !== null && { label }) });
  const reply = await post(`${editable ? "photos" : "predict"}?${query}`, file);
  if (!editable) {
    const url = URL.createObjectURL(file);
    store.tried.push({ id: url, url, name: file.name, answer: reply });
  } else if (label === null && !store.state.unsorted.some(({ id }) => id === reply.id)) {
    store.state.unsorted.unshift(reply);
  }
}

export async function download(name, path, body) {
  announce(`Preparing ${name}…`);
  await attempt(async () => {
    const href = URL.createObjectURL(await (await request(path, body)).blob());
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    announce(`Downloaded ${name}.`);
  });
}
