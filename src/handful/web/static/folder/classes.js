// Each class's number, which gives it a key and a colour, and stays when other classes come and go.

import { stored } from "../shared/dom.js";
import { chip } from "../shared/tile.js";

const KEYS = [..."1234567890"];
/** The name at each number, or null where a class has gone. */
let places = [];

export function numberClasses({ served, classes }) {
  const memory = stored("localStorage", `classes of ${served.id}`);
  const names = new Set(classes.map(({ name }) => name));
  const before = places.length ? places : (memory.get() ?? []);
  const vacated = [...before.keys()].filter(
    (place) => before[place] !== null && !names.has(before[place]),
  );
  places = before.map((name) => (names.has(name) ? name : null));
  for (const name of names) {
    if (places.includes(name)) continue;
    const free = vacated.shift() ?? places.indexOf(null); // so that a renamed class keeps its number
    places[free < 0 ? places.length : free] = name;
  }
  if (String(places) !== String(before)) memory.set(places);
}

export const classNames = () => places.filter((name) => name !== null);
export const numberOf = (name) => Math.max(0, places.indexOf(name));
export const keyOf = (name) => KEYS[places.indexOf(name)];
export const classChip = (name, detail) => chip(name, numberOf(name), detail);

/** The class that a text names, if it differs at most by case. */
export function spelt(text) {
  const plain = (name) => name.trim().normalize().toLowerCase();
  return classNames().find((name) => plain(name) === plain(text));
}

/** A handler for each class's key. */
export function classKeys(act) {
  const keyed = classNames().filter(keyOf);
  return Object.fromEntries(keyed.map((name) => [keyOf(name), () => act(name)]));
}
