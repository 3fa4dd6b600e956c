// A grid of the folder's photos, and what can be done to them wherever they are shown.

import { counted, dispatch, fileName, h, icon, inView, kbd } from "../shared/dom.js";
import { dragging } from "../shared/files.js";
import { Grid } from "../shared/grid.js";
import { complain, notify } from "../shared/messages.js";
import { ask } from "../shared/server.js";
import { linkTo } from "../shared/shell.js";
import { Tile } from "../shared/tile.js";
import { enlarge, explain } from "../shared/viewer.js";
import { classChip, classKeys, classNames, keyOf, spelt } from "./classes.js";
import { edit } from "./edits.js";
import { chooseClass } from "./prompts.js";

const BUTTONS_IN_VIEWER = 10;

export const pictureOf = (id, size = devicePixelRatio > 1.5 ? 640 : 400) =>
  `photos/${id}?size=${size}`;
const idsOf = (tiles) => tiles.map(({ photo }) => photo.id);

export function photoTile(photo, options) {
  const tile = new Tile(photo, pictureOf(photo.id), options);
  tile.element.draggable = true;
  tile.element.dataset.name = photo.name;
  return tile;
}

export class PhotoGrid extends Grid {
  /** `targets(tile)` gives the photos that are meant when the user acts on a tile. */
  constructor(label, { targets = (tile) => [tile], ...options }) {
    super(label, { ...options, enlarge: (tile) => this.enlarge(tile) });
    this.targets = targets;
    this.element.ondragstart = ({ target, dataTransfer }) => {
      dragging.tiles = {
        grid: this,
        tiles: target.tile.selected ? targets(target.tile) : [target.tile],
      };
      dataTransfer.setData("application/x-handful", "photos"); // Firefox drags nothing without data
    };
    this.element.addEventListener("keydown", (event) => {
      const inViewOnly = (act) => (argument) => this.withTargets((tiles) => act(tiles, argument));
      // The dialog shows what is to move, so those photos need not be in view.
      const m = () => this.moveTo(targets(this.focused));
      dispatch(event, { ...this.#keys(inViewOnly), m });
    });
  }

  /** A key acts only on photos that the user can see. */
  withTargets(act) {
    const tiles = this.targets(this.focused);
    if (tiles.every(({ element }) => inView(element))) act(tiles);
    else
      notify(
        tiles.length > 1
          ? "Some selected photos are out of view. Press M, or use the buttons below."
          : "That photo is out of view.",
      );
  }

  /** `labelOf(photo)` gives a class, which may be new, or null to leave the photo unsorted. */
  file(tiles, labelOf) {
    const labels = Object.fromEntries(tiles.map(({ photo }) => [photo.id, labelOf(photo)]));
    const create = Object.values(labels).some((name) => name && !spelt(name));
    const outcome = (photo) => (labels[photo.id] === null ? "Unsorted" : `✓ ${labels[photo.id]}`);
    return this.#change(tiles, outcome, "photos/file", { labels, create });
  }

  async moveTo(tiles) {
    const what = tiles.length > 1 ? counted(tiles.length) : fileName(tiles[0].photo);
    const name = await chooseClass(
      `Move ${what} to`,
      tiles.map(({ image }) => image.src),
    );
    if (name) this.file(tiles, () => name);
  }

  remove(tiles) {
    return this.#change(tiles, () => "Removed", "photos/remove", { ids: idsOf(tiles) });
  }

  restore(tiles) {
    return this.#change(tiles, () => "Put back", "photos/restore", { ids: idsOf(tiles) });
  }

  findLike([tile]) {
    location.hash = linkTo("like", tile.photo.id);
  }

  enlarge(first) {
    enlarge(this, first, (tile, close) => {
      const afterClosing = (act) => (argument) => close(() => act([tile], argument));
      const keys = this.#keys(afterClosing);
      return {
        picture: pictureOf(tile.photo.id, 1600),
        keys,
        details: this.#details(tile, keys, afterClosing),
      };
    });
  }

  /** `aimed(act)` makes a handler that calls `act` with the photos that it is for. */
  #keys(aimed) {
    const remove = aimed((tiles) => this.remove(tiles));
    return {
      ...classKeys(aimed((tiles, name) => this.file(tiles, () => name))),
      m: aimed((tiles) => this.moveTo(tiles)),
      f: aimed((tiles) => this.findLike(tiles)),
      Delete: remove,
      Backspace: remove,
    };
  }

  #details({ photo, outcome, image }, keys, aimed) {
    const answer = h("section");
    const example = ({ id, name, label }) =>
      h(
        "figure",
        { title: name },
        h("img", { src: pictureOf(id), alt: "" }),
        h("figcaption", {}, label),
      );
    ask(`photos/${photo.id}/answer`).then(
      (reply) => reply && answer.append(...explain(reply, image.src, example)),
      () => {},
    );

    const fileIn = aimed((tiles, name) => this.file(tiles, () => name));
    const classButton = (name) =>
      h(
        "button",
        { onclick: () => fileIn(name) },
        classChip(name),
        keyOf(name) && kbd(keyOf(name)),
      );
    const button = (symbol, text, key, onclick) =>
      h("button", { onclick }, icon(symbol), h("span", {}, text), key && kbd(key));
    const place = photo.label
      ? `In ${photo.label}${photo.unchecked ? ", unchecked" : ""}`
      : "Unsorted";
    return [
      h("p.hint", {}, outcome || (photo.removed ? "Removed" : place)),
      photo.problem && h("p.problem", {}, photo.problem),
      h("h3", {}, "File as"),
      h("div.choices.paired", {}, classNames().slice(0, BUTTONS_IN_VIEWER).map(classButton)),
      h(
        "div.choices",
        {},
        button("plus", "Another class…", "M", keys.m),
        button("search", "Find photos like this", "F", keys.f),
        photo.removed
          ? button(
              "undo",
              "Put back",
              null,
              aimed((tiles) => this.restore(tiles)),
            )
          : button("bin", "Remove", "Del", keys.Delete),
      ),
      answer, // last, as it arrives later and must move no button
    ];
  }

  /** Show the outcome at once, and take it back if the edit fails or is undone. */
  async #change(tiles, outcome, path, body) {
    const before = tiles.map((tile) => tile.outcome);
    const revert = () => {
      tiles.forEach((tile, index) => (tile.outcome = before[index]));
      this.changed();
      if (this.element.isConnected) this.focus(tiles[0]);
      return this.element.isConnected;
    };
    for (const tile of tiles) tile.outcome = outcome(tile.photo);
    this.changed();
    if (tiles.includes(this.focused)) this.advanceFrom(this.focused);
    await edit(path, body, revert).catch((error) => {
      revert();
      complain(error);
    });
  }
}
