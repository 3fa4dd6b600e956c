// A photo in a grid. It keeps its place, whatever becomes of the photo.

import { fileName, h, icon } from "./dom.js";

export class Tile {
  image = h("img", { draggable: false, alt: "", decoding: "async" });
  #caption = h("span.caption");
  #outcome = h("span.outcome");
  element = h(
    "div.tile",
    { role: "option", tabIndex: -1, ariaSelected: false, tile: this },
    this.image,
    h("span.broken", {}, icon("warning")),
    h("span.mark", { title: "Select (Space)" }, icon("check"), icon("cross")),
    h("span.enlarge", { title: "Enlarge (E)" }, icon("enlarge")),
    this.#caption,
    this.#outcome,
  );

  /** `source` is the address of its picture. */
  constructor(photo, source, { lazy = false } = {}) {
    this.photo = photo;
    this.element.dataset.repeatable = "";
    this.element.title = fileName(photo);
    this.image.onerror = () => this.element.classList.add("unreadable");
    this.image.onload = () => this.element.classList.remove("unreadable");
    Object.assign(this.image, { loading: lazy ? "lazy" : "eager", src: source });
    this.caption = [];
  }

  set caption(parts) {
    this.#caption.replaceChildren(...parts.filter(Boolean));
    this.element.ariaLabel = `${fileName(this.photo)} ${this.#caption.textContent}`.trim();
  }

  get selected() {
    return this.element.ariaSelected === "true";
  }

  set selected(value) {
    this.element.ariaSelected = value && !this.outcome;
  }

  /** What has been done with the photo since the grid was shown, or "". */
  get outcome() {
    return this.#outcome.textContent;
  }

  set outcome(text) {
    this.#outcome.textContent = text;
    this.element.classList.toggle("settled", Boolean(text));
    if (text) this.selected = false;
  }
}

/** A class's name with its colour. Without a number, it is drawn as a doubt. */
export function chip(name, colourNumber, detail) {
  const element = h("span.chip", {}, h("i"), h("b", {}, name), detail && h("small", {}, detail));
  element.classList.toggle("doubt", colourNumber === undefined);
  return coloured(element, colourNumber ?? 0);
}

export function coloured(element, colourNumber) {
  element.style.setProperty("--hue", (250 + 137.5 * colourNumber) % 360); // the golden angle
  return element;
}
