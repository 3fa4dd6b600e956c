// A screenful of photos with one question: mark the wrong ones, and file the rest with one action.

import { refuseField } from "../shared/dialog.js";
import { counted, dispatch, h, inView, kbd } from "../shared/dom.js";
import { complain, notify } from "../shared/messages.js";
import { chip } from "../shared/tile.js";
import { classChip, spelt } from "./classes.js";
import { edit } from "./edits.js";
import { fit } from "./fitting.js";
import { PhotoGrid, photoTile } from "./photo-grid.js";

/** Nobody has looked at a sheet this soon, so a press is left over from the last one. */
const UNSEEN_MILLISECONDS = 350;
const BAD_NAME = 400;

const WORDING = {
  group: () => [
    "What are these?",
    "They look alike. Mark any that do not belong, and name the rest.",
  ],
  class: (name) => [
    ["Are these all ", h("em", {}, name), "?"],
    "The surest come first. Mark any that are not.",
  ],
  mixed: () => [
    "Are these right?",
    "Each shows its likeliest class. Mark or correct the wrong ones.",
  ],
  doubtful: () => [
    "Are these hard ones right?",
    "The model is unsure of these, so they teach it the most.",
  ],
  unchecked: (name) => [
    ["Are these really ", h("em", {}, name), "?"],
    "The model filed them, and nobody has checked.",
  ],
};

export const hasCaptions = ({ kind }) => kind === "mixed" || kind === "doubtful";

