// What both pages have: a bar, a rail that is a drawer on a phone, menus and downloads.

import { showDialog } from "./dialog.js";
import { $, counted, h, icon, number } from "./dom.js";
import { complain, notify } from "./messages.js";
import { connected, formerTitle, onChange, request, server } from "./server.js";
import { reportInterruptedUpload, tally, uploadsFinished } from "./uploads.js";

export async function openShell() {
  for (const each of document.querySelectorAll("[data-icon]"))
    each.prepend(icon(each.dataset.icon));
  for (const menu of document.querySelectorAll(".menu")) setUpMenu(menu);
  setUpDrawer();
  ignoreSecondClicks();
  $("verdict").onclick = explainModel;
  onChange(showSummary);
  await connected();

  reportInterruptedUpload();
  if (formerTitle.get())
    notify(`This address no longer serves ${formerTitle.get()}, so the page was cleared.`);
  formerTitle.set(null);
}

/** The part of the address after `#`, as a name and an argument. */
export function route(fallback) {
  const [name, argument = ""] = location.hash.slice(1).split("/");
  try {
    return [name || fallback, decodeURIComponent(argument)];
  } catch {
    return [fallback, ""];
  }
}

export const linkTo = (name, argument) => `#${name}/${encodeURIComponent(argument.toWellFormed())}`;

export function showCounts(counts, currentLink) {
  for (const link of $("rail").querySelectorAll("a")) {
    link.ariaCurrent = link.getAttribute("href") === currentLink ? "page" : null;
    const count = counts[link.dataset.count];
    if (count !== undefined) link.querySelector("small").textContent = count ? number(count) : "";
  }
}

/** `fetching` runs once every photo has been sent, and gives the request's path and body. */
export async function download(name, fetching) {
  notify(`Preparing ${name}…`);
  try {
    await uploadsFinished();
    const href = URL.createObjectURL(await (await request(...(await fetching()))).blob());
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    notify(`Downloaded ${name}.`);
  } catch (error) {
    complain(error);
  }
}

function showSummary({ served, model, error, unread, learning }) {
  document.title = `${served.title} · Handful`;
  $("title").textContent = served.title;
  $("verdict").disabled = !model;
  $("verdict").textContent =
    model?.verdict ??
    (error ? `Cannot learn: ${error}` : "Accuracy shows here once two classes have photos.");

  let activity = learning ? "Learning" : "";
  if (unread) activity = `Reading ${counted(unread)}`;
  if (tally.total) activity = `Adding ${number(tally.done + 1)} of ${number(tally.total)}`;
  $("activity").textContent = server.trouble ?? activity;
  $("activity").className = server.trouble ? "trouble" : activity && "busy";
}

function explainModel() {
  const { verdict, notes } = server.state.model;
  showDialog("How far to trust it", (close) => [
    h("p.lead", {}, verdict),
    h(
      "p.hint",
      {},
      "Each checked photo is guessed by a model that has not seen it. Unchecked photos play no part.",
    ),
    ...notes.map((note) => h("p", {}, note)),
    h("footer", {}, h("button.primary", { autofocus: true, onclick: () => close() }, "Close")),
  ]);
}

function setUpMenu(menu) {
  menu.onclick = () => menu.hidePopover();
  menu.addEventListener("beforetoggle", () => {
    const { right, bottom } = menu.previousElementSibling.getBoundingClientRect();
    Object.assign(menu.style, {
      right: `${Math.max(8, innerWidth - right)}px`,
      top: `${bottom + 6}px`,
    });
  });
}

function setUpDrawer() {
  const setOpen = (open) => {
    document.body.classList.toggle("drawer-open", open);
    $("open-rail").ariaExpanded = open;
  };
  addEventListener("click", ({ target }) => {
    const inert = target.closest("#rail") && !target.closest("a, button");
    if (!inert) setOpen(Boolean(target.closest("#open-rail")));
  });
  addEventListener("keydown", ({ key }) => key === "Escape" && setOpen(false));
}

/** The second click of a double click would land on whatever the first has put in that place. */
function ignoreSecondClicks() {
  let previous;
  const listener = (event) => {
    const repeatable = event.target.closest("[data-repeatable], input, label, select");
    if (event.detail > 1 && !(repeatable && repeatable === previous)) {
      event.preventDefault();
      event.stopPropagation();
    } else previous = repeatable;
  };
  addEventListener("click", listener, { capture: true });
}
