// Sorting from the keyboard. Keys act on the photo that has the focus.

import { move, remove, undo } from "./actions.js";
import { $ } from "./dom.js";
import { store } from "./store.js";

const STEPS = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 };
const focused = () => document.activeElement.closest(".card, .tile");

// Redrawing may replace the focused photo, or take it away. The focus stays with it, or its place.
export function keepingFocus(redraw) {
  const before = focused();
  const list = before?.parentElement;
  const place = before && [...list.children].indexOf(before);
  redraw();
  if (!before || focused() || $("viewer").open) return;
  const siblings = [...list.children].filter((each) => each.photo);
  const same = siblings.find((each) => each.photo.id === before.photo.id);
  (same ?? siblings[Math.min(place, siblings.length - 1)])?.focus({ preventScroll: true });
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (target.matches("input") || $("viewer").open || !store.state || event.altKey) return;
  const element = focused();
  const command = event.ctrlKey || event.metaKey;
  let action;
  if (key.toLowerCase() === (command ? "z" : "u") && store.state.editable) action = undo;
  else if (command) return;
  else if (key in STEPS && element) action = () => step(element, STEPS[key]);
  else if (element && store.state.editable && !element.closest("#removed")) action = edit(element, event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || key in STEPS) action();  // a held key must not label photos unseen
});

function step(element, by) {
  if (by > 0 && !element.nextElementSibling?.photo) element.parentElement.showMore();
  (by < 0 ? element.previousElementSibling : element.nextElementSibling)?.focus();
}

function edit(element, { key, target }) {
  const { photo, guess } = element;
  if (key === "Delete" || key === "Backspace") return () => remove(photo);
  if (key === "Enter" && target === element && guess) return () => move(photo, guess);
  const label = /^[1-9]$/.test(key) && store.state.classes[key - 1]?.name;
  return label && label !== photo.label && (() => move(photo, label));
}
