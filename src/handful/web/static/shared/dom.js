// Elements are built from nodes and strings, never from markup, so names stay text.

const SVG = "http://www.w3.org/2000/svg";

export const $ = (id) => document.getElementById(id);
export const percent = (share) => `${Math.min(99, Math.round(100 * share))}%`;
export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun = "photo") =>
  `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const fileName = (photo) => photo.name.split("/").pop();
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** `h("button.primary", { onclick }, "Save")`. Children that are falsy are left out. */
export function h(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = Object.assign(document.createElement(name), properties);
  element.classList.add(...classes);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS(SVG, tag));
  use.setAttribute("href", `static/icons.svg#${name}`);
  svg.ariaHidden = "true";
  svg.append(use);
  return svg;
}

export const kbd = (key) => h("kbd", { ariaHidden: "true" }, key);

/** Whether the middle of an element is on the screen, with nothing over it. */
export function inView(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}

/** Show these children in order. Those that are in place stay, with their focus. */
export function arrange(parent, children) {
  const kept = new Set(children);
  for (const child of [...parent.children]) if (!kept.has(child)) child.remove();
  children.forEach((child, index) => {
    if (parent.children[index] !== child)
      parent.insertBefore(child, parent.children[index] ?? null);
  });
}

/** The key of a shortcut, such as `x`, `Enter` or `Ctrl+z`. Null while the user is typing. */
export function shortcut({ key, ctrlKey, metaKey, altKey, repeat, target }) {
  if (!key || altKey || (repeat && !key.startsWith("Arrow"))) return null;
  const name = (ctrlKey || metaKey ? "Ctrl+" : "") + (key.length === 1 ? key.toLowerCase() : key);
  if (target.matches("input, select")) return name === "Ctrl+z" && !target.value ? name : null;
  const pressesControl = ["Enter", " "].includes(name) && target.matches("button, a");
  return pressesControl ? null : name;
}

/** Run the handler that has the key's name, if there is one. */
export function dispatch(event, handlers) {
  const handler = handlers[shortcut(event)];
  if (!handler) return;
  event.preventDefault();
  event.stopPropagation();
  handler(event);
}

/** A value that outlasts a reload. The page works without it where storage is turned off. */
export function stored(area, key) {
  return {
    get() {
      try {
        return JSON.parse(window[area].getItem(key));
      } catch {
        return null;
      }
    },
    set(value) {
      try {
        window[area].setItem(key, JSON.stringify(value));
      } catch {}
    },
  };
}
