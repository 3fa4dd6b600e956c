// The ways in which photos arrive: dropped files and folders, the file picker, and dragged photos.

import { move, upload } from "./actions.js";
import { $ } from "./dom.js";
import { complain } from "./messages.js";
import { store } from "./store.js";

const NOT_PHOTOS = /^\.|^(Thumbs\.db|desktop\.ini|__MACOSX|@eaDir)$|\.(txt|xmp|aae|json|xml|csv)$/i;
let dragged = null;

export function choose(label) {
  $("picker").onchange = ({ target }) => {
    upload(target.files, label);
    target.value = "";
  };
  $("picker").click();
}

export function draggable(element, photo) {
  return Object.assign(element, {
    draggable: true,
    ondragstart: () => (dragged = photo),
    ondragend: () => (dragged = null),
  });
}

export function acceptDrops(element, label) {
  element.ondragover = () => element.classList.add("over");
  element.ondragleave = () => element.classList.remove("over");
  element.ondrop = async (event) => {
    event.preventDefault();
    event.stopPropagation();
    element.classList.remove("over");
    const photo = dragged;
    dragged = null;
    if (photo) return photo.label === label || move(photo, label);
    const files = (await Promise.all(dropped(event).map(filesIn))).flat();
    if (files.length) upload(files, label);
    else complain(new Error("that holds no photos"));
  };
  return element;
}

// Anywhere else, a folder becomes a class, and a folder of folders several.
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", async (event) => {
  event.preventDefault();
  if (dragged) return;
  let folders = dropped(event);
  if (!store.state.editable || !folders.length || !folders.every(({ isDirectory }) => isDirectory)) {
    return complain(new Error("drop photos on a class, or on New photos"));
  }
  const inner = folders.length === 1 ? await entriesIn(folders[0]) : [];
  if (inner.length && inner.every(({ isDirectory }) => isDirectory)) folders = inner;
  for (const folder of folders) await upload(await filesIn(folder), folder.name.normalize());
});

function dropped({ dataTransfer }) {
  const items = [...dataTransfer.items].filter(({ kind }) => kind === "file");
  return items.map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
}

async function filesIn(source) {
  if (source instanceof File) return [source];
  if (source.isFile) return [await new Promise((resolve, reject) => source.file(resolve, reject))];
  return (await Promise.all((await entriesIn(source)).map(filesIn))).flat();
}

async function entriesIn(folder) {
  const reader = folder.createReader();
  const entries = [];
  for (let batch; (batch = await new Promise((resolve) => reader.readEntries(resolve))).length; ) {
    entries.push(...batch.filter(({ name }) => !NOT_PHOTOS.test(name)));
  }
  return entries;
}