export class Sheet {
  #timer;
  #accept = h("button.primary.accept");
  #field = h("input", {
    placeholder: "Name this class",
    ariaLabel: "Class",
    autocomplete: "off",
    enterKeyHint: "done",
  });
  grid = new PhotoGrid("Photos to check. Select the wrong ones.", {
    changed: () => this.#describeAccept(),
    clickSelects: () => true,
  });

  /** `flow` is the `Sorting` that shows it. */
  constructor(data, upNext, flow) {
    Object.assign(this, { data, flow });
    const [question, hint] = WORDING[data.kind](data.photos[0].guess);
    const box = h("div.fitted", {}, this.grid.element);
    this.element = h(
      "section.view.sheet",
      { tabIndex: -1 }, // so that Enter still files it after a click between the photos
      box,
      this.#bar(),
      h("header", {}, h("div", {}, h("h2", {}, question), h("p.hint", {}, hint)), upNext),
    );
    this.element.dataset.kind = data.kind;
    this.grid.add(data.photos.map((photo) => this.#tile(photo)));
    this.#listen();
    this.#describeAccept();
    new ResizeObserver(() => box.isConnected && fit(this.grid)).observe(box);
  }

  /** Resolves when every picture can be drawn, or has failed. */
  loaded() {
    return Promise.allSettled(this.grid.tiles.map(({ image }) => image.decode()));
  }

  /** Call it once the sheet is on the page. */
  open() {
    this.element.classList.remove("leaving");
    this.element.inert = false;
    this.element.dataset.unseen = "";
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => delete this.element.dataset.unseen, UNSEEN_MILLISECONDS);
    fit(this.grid);
    const mayTakeFocus = !document.querySelector("dialog, :popover-open");
    if (mayTakeFocus && !this.#nameByKeyboard()) this.grid.focus();
  }

  leave() {
    this.element.classList.add("leaving");
    this.element.inert = true;
  }

  #tile(photo) {
    const tile = photoTile(photo);
    if (hasCaptions(this.data)) {
      const caption = photo.known ? classChip(photo.guess) : chip(`${photo.guess}?`);
      caption.title = "Choose another class (M)";
      caption.classList.add("pressable");
      caption.onclick = (event) => {
        event.stopPropagation();
        this.grid.moveTo([tile]);
      };
      tile.caption = [caption];
    }
    tile.element.querySelector(".mark").title = "Mark as wrong (Space)";
    tile.element.ondblclick = () => this.grid.enlarge(tile);
    return tile;
  }

  #bar() {
    const hint = (key, text) => h("span", {}, kbd(key), text);
    this.#field.value = this.data.photos[0].guess ?? "";
    this.#field.setAttribute("list", "class-names");
    this.#field.oninput = () => this.#describeAccept();
    const onsubmit = (event) => {
      event.preventDefault();
      this.#file();
    };
    return h(
      "form.actions",
      { onsubmit },
      h(
        "p.keys",
        {},
        hint("Space", "wrong"),
        hint("1–9", "correct"),
        hint("E", "enlarge"),
        hint("?", "all keys"),
      ),
      h("p.keys.typing", {}, hint("Esc", "go to the photos")),
      !hasCaptions(this.data) && this.#field,
      this.#accept,
      h("button.skip", { type: "button", onclick: () => this.#skip() }, "Skip", kbd("S")),
    );
  }

  #listen() {
    const ignoreIfUnseen = (event) => {
      const acts =
        /^(\d|Enter|Delete|Backspace)$/.test(event.key) &&
        (event.target !== this.#field || event.key === "Enter");
      if (!acts || (this.#seen && !event.repeat)) return;
      event.preventDefault();
      event.stopPropagation();
    };
    this.element.addEventListener("keydown", ignoreIfUnseen, { capture: true });
    this.element.addEventListener("keydown", (event) => {
      dispatch(event, { Enter: () => this.#file(), s: () => this.#skip() });
      const leavesField = event.key === "Escape" || (event.key === "ArrowUp" && !this.#field.value);
      if (event.target === this.#field && leavesField) {
        event.preventDefault();
        this.grid.focus();
      }
    });
    // Whoever marks a photo with the mouse goes on typing the name, and must press no shortcut.
    for (const type of ["click", "dragend"]) {
      this.grid.element.addEventListener(
        type,
        () => document.querySelector("dialog") || this.#nameByKeyboard(),
      );
    }
  }

  get #seen() {
    return !this.element.inert && !("unseen" in this.element.dataset);
  }

  /** A touch screen's keyboard would cover the photos. */
  #nameByKeyboard() {
    const wanted = this.data.kind === "group" && !matchMedia("(pointer: coarse)").matches;
    if (wanted) this.#field.focus();
    return wanted;
  }

  get #open() {
    return this.grid.tiles.filter(({ outcome }) => !outcome);
  }

  #describeAccept() {
    const count = this.#open.filter(({ selected }) => !selected).length;
    const verb = this.data.kind === "unchecked" ? "Confirm" : "File";
    this.#accept.replaceChildren(count ? `${verb} ${counted(count)}` : "Next", kbd("↵"));
  }

  #skip() {
    if (this.#seen) this.flow.skip(this.#open.map(({ photo }) => photo));
  }

  async #file() {
    if (!this.#seen) return;
    const tiles = this.#open;
    const typed = this.#field.value.trim();
    const named = hasCaptions(this.data) ? null : (spelt(typed) ?? typed);
    const accepted = tiles.filter(({ selected }) => !selected);
    if (!accepted.length && (!tiles.length || (named !== null && !spelt(named))))
      return this.#skip();
    if (named === "") return this.#field.focus();
    if (!tiles.every(({ element }) => inView(element)))
      return notify("Some of these photos are out of view.");

    const labelled = (some) =>
      Object.fromEntries(some.map(({ photo }) => [photo.id, named ?? photo.guess]));
    const create = named !== null && named !== this.data.photos[0].guess;
    const filing = { labels: labelled(accepted), wrong: labelled(this.grid.selection), create };
    this.leave();
    try {
      await edit("photos/file", filing, () => this.flow.reopened(this));
    } catch (error) {
      if (error.status === BAD_NAME || !error.status) {
        this.open();
        return error.status && create ? refuseField(this.#field, error) : complain(error);
      }
      complain(error); // the folder has changed under it, so it is asked for afresh
    }
    this.flow.filed();
  }
}
