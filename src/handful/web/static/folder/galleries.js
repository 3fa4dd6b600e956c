// What each gallery lists, how it captions a photo, and what it offers for a selection.

import { arrange, counted, h, icon, number, percent } from "../shared/dom.js";
import { pick } from "../shared/files.js";
import { complain, notify } from "../shared/messages.js";
import { server } from "../shared/server.js";
import { linkTo } from "../shared/shell.js";
import { chip } from "../shared/tile.js";
import { addFiles, followRename } from "./adding.js";
import { classChip } from "./classes.js";
import { edit } from "./edits.js";
import { askName } from "./prompts.js";

const MOVE = { text: "Move to…", key: "M", run: (grid, tiles) => grid.moveTo(tiles) };
const REMOVE = { text: "Remove", key: "Del", run: (grid, tiles) => grid.remove(tiles) };
const UNSORT = { text: "Unsort", run: (grid, tiles) => grid.file(tiles, () => null) };
const CONFIRM = {
  text: "It is right",
  run: (grid, tiles) => grid.file(tiles, ({ label }) => label),
};
const RESTORE = {
  text: "Put back",
  key: "↵",
  primary: true,
  run: (grid, tiles) => grid.restore(tiles),
};
const ACCEPT = {
  text: "File as suggested",
  key: "↵",
  primary: true,
  run(grid, tiles) {
    const suggested = tiles.filter(({ photo }) => photo.known);
    if (suggested.length) grid.file(suggested, ({ guess }) => guess);
    else notify("No class is suggested. Choose one with “Move to…”.");
  },
};

const note = (text) => h("span.note", {}, text);
const problemOf = ({ name, problem }) => [note(`${name}: ${problem}`)];

function suggestion(photo) {
  const { guess, known, confidence, problem } = photo;
  if (problem) return problemOf(photo);
  if (!guess) return [];
  return [known ? classChip(guess, percent(confidence)) : chip("None of these")];
}

export const GALLERIES = {
  unsorted: () => ({
    path: "galleries/unsorted",
    title: "Unsorted",
    hint: (photos) =>
      counted(photos.length) + (server.state.model ? ", the least certain first" : ""),
    empty: "No photo is waiting. Drop some here.",
    caption: suggestion,
    actions: [REMOVE, MOVE, ACCEPT],
  }),

  like: (id) => ({
    path: `galleries/like?${new URLSearchParams({ of: id })}`,
    title: "Photos like this one",
    hint: () => "The likest come first. Select one, and Shift-click another to select all between.",
    caption: ({ label, unchecked }) => [
      label && classChip(label, unchecked ? "unchecked" : "filed"),
    ],
    tools: [h("button", { onclick: () => history.back() }, icon("previous"), "Back")],
    actions: [REMOVE, { ...MOVE, primary: true }],
  }),

  suspects: () => ({
    path: "galleries/suspects",
    title: "May be mislabelled",
    hint: () => "The other photos suggest another class for these.",
    empty: "No photo looks mislabelled.",
    caption: ({ label, guess }) => [classChip(label), chip(`${guess}?`)],
    actions: [MOVE, CONFIRM, ACCEPT],
  }),

  problems: () => ({
    path: "galleries/problems",
    title: "Left out",
    hint: () => "The model learns nothing from these.",
    empty: "Every photo can be used.",
    caption: problemOf,
    actions: [MOVE, REMOVE],
  }),

  removed() {
    const classes = h("p.row.banner");
    const buttons = new Map();
    const button = ({ name, count }) => {
      const onclick = () => edit("classes/restore", { name }).catch(complain);
      return h(
        "button",
        { onclick },
        icon("undo"),
        `Put back the class ${name}`,
        h("small", {}, counted(count)),
      );
    };
    return {
      path: "galleries/removed",
      title: "Removed",
      hint: () => "Nothing is deleted. These lie in the folder’s .removed.",
      empty: "Nothing has been removed.",
      caption: ({ name }) => [note(name.replace(/^\.removed\/(\.unsorted\/)?/, ""))],
      above: classes,
      actions: [RESTORE],
      update() {
        const removed = server.state.removed_classes;
        for (const each of removed)
          if (!buttons.has(each.name)) buttons.set(each.name, button(each));
        for (const [name, each] of buttons)
          each.disabled = !removed.some((other) => other.name === name);
        arrange(classes, [...buttons.values()]);
      },
    };
  },

  class: (name) => ({
    path: `galleries/class?${new URLSearchParams({ of: name })}`,
    title: name,
    hint(photos) {
      const unchecked = photos.filter((photo) => photo.unchecked).length;
      return (
        counted(photos.length) + (unchecked ? `, of which ${number(unchecked)} unchecked` : "")
      );
    },
    empty: "Drop photos here. Five is a good start.",
    caption: ({ unchecked, problem }) => [problem ? note(problem) : unchecked && chip("Unchecked")],
    tools: classTools(name),
    actions: [REMOVE, UNSORT, CONFIRM, { ...MOVE, primary: true }],
  }),
};

function classTools(name) {
  const go = (link) => location.replace(link);

  async function rename() {
    const save = async (to) => {
      if (to === name) return;
      const undone = () => {
        followRename(to, name);
        if (location.hash === linkTo("class", to)) go(linkTo("class", name));
      };
      await edit("classes/rename", { name, to }, undone);
      followRename(name, to);
      go(linkTo("class", to));
    };
    await askName(`Rename ${name}`, name, save);
  }

  const leaving = (path, body) => () => edit(path, body).then(() => go("#sort"), complain);
  return [
    h("button", { onclick: () => pick((files) => addFiles(files, { label: name })) }, "Add photos"),
    h("button", { onclick: rename }, "Rename"),
    h(
      "button",
      { onclick: leaving("classes/unsort", { names: [name] }), title: "Make its photos unsorted" },
      "Not a class",
    ),
    h("button", { onclick: leaving("classes/remove", { name }) }, "Remove class"),
  ];
}
