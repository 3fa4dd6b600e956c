// Elements are built from nodes and strings, never from markup, so names stay text.

import { store } from "./store.js";

export const $ = (id) => document.getElementById(id);
export const percent = (share) => `${Math.min(99, Math.round(100 * share))}%`;
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const sentence = (text) => text.replace(/^./, (first) => first.toUpperCase());
export const fileName = (photo) => photo.name.split("/").pop();

export function h(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = Object.assign(document.createElement(name), properties);
  element.classList.add(...classes);
  element.append(...children.flat().filter(Boolean));
  return element;
}

// Show one child for each item. Those whose item is unchanged stay, with their focus and pictures.
export function showEach(parent, items, build) {
  const old = new Map([...parent.children].map((child) => [child.shows, child]));
  const children = items.map((item) => {
    const shows = JSON.stringify(item);
    return old.get(shows) ?? Object.assign(build(item), { shows });
  });
  const kept = new Set(children);
  for (const child of [...parent.children]) if (!kept.has(child)) child.remove();
  children.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
}

// Like `showEach`, but a page at a time, so that thousands of photos cost no more than a few.
export function showSome(parent, items, page, build) {
  parent.limit ??= page;
  parent.showMore = () => {
    if (parent.limit < items.length) parent.limit += 4 * page;
    store.onchange();
  };
  const more = items.length - parent.limit;
  showEach(parent, [...items.slice(0, parent.limit), ...(more > 0 ? [{ more }] : [])], (item) =>
    item.more ? h("button", { onclick: () => parent.showMore() }, `${item.more} more`) : build(item),
  );
}
