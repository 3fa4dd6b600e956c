// A list of photos to browse and select from. It keeps its order until it is opened again.

import { dispatch, h, kbd, number } from "../shared/dom.js";
import { ask, server } from "../shared/server.js";
import { edits } from "./edits.js";
import { PhotoGrid, photoTile } from "./photo-grid.js";

const DRAWN_AT_ONCE = 120;
const GONE = "Moved";

export class Gallery {
  #photos = new Map();
  #listed = null;
  #fetching = false;
  #hint = h("p.hint");
  #status = h("p.status");
  #empty = h("p.empty", { hidden: true });
  #end = h("div");
  grid = new PhotoGrid("Photos", {
    changed: () => this.#describeSelection(),
    clickSelects: () => this.grid.selection.length > 0,
    targets: (tile) => (this.grid.selection.length ? this.grid.selection : [tile]),
  });

  /** `kind` is one of those in `galleries.js`. */
  constructor(link, kind) {
    Object.assign(this, { link, kind });
    this.buttons = kind.actions.map(({ text, key, primary, run }) =>
      h(
        `button${primary ? ".primary" : ""}`,
        { onclick: () => this.#run(run) },
        text,
        key && kbd(key),
      ),
    );
    this.selectAll = h("button.quiet", { onclick: () => this.#toggleAll() });
    const scroller = h("div.scroller", {}, kind.above, this.grid.element, this.#empty, this.#end);
    this.element = h(
      "section.view.gallery",
      {},
      scroller,
      h("div.actions", {}, this.selectAll, this.#status, this.buttons),
      h(
        "header",
        {},
        h("div", {}, h("h2", {}, kind.title), this.#hint),
        h("div.row", {}, kind.tools),
      ),
    );
    this.grid.element.addEventListener("keydown", (event) => this.#onKey(event));
    const nearEnd = new IntersectionObserver(
      ([{ isIntersecting }]) => isIntersecting && this.#draw(DRAWN_AT_ONCE),
      {
        root: scroller,
        rootMargin: "800px",
      },
    );
    nearEnd.observe(this.#end);
    this.#describeSelection();
  }

  async enter() {
    await this.update();
    if (this.element.isConnected && !document.querySelector("dialog")) this.grid.focus();
  }

  exit() {}

  async update() {
    this.kind.update?.();
    const { version, learning, settled } = server.state;
    const [wanted, begun] = [`${version} ${learning} ${settled}`, edits.begun];
    if (wanted === this.#listed || this.#fetching || edits.pending || server.trouble) return;
    this.#fetching = true;
    const photos = await ask(this.kind.path).catch((error) => error);
    this.#fetching = false;
    if (edits.begun !== begun) return this.update();
    this.#listed = wanted;
    this.#reconcile(photos instanceof Error ? [] : photos, photos.message);
  }

  /** New photos join at the end, and those that have gone leave their tile behind. */
  #reconcile(photos, error) {
    const now = new Map(photos.map((photo) => [photo.id, photo]));
    for (const tile of this.grid.tiles) {
      const photo = now.get(tile.photo.id);
      if (photo) this.#caption(Object.assign(tile, { photo }));
      if (!photo && !tile.outcome) tile.outcome = GONE;
      if (photo && tile.outcome === GONE) tile.outcome = "";
      now.delete(tile.photo.id);
    }
    this.#photos = now;
    this.#draw(DRAWN_AT_ONCE - (this.grid.tiles.length % DRAWN_AT_ONCE));
    this.#hint.textContent = this.kind.hint(photos);
    this.#empty.textContent = error ?? this.kind.empty;
    this.#empty.hidden = this.grid.tiles.length > 0;
    this.#describeSelection();
  }

  #draw(count) {
    const photos = [...this.#photos.values()].slice(0, count);
    for (const { id } of photos) this.#photos.delete(id);
    this.grid.add(photos.map((photo) => this.#caption(photoTile(photo, { lazy: true }))));
  }

  #caption(tile) {
    tile.caption = this.kind.caption(tile.photo);
    return tile;
  }

  #toggleAll() {
    const selecting = !this.grid.selection.length;
    if (selecting) this.#draw(Infinity);
    this.grid.select(this.grid.tiles, selecting);
  }

  #run(run) {
    const tiles = this.grid.selection;
    this.grid.focus(this.grid.focused ?? tiles.at(-1)); // the button is about to be disabled
    run(this.grid, tiles);
  }

  #onKey(event) {
    const main = this.kind.actions.find(({ key }) => key === "↵");
    dispatch(event, {
      Enter: () =>
        main
          ? this.grid.withTargets((tiles) => main.run(this.grid, tiles))
          : this.grid.enlarge(this.grid.focused),
      Escape: () => this.grid.select(this.grid.tiles, false),
      "Ctrl+a": () => this.#toggleAll(),
    });
  }

  #describeSelection() {
    const count = this.grid.selection.length;
    this.#status.textContent = count ? `${number(count)} selected` : "";
    this.selectAll.textContent = count ? "Clear" : "Select all";
    this.selectAll.disabled = !this.grid.tiles.length;
    this.element.classList.toggle("selecting", count > 0);
    for (const button of this.buttons) button.disabled = !count;
  }
}
