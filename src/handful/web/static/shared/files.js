// Files from a drop or a picker, each as `{ path, file }`. The server decides what they are.

import { h } from "./dom.js";
import { complain } from "./messages.js";

/** The photos that are being dragged within the page, if any. */
export const dragging = { tiles: null };

export function pick(receive, { folder = false } = {}) {
  const accept = folder ? "" : "image/*,.heic,.heif,.tif,.tiff,.jp2,.ppm,.pgm";
  const input = h("input", { type: "file", multiple: true, webkitdirectory: folder, accept });
  input.onchange = () => {
    receive([...input.files].map((file) => ({ path: file.webkitRelativePath || file.name, file })));
  };
  input.click();
}

/** `files` hears of files from outside, and `tiles` of photos from the page. */
export function acceptDrops(element, { files, tiles }) {
  const listener = (event) => {
    if (!(dragging.tiles ? tiles : event.dataTransfer.types.includes("Files"))) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type !== "drop") return highlight(element);
    highlight(null);
    if (dragging.tiles) tiles(dragging.tiles);
    else dropped(event.dataTransfer).then(files, complain);
  };
  for (const type of ["dragenter", "dragover", "drop"]) element.addEventListener(type, listener);
}

function highlight(element) {
  document.querySelector(".over")?.classList.remove("over");
  element?.classList.add("over");
  document.body.classList.toggle("receiving", Boolean(element) && !dragging.tiles);
}

addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || highlight(null));
addEventListener("dragover", () => highlight(null));
addEventListener("dragend", () => {
  dragging.tiles = null;
  highlight(null);
});

async function dropped({ items }) {
  const sources = [...items].filter(({ kind }) => kind === "file");
  const found = sources.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesIn(entry) : [{ path: file.name, file }];
  });
  return distinct((await Promise.all(found)).flat());
}

async function filesIn(entry) {
  const call = (method) => new Promise(method);
  if (entry.isFile)
    return [{ path: entry.fullPath.slice(1), file: await call(entry.file.bind(entry)) }];
  const reader = entry.createReader();
  const files = [];
  for (let entries; (entries = await call(reader.readEntries.bind(reader))).length;) {
    files.push(await Promise.all(entries.map(filesIn)));
  }
  return files.flat(2);
}

/** A search's results can hold two files of one name, which get a number. */
function distinct(files) {
  const uses = new Map();
  return files.map(({ path, file }) => {
    uses.set(path, (uses.get(path) ?? 0) + 1);
    const count = uses.get(path);
    return { path: count > 1 ? path.replace(/(\.\w+)?$/, ` (${count})$1`) : path, file };
  });
}
