// The classes with their counts, and how much of the whole job is done.

import { $, arrange, h, kbd, number } from "../shared/dom.js";
import { acceptDrops } from "../shared/files.js";
import { linkTo } from "../shared/shell.js";
import { coloured } from "../shared/tile.js";
import { addFiles } from "./adding.js";
import { classNames, keyOf, numberOf } from "./classes.js";
import { hasEdited } from "./edits.js";
import { pictureOf } from "./photo-grid.js";

let rows = new Map();

export function showClasses({ classes, counts }) {
  $("found-classes").hidden = !(counts.checked && counts.unsorted) || hasEdited();
  const byName = new Map(classes.map((each) => [each.name, each]));
  const before = [...rows.keys()];
  rows = new Map(classNames().map((name) => [name, rows.get(name) ?? classRow(name)]));
  for (const [name, row] of rows) {
    const { count, cover } = byName.get(name);
    row.querySelector("small").textContent = number(count);
    const image = row.querySelector("img");
    image.hidden = !cover;
    if (cover && image.dataset.id !== cover) image.src = pictureOf((image.dataset.id = cover), 96);
  }
  arrange($("classes"), [...rows.values()]);
  if (String(before) !== String(classNames())) {
    $("class-names").replaceChildren(...classNames().map((value) => h("option", { value })));
  }
}

function classRow(name) {
  const row = h(
    "a.class",
    { href: linkTo("class", name), title: name, draggable: false },
    h("span.cover", {}, h("img", { alt: "", loading: "lazy", draggable: false })),
    h("span", {}, name),
    h("small"),
    kbd(keyOf(name) ?? ""),
  );
  acceptDrops(row, {
    files: (files) => addFiles(files, { label: name }),
    tiles: ({ grid, tiles }) => grid.file(tiles, () => name),
  });
  return coloured(row, numberOf(name));
}

export function showProgress({ counts: { checked, unchecked, unsorted } }) {
  const total = checked + unchecked + unsorted;
  $("progress-done").textContent = total
    ? `${number(checked + unchecked)} of ${number(total)} sorted`
    : "No photos yet";
  const rest = [
    unsorted && `${number(unsorted)} left`,
    unchecked && `${number(unchecked)} unchecked`,
  ];
  $("progress-left").textContent = rest.filter(Boolean).join(" · ");
  $("checked-share").style.width = `${(100 * checked) / (total || 1)}%`;
  $("unchecked-share").style.width = `${(100 * unchecked) / (total || 1)}%`;
}
