// The ways in which photos arrive: dropped files and folders, the file picker, and dragged photos.

import { move, upload } from "./actions.js";
import { $ } from "./dom.js";
import { complain } from "./messages.js";

const CLUTTER = /^\.|^(Thumbs\.db|desktop\.ini|__MACOSX|@eaDir)$|\.(txt|xmp|aae|json|xml|csv)$/i;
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
  element.ondrop = async ({ dataTransfer }) => {
    element.classList.remove("over");
    const photo = dragged;
    dragged = null;
    if (photo) return photo.label === label || move(photo, label);
    const sources = [...dataTransfer.items]
      .filter(({ kind }) => kind === "file")
      .map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
    const files = (await Promise.all(sources.map(filesIn))).flat();
    if (files.length) upload(files, label);
    else complain(new Error("that holds no photos"));
  };
  return element;
}

async function filesIn(source) {
  if (source instanceof File) return [source];
  if (source.isFile) return [await new Promise((resolve, reject) => source.file(resolve, reject))];
  const reader = source.createReader();
  const files = [];
  for (let batch; (batch = await new Promise((resolve) => reader.readEntries(resolve))).length; ) {
    for (const entry of batch) if (!CLUTTER.test(entry.name)) files.push(...(await filesIn(entry)));
  }
  return files;
}

// Otherwise a drop that misses its target makes the browser leave the page for the photo.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
