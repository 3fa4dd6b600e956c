// The run of sheets: which is shown, which come next, and what is shown when there is none.

import { $, counted, h } from "../shared/dom.js";
import { complain } from "../shared/messages.js";
import { ask, server } from "../shared/server.js";
import { tally } from "../shared/uploads.js";
import { editsFinished } from "./edits.js";
import { capacity } from "./fitting.js";
import { pictureOf } from "./photo-grid.js";
import { interlude } from "./interludes.js";
import { Sheet } from "./sheet.js";

const UP_NEXT = 6;
/** While photos are being added, fewer would make poor groups. */
const ENOUGH_TO_BEGIN = 150;

export class Sorting {
  element = h("div.holder");
  skipped = new Set();
  #sheet = null;
  #turn = 0;
  #asking = 0;
  #busy = false;
  #versionWhenLeft = null;
  #interludeKey = null;

  /** With `checking`, the sheets are of photos that the model filed. */
  constructor(link, { checking = false } = {}) {
    Object.assign(this, { link, checking });
  }

  enter() {
    if (this.#sheet && this.#versionWhenLeft === server.state.version) return this.#sheet.open();
    this.element.replaceChildren();
    this.#interludeKey = null;
    this.advance();
  }

  exit() {
    this.#versionWhenLeft = server.state.version;
    this.#asking++;
    this.#busy = false;
  }

  /** A sheet stays as it is, whatever the server learns meanwhile. */
  update() {
    if (!this.#sheet && !this.#busy && !server.trouble) this.advance();
  }

  async advance() {
    const mine = ++this.#asking;
    this.#sheet?.leave();
    this.#sheet = null;
    this.#busy = true;
    const { sheets, settled } = await this.#fetch().catch((error) => {
      if (error.status) complain(error);
      return { sheets: [], settled: false };
    });
    if (mine !== this.#asking) return;
    if (sheets.length) return this.#present(sheets, sheets[0]);
    this.#busy = false;
    this.#showInterlude(settled && !tally.total);
  }

  filed() {
    this.#turn++;
    if (this.element.isConnected) this.advance();
    else this.#sheet = null;
  }

  skip(photos) {
    for (const { id } of photos) this.skipped.add(id);
    this.advance();
  }

  reopened(sheet) {
    this.#asking++;
    this.#show(sheet);
    this.#versionWhenLeft = server.state.version;
    location.hash = this.link;
    return true;
  }

  async #fetch() {
    await editsFinished();
    const waiting = server.state.counts[this.checking ? "unchecked" : "unsorted"];
    if (!waiting || (tally.total && waiting < ENOUGH_TO_BEGIN)) {
      return { sheets: [], settled: server.state.settled || !tally.total };
    }
    const wanted = { size: capacity($("stage")), checking: this.checking, turn: this.#turn };
    const reply = await ask("sheets", { ...wanted, skipped: [...this.skipped] });
    // The skipped ones may have been filed since, and those that still wait be unreadable.
    if (reply.settled && !reply.sheets.length && this.skipped.size) {
      const withSkipped = await ask("sheets", wanted);
      if (withSkipped.settled && !withSkipped.sheets.length) this.skipped.clear();
    }
    return reply;
  }

  async #present(sheets, chosen) {
    const mine = ++this.#asking;
    const others = sheets.filter((each) => each !== chosen).slice(0, UP_NEXT);
    const sheet = new Sheet(chosen, this.#upNext(others), this);
    await sheet.loaded();
    if (mine !== this.#asking) return;
    this.#show(sheet);
    for (const { id } of others[0]?.photos ?? []) new Image().src = pictureOf(id);
  }

  #show(sheet) {
    this.#sheet = sheet;
    this.#busy = false;
    this.#interludeKey = null;
    this.element.replaceChildren(sheet.element);
    if (this.element.isConnected) sheet.open();
  }

  #upNext(sheets) {
    const preview = (data) => {
      const { kind, photos } = data;
      const title =
        { group: "To name", mixed: "Mixed", doubtful: "Hard ones" }[kind] ?? photos[0].guess;
      const onclick = () => {
        const shown = this.#sheet;
        const dealtWith = new Set(
          shown.grid.tiles.filter(({ outcome }) => outcome).map(({ photo }) => photo.id),
        );
        const fresh = (each) => ({
          ...each,
          photos: each.photos.filter(({ id }) => !dealtWith.has(id)),
        });
        const [chosen, ...rest] = [data, shown.data, ...sheets.filter((each) => each !== data)].map(
          fresh,
        );
        if (!chosen.photos.length) return this.advance();
        shown.leave();
        this.#present(
          rest.filter((each) => each.photos.length),
          chosen,
        );
      };
      const pictures = photos
        .slice(0, 4)
        .map(({ id }) => h("img", { src: pictureOf(id, 96), alt: "", loading: "lazy" }));
      return h(
        "button",
        { onclick, title: `${title}: ${counted(photos.length)}` },
        h("span.mosaic", {}, pictures),
        h("small", {}, title),
      );
    };
    return h(
      "nav.up-next",
      { ariaLabel: "Up next" },
      sheets.length > 0 && h("h3", {}, "Up next"),
      sheets.map(preview),
    );
  }

  /** Redrawn only when it would differ, so that its buttons keep the focus. */
  #showInterlude(settled) {
    const { counts, classes, error } = server.state;
    const key = JSON.stringify(settled && [counts, classes, error, this.skipped.size]);
    if (key === this.#interludeKey) return;
    this.#interludeKey = key;
    const unskip = () => {
      this.skipped.clear();
      this.advance();
    };
    this.element.replaceChildren(
      interlude({ settled, checking: this.checking, unskip: this.skipped.size > 0 && unskip }),
    );
  }
}
