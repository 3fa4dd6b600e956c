// Dialogs that ask for a class, or for a class's name.

import { refuseField, showDialog } from "../shared/dialog.js";
import { h, icon } from "../shared/dom.js";
import { classChip, classNames, spelt } from "./classes.js";

const LISTED = 60;
const PICTURES = 4;

/** Nothing is saved before Enter. `save(name)` may refuse it, and then the dialog stays. */
export function askName(title, value, save) {
  return showDialog(title, (close) => {
    const field = h("input", {
      value,
      required: true,
      autofocus: true,
      autocomplete: "off",
      ariaLabel: "Name",
    });
    field.onfocus = () => field.select();
    const onsubmit = (event) => {
      event.preventDefault();
      const name = field.value.trim().normalize();
      save(name).then(
        () => close(name),
        (error) => refuseField(field, error),
      );
    };
    const cancel = h("button", { type: "button", onclick: () => close() }, "Cancel");
    return h("form", { onsubmit }, field, h("footer", {}, cancel, h("button.primary", {}, "Save")));
  });
}

/** Resolves to a class's name, which may be new, or to nothing. */
export function chooseClass(title, pictures) {
  return showDialog(title, (close, dialog) => {
    const field = h("input", {
      autofocus: true,
      autocomplete: "off",
      placeholder: "Find a class, or name a new one",
    });
    const list = h("div.choices");
    const choice = (name, ...content) => h("button", { onclick: () => close(name) }, ...content);

    function show() {
      const typed = field.value.trim();
      const exact = spelt(typed);
      const begins = (name) => name !== exact && name.toLowerCase().startsWith(typed.toLowerCase());
      const known = [...(exact ? [exact] : []), ...classNames().filter(begins)].slice(0, LISTED);
      list.replaceChildren(...known.map((name) => choice(name, classChip(name))));
      if (typed && !exact)
        list.append(choice(typed, icon("plus"), h("span", {}, `New class “${typed}”`)));
      list.classList.toggle("typed", Boolean(typed));
    }

    dialog.onkeydown = (event) => {
      const stops = [field, ...list.children];
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) stops[stops.indexOf(event.target) + step]?.focus();
      else if (event.key === "Enter" && event.target === field && !event.isComposing) {
        if (field.value.trim()) list.firstChild.click();
      } else return;
      event.preventDefault();
    };
    field.oninput = show;
    field.ariaLabel = field.placeholder;
    show();
    return [
      h(
        "p.strip",
        {},
        pictures.slice(0, PICTURES).map((src) => h("img", { src, alt: "" })),
      ),
      field,
      list,
    ];
  });
}
