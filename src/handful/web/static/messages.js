// What was just done, and what went wrong.

import { $, h, sentence } from "./dom.js";

const MAX_ERRORS = 20;
let fading;

export function complain(error) {
  const box = $("errors");
  if (!box.firstChild) box.append(h("button", { onclick: forgive }, "Dismiss"));
  if (box.children.length <= MAX_ERRORS) box.lastChild.before(h("p", {}, sentence(error.message)));
}

export function forgive() {
  $("errors").replaceChildren();
}

export function announce(text, undo) {
  $("notice").replaceChildren(text, undo ? h("button", { onclick: undo }, "Undo") : "");
  clearTimeout(fading);
  fading = setTimeout(() => $("notice").replaceChildren(), 8000);
}
