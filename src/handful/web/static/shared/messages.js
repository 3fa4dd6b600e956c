// A notice passes by itself. A report stays until it is dismissed.

import { $, h, icon } from "./dom.js";

const NOTICE_MILLISECONDS = 5000;
let fading;

export function notify(text) {
  $("notice").textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => $("notice").replaceChildren(), NOTICE_MILLISECONDS);
}

export class Report {
  #title = h("strong");
  #lines = h("ul", { tabIndex: 0 });
  #element = h(
    "section.report",
    {},
    this.#title,
    h(
      "button.icon",
      { ariaLabel: "Dismiss", onclick: () => this.#element.remove() },
      icon("cross"),
    ),
    this.#lines,
  );

  set title(text) {
    this.#title.textContent = text;
  }

  add(name, reason) {
    this.#lines.append(h("li", {}, name && h("b", {}, name), reason));
    if (!this.#element.isConnected) $("reports").append(this.#element);
  }
}

export function complain(error) {
  const report = new Report();
  report.title = "That did not work";
  report.add(null, error.message);
}
