// "Sort the rest": the model files the photos that it is sure enough of, and nobody checks them.

import { showDialog } from "../shared/dialog.js";
import { counted, h, number, pause } from "../shared/dom.js";
import { ask, server } from "../shared/server.js";
import { tally } from "../shared/uploads.js";
import { classChip } from "./classes.js";

const ACCURACIES = [0.8, 0.9, 0.95, 0.99];
const USUAL = 0.95;
const STRICT = 0.99;
const RETRY_MILLISECONDS = 400;

/** Resolves to the standard that the user chose, or to nothing. */
export function chooseStandard() {
  return showDialog("Sort the rest", (close, dialog) => {
    const options = ACCURACIES.map(option);
    const stricter = h(
      "select",
      {},
      h("option", { value: "" }, "no class"),
      server.state.model.classes.map((name) => h("option", { value: name }, name)),
    );
    const outcome = h("div.preview", { ariaLive: "polite" });
    const submit = h("button.primary.accept", { disabled: true }, "File photos");
    let previews = null;

    const standard = (accuracy) => ({
      accuracy,
      stricter: stricter.value ? { [stricter.value]: STRICT } : {},
    });
    const chosen = () => options.findIndex(({ radio }) => radio.checked);

    function show() {
      if (!previews) return;
      previews.forEach(
        (preview, index) => (options[index].count.textContent = counted(total(preview))),
      );
      const preview = previews[chosen()];
      outcome.replaceChildren(...describe(preview));
      submit.disabled = !total(preview);
      submit.textContent = `File ${counted(total(preview))}`;
    }

    async function count() {
      previews = null;
      submit.disabled = true;
      while (dialog.isConnected && (!server.state.settled || tally.total)) {
        outcome.replaceChildren(
          h("p.hint", {}, `Waiting for ${counted(server.state.unread)} to be read…`),
        );
        await pause(RETRY_MILLISECONDS);
      }
      const asked = stricter.value;
      try {
        const replies = await Promise.all(
          ACCURACIES.map((each) => ask("rest/preview", standard(each))),
        );
        if (asked === stricter.value) previews = replies;
        show();
      } catch (error) {
        outcome.replaceChildren(h("p.problem", {}, error.message));
      }
    }

    const onsubmit = (event) => {
      event.preventDefault();
      close(standard(ACCURACIES[chosen()]));
    };
    stricter.onchange = count;
    queueMicrotask(count); // once the dialog is on the page
    return h(
      "form",
      { onsubmit, onchange: show },
      h(
        "p.hint",
        {},
        "The model files the photos that it is sure enough of. They stay marked as unchecked, and do not count towards its accuracy.",
      ),
      h(
        "fieldset.options",
        {},
        h("legend", {}, "How many of them should be right?"),
        options.map(({ label }) => label),
      ),
      h("label.row", {}, `Hold to ${100 * STRICT}% the photos filed as`, stricter),
      outcome,
      h("footer", {}, h("button", { type: "button", onclick: () => close() }, "Cancel"), submit),
    );
  });
}

function option(accuracy) {
  const usual = accuracy === USUAL;
  const radio = h("input", { type: "radio", name: "accuracy", checked: usual, autofocus: usual });
  const count = h("small", {}, "…");
  return {
    radio,
    count,
    label: h("label", {}, radio, h("strong", {}, `${100 * accuracy}%`), count),
  };
}

const total = ({ classes }) => classes.reduce((sum, [, count]) => sum + count, 0);

function describe({ classes, left, caveat }) {
  if (!classes.length)
    return [
      h("p", {}, "The model is not that sure of any photo. Check a few more, or ask for less."),
    ];
  return [
    caveat && h("p.caveat", {}, caveat),
    h(
      "p.row",
      {},
      classes.map(([name, count]) => classChip(name, number(count))),
    ),
    h(
      "p.hint",
      {},
      left ? `${counted(left)} would be left for you to sort.` : "No photo would be left.",
    ),
  ].filter(Boolean);
}
