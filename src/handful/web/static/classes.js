// The classes, each with its photos.

import { removeClass, renameClass } from "./actions.js";
import { $, counted, h, showEach, showSome } from "./dom.js";
import { acceptDrops, choose, draggable } from "./dropping.js";
import { tile } from "./photos.js";
import { staying } from "./store.js";

const TILES = 13;
const CLASSES = 50;

export function showClasses({ classes, editable }) {
  const byName = new Map(classes.map((each) => [each.name, each]));
  const names = classes.map(({ name }, index) => ({ name, key: index < 9 && `${index + 1}` }));
  showSome($("classes"), names, CLASSES, editable ? editablePanel : fixedPanel);
  for (const panel of $("classes").querySelectorAll(".class")) fill(panel, byName.get(panel.ariaLabel));
}

function fill(panel, { count, photos }) {
  panel.querySelector("small").textContent = counted(count, "photo");
  const [tiles, problems] = panel.querySelectorAll(".tiles, .problem");
  if (!tiles) return;
  panel.querySelector(".hint").hidden = count > 0;
  showSome(tiles, staying(photos), TILES, (photo) => draggable(tile(photo), photo));
  const faulty = photos.filter(({ problem }) => problem).slice(0, 3);
  showEach(problems, faulty, ({ name, problem }) => h("p", {}, `${name}: ${problem}`));
}

function fixedPanel({ name }) {
  return h("section.class.row", { ariaLabel: name }, h("h3", {}, name), h("small"));
}

function editablePanel({ name, key }) {
  const field = h("input", { value: name, ariaLabel: `Rename ${name}`, title: "Rename" });
  field.onchange = () => renameClass(name, field.value.trim()).then(() => (field.value = name));
  field.onkeydown = ({ key }) => {
    if (key === "Escape") field.value = name;
  };
  const panel = h(
    "section.class",
    { ariaLabel: name },
    h(
      "div.row",
      {},
      key && h("kbd", { title: "Its key" }, key),
      field,
      h("small"),
      h("button", { onclick: () => choose(name) }, "Add photos"),
      h("button.quiet", { onclick: () => removeClass(name), ariaLabel: `Remove ${name}`, title: "Remove the class" }, "✕"),
    ),
    h("p.hint", {}, "Drop photos here. Five is a good start."),
    h("div.tiles"),
    h("div.problem"),
  );
  return acceptDrops(panel, name);
}
