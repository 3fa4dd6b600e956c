// Tiles in rows: one Tab stop, arrows to go about, and a selection.

import { dispatch, h } from "./dom.js";

export class Grid {
  tiles = [];
  #anchor = null;
  #tabStop = null;

  /**
   * `enlarge(tile)` shows a photo. A click on a tile selects it if `clickSelects()`, and else
   * enlarges it. `changed()` hears of each change of the selection; without it there is none.
   */
  constructor(label, { enlarge, changed, clickSelects = () => false }) {
    this.changed = changed;
    this.element = h("div.grid", {
      role: "listbox",
      ariaLabel: label,
      ariaMultiSelectable: Boolean(changed),
    });
    this.element.onclick = ({ target, shiftKey, ctrlKey, metaKey }) => {
      const tile = target.closest(".tile")?.tile;
      if (!tile) return;
      const selects = clickSelects() || shiftKey || ctrlKey || metaKey || target.closest(".mark");
      if (changed && selects && !target.closest(".enlarge")) this.toggle(tile, shiftKey);
      else enlarge(tile);
    };
    this.element.addEventListener(
      "focusin",
      ({ target }) => target.tile && this.#stopAt(target.tile),
    );
    this.element.addEventListener("keydown", (event) => {
      const toggle = () =>
        changed ? this.toggle(this.focused, event.shiftKey) : enlarge(this.focused);
      const go = (step) => () => this.#step(step, event.shiftKey);
      const columns = this.#columns();
      dispatch(event, {
        ArrowLeft: go(-1),
        ArrowRight: go(1),
        ArrowUp: go(-columns),
        ArrowDown: go(columns),
        Home: () => this.focus(this.tiles[0]),
        End: () => this.focus(this.tiles.at(-1)),
        " ": toggle,
        e: () => enlarge(this.focused),
      });
    });
  }

  add(tiles) {
    this.tiles.push(...tiles);
    this.element.append(...tiles.map(({ element }) => element));
    if (!this.#tabStop && tiles.length) this.#stopAt(tiles[0]);
  }

  get focused() {
    return this.element.contains(document.activeElement) ? document.activeElement.tile : undefined;
  }

  get selection() {
    return this.tiles.filter((tile) => tile.selected);
  }

  focus(tile = this.#tabStop) {
    tile?.element.focus({ preventScroll: true });
    tile?.element.scrollIntoView({ block: "nearest" });
  }

  /** Go on to the next photo that nothing has been done with. */
  advanceFrom(tile) {
    const next = this.tiles.slice(this.tiles.indexOf(tile)).find(({ outcome }) => !outcome);
    if (this.focused === tile && next) this.focus(next);
  }

  select(tiles, selected = true) {
    for (const tile of tiles) tile.selected = selected;
    this.changed();
  }

  /** With `range`, every tile from the last one that was toggled does as that one did. */
  toggle(tile, range) {
    if (range && this.#anchor) {
      const [from, to] = [this.#anchor, tile]
        .map((each) => this.tiles.indexOf(each))
        .sort((a, b) => a - b);
      this.select(this.tiles.slice(from, to + 1), this.#anchor.selected);
    } else this.select([tile], !tile.selected);
    this.#anchor = tile;
  }

  #step(distance, selecting) {
    const from = this.tiles.indexOf(this.focused);
    const to = Math.min(from + distance, this.tiles.length - 1);
    if (to < 0) return;
    if (selecting && this.changed)
      this.select(this.tiles.slice(Math.min(from, to), Math.max(from, to) + 1));
    this.focus(this.tiles[to]);
  }

  #columns() {
    return getComputedStyle(this.element).gridTemplateColumns.split(" ").length;
  }

  #stopAt(tile) {
    if (this.#tabStop) this.#tabStop.element.tabIndex = -1;
    this.#tabStop = tile;
    tile.element.tabIndex = 0;
  }
}
