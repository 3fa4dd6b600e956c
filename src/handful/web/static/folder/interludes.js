// What is shown in place of a sheet: a welcome, a wait, or the finished count.

import { counted, h, icon, number } from "../shared/dom.js";
import { pick } from "../shared/files.js";
import { complain } from "../shared/messages.js";
import { server } from "../shared/server.js";
import { linkTo } from "../shared/shell.js";
import { coloured } from "../shared/tile.js";
import { addFiles } from "./adding.js";
import { numberOf } from "./classes.js";
import { edit, hasEdited } from "./edits.js";

const page = (title, hint, ...content) =>
  h("section.interlude", {}, h("div", {}, h("h2", {}, title), h("p.hint", {}, hint), ...content));

/** `unskip` goes back to the photos that were skipped, if any were. */
export function interlude({ settled, checking, unskip }) {
  const { counts, error } = server.state;
  const waiting = counts[checking ? "unchecked" : "unsorted"];
  if (!settled) {
    const wait = page(
      "Looking through the photos",
      "The first ones will be here in a few seconds.",
    );
    wait.firstChild.prepend(h("div.spinner"));
    return wait;
  }
  if (error) return page("The photos cannot be learnt", error);
  if (waiting && unskip) {
    const again = h("button.primary", { onclick: unskip }, "Go through them again");
    return page(
      "Only skipped photos are left",
      `${counted(waiting)} still to be ${checking ? "checked" : "sorted"}.`,
      again,
    );
  }
  if (checking && !waiting) {
    const back = h("a.button", { href: "#sort" }, "Back to sorting");
    return page(
      "Nothing to check",
      "Photos that “Sort the rest” files wait here, and teach the model only once they are checked.",
      back,
    );
  }
  return counts.checked + counts.unchecked + counts.unsorted ? finished() : welcome();
}

function welcome() {
  const way = (symbol, title, text, onclick) =>
    h("button", { onclick }, icon(symbol), h("strong", {}, title), h("small", {}, text));
  const pickClasses = () => pick((files) => addFiles(files, { asClasses: true }), { folder: true });
  return page(
    "Drop a pile of photos here",
    "Handful groups the ones that look alike. You name a few, and it learns to sort the rest.",
    h(
      "div.ways",
      {},
      way("photo", "Choose photos", "To be sorted", () => pick(addFiles)),
      way("pile", "Choose a folder", "All its photos, to be sorted", () =>
        pick(addFiles, { folder: true }),
      ),
      way("folder", "Start from classes", "A folder with a folder for each", pickClasses),
    ),
  );
}

function finished() {
  const { counts, classes } = server.state;
  const most = Math.max(...classes.map(({ count }) => count), 1);
  const row = ({ name, count, unchecked }) => {
    const [checkedBar, uncheckedBar] = [h("i"), h("i")];
    checkedBar.style.width = `${(100 * (count - unchecked)) / most}%`;
    uncheckedBar.style.width = `${(100 * unchecked) / most}%`;
    const bar = h("div.meter", {}, checkedBar, uncheckedBar);
    return coloured(
      h("a", { href: linkTo("class", name) }, h("span", {}, name), bar, h("b", {}, number(count))),
      numberOf(name),
    );
  };
  const unsort = () =>
    edit("classes/unsort", { names: classes.map(({ name }) => name) }).catch(complain);
  const filed = counts.checked + counts.unchecked;
  return page(
    `${counted(filed)} sorted`,
    counts.unchecked
      ? `The model filed ${number(counts.unchecked)} of them, which nobody has checked.`
      : "Each is in its class’s folder. Drop more here at any time.",
    counts.unsorted > 0 && h("p.hint", {}, `${counted(counts.unsorted, "file")} cannot be read.`),
    h(
      "nav.totals",
      { ariaLabel: "Photos in each class" },
      classes.toSorted((a, b) => b.count - a.count).map(row),
    ),
    h(
      "p.row",
      {},
      counts.unchecked > 0 &&
        h("a.button.primary", { href: "#check" }, `Check ${counted(counts.unchecked)}`),
      counts.suspects > 0 &&
        h("a.button", { href: "#suspects" }, `${number(counts.suspects)} may be mislabelled`),
      counts.problems > 0 &&
        h("a.button", { href: "#problems" }, `${number(counts.problems)} left out`),
    ),
    filed > 0 &&
      !hasEdited() &&
      h(
        "p.hint",
        {},
        "Are these folders days or places, and not classes? ",
        h("button.link", { onclick: unsort }, "Sort them as one pile"),
      ),
  );
}
