// What was just done, with a way back; and what went wrong.

import { $, h } from "./dom.js";
import { refresh } from "./store.js";

const MAX_ERRORS = 20;
const history = [];
let fading;

export function complain(error) {
  const box = $("errors");
  if (!box.firstChild) box.append(h("button", { onclick: () => box.replaceChildren() }, "Dismiss"));
  if (box.children.length <= MAX_ERRORS) {
    box.lastChild.before(h("p", {}, error.message.replace(/^./, (first) => first.toUpperCase())));
  }
}

export function announce(text, reverse) {
  if (reverse) history.push(reverse);
  $("notice").replaceChildren(text, reverse ? h("button", { onclick: undo }, "Undo") : "");
  clearTimeout(fading);
  fading = setTimeout(() => $("notice").replaceChildren(), 8000);
}

export async function attempt(work) {
  $("errors").replaceChildren();
  await work().catch(complain);
  await refresh();
}

export function undo() {
  return attempt(async () => {
    const reverse = history.pop();
    await reverse?.();
    announce(reverse ? "Undone." : "There is nothing to undo.");
  });
}
