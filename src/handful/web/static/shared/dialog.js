// Modal dialogs, which exist only while they are open.

import { h } from "./dom.js";

/** `build(close)` gives the content. Resolves to what `close` is called with. */
export function showDialog(title, build, style = "") {
  return new Promise((resolve) => {
    const dialog = h(`dialog${style}`, { ariaLabel: title });
    const close = (result) => {
      dialog.close();
      dialog.remove();
      resolve(result);
    };
    dialog.append(h("div.content", {}, !style && h("h2", {}, title), build(close, dialog)));
    dialog.onclose = () => close();
    dialog.addEventListener("click", ({ target }) => target === dialog && close());
    dialog.addEventListener("keydown", (event) => event.stopPropagation());
    document.body.append(dialog);
    dialog.showModal();
  });
}

/** Show why a field's text was refused, until it is changed. */
export function refuseField(field, error) {
  field.setCustomValidity(error.message);
  field.reportValidity();
  field.addEventListener("input", () => field.setCustomValidity(""), { once: true });
}
