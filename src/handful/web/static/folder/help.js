// The list of keys.

import { showDialog } from "../shared/dialog.js";
import { h } from "../shared/dom.js";

const KEYS = [
  [["←", "↑", "↓", "→"], "Go to another photo. With Shift, select on the way."],
  [["Space"], "Mark the photo as wrong; in a list, select it"],
  [["Enter"], "File the unmarked photos; in a list, take the suggestion"],
  [["1–9", "0"], "File the photo in the class with that number"],
  [["M"], "Move it to any class, or to a new one"],
  [["E"], "Enlarge it"],
  [["F"], "Find photos like it"],
  [["Del"], "Remove it"],
  [["Ctrl+A"], "In a list, select every photo"],
  [["Esc"], "Go from the name to the photos; clear a selection"],
  [["S"], "Skip these photos for now"],
  [["G"], "Go back to sorting"],
  [["R"], "Sort the rest"],
  [["U", "Ctrl+Z"], "Undo"],
];

export function showKeys() {
  const row = ([keys, text]) => [
    h(
      "dt",
      {},
      keys.map((key) => h("kbd", {}, key)),
    ),
    h("dd", {}, text),
  ];
  showDialog("Keys", (close) => [
    h("dl.key-list", {}, KEYS.flatMap(row)),
    h("footer", {}, h("button.primary", { autofocus: true, onclick: () => close() }, "Close")),
  ]);
}
