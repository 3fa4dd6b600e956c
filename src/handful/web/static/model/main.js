// The page of a saved model: photos are tried on it, and only this page remembers the answers.

import { $, counted, dispatch, h, icon, number, percent } from "../shared/dom.js";
import { acceptDrops, pick } from "../shared/files.js";
import { Grid } from "../shared/grid.js";
import { notify } from "../shared/messages.js";
import { ask, request, server } from "../shared/server.js";
import { download, linkTo, openShell, route, showCounts } from "../shared/shell.js";
import { chip, coloured, Tile } from "../shared/tile.js";
import { upload } from "../shared/uploads.js";
import { enlarge, explain } from "../shared/viewer.js";

const TITLES = { all: "All photos", unknown: "None of these", unreadable: "Unreadable" };

/** A tile for each photo that was tried. Its `photo` is `{ name, answer }`. */
const tried = [];
const colours = new Map();
let shown;

function tryFiles(files) {
  upload(files, {
    plan: (paths) => ask("drops", { paths }),
    send: async (job) => keep(job, await ask(`predict?evidence=true&${query(job)}`, job.file)),
    refused: (job, error) => keep(job, { path: job.path, status: "unreadable", error }),
    done: "tried",
  });
}

const query = ({ path }) => new URLSearchParams({ name: path });

function keep(job, answer) {
  const tile = new Tile({ name: job.path, answer }, URL.createObjectURL(job.file), { lazy: true });
  const convert = async () => {
    const reply = await request(`thumbnail?${query(job)}`, job.file).catch(() => null);
    if (reply) tile.image.src = URL.createObjectURL(await reply.blob());
  };
  if (answer.status !== "unreadable") tile.image.addEventListener("error", convert, { once: true });
  tile.caption = [caption(job.path, answer)];
  tried.push(tile);
  if (tried.length === 1) navigate();
  else if (shown.includes(answer)) shown.grid.add([tile]);
  showTally();
}

function caption(path, { status, label, confidence, error }) {
  if (status === "unreadable") return h("span.note", {}, `${path} ${error}`);
  return label ? chip(label, colours.get(label), percent(confidence)) : chip(TITLES.unknown);
}

function describe({ photo: { name, answer }, image }) {
  const example = (each) => h("p.hint", {}, each.name);
  const verdict = answer.error
    ? [h("p.problem", {}, answer.error)]
    : explain(answer, image.src, example);
  return {
    picture: image.src,
    details: [name.includes("/") && h("p.hint", {}, name), h("section.named", {}, verdict)],
  };
}

/** Photos that arrive later join at the end, so that nothing moves. */
function navigate() {
  const [name, label] = route("all");
  const includes = (answer) =>
    label ? answer.label === label : name === "all" || answer.status === name;
  const certainty = ({ photo: { answer } }) => (answer.status === "ok") + (answer.confidence ?? -1);
  const grid = new Grid("Photos", { enlarge: (tile) => enlarge(grid, tile, describe) });
  grid.element.addEventListener("keydown", (event) =>
    dispatch(event, { Enter: () => enlarge(grid, grid.focused, describe) }),
  );
  grid.add(
    tried.filter(({ photo }) => includes(photo.answer)).sort((a, b) => certainty(a) - certainty(b)),
  );
  shown = { grid, includes, hint: h("p.hint"), link: label ? linkTo(name, label) : `#${name}` };

  const heading = h("div", {}, h("h2", {}, label || TITLES[name]), shown.hint);
  const header = h(
    "header",
    {},
    heading,
    h("button", { onclick: navigate }, "Least certain first"),
  );
  const gallery = h(
    "section.view.gallery.read-only",
    {},
    h("div.scroller", {}, grid.element),
    header,
  );
  $("stage").replaceChildren(tried.length ? gallery : welcome());
  showTally();
}

function welcome() {
  const way = (symbol, title, options) =>
    h("button", { onclick: () => pick(tryFiles, options) }, icon(symbol), h("strong", {}, title));
  return h(
    "section.interlude",
    {},
    h(
      "div",
      {},
      h("h2", {}, "Drop photos here to try the model"),
      h("p.hint", {}, "Each gets a class and a confidence. The server keeps none of them."),
      h(
        "div.ways",
        {},
        way("photo", "Choose photos"),
        way("folder", "Choose a folder", { folder: true }),
      ),
    ),
  );
}

function showTally() {
  const answers = tried.map(({ photo }) => photo.answer);
  const [byStatus, byLabel] = ["status", "label"].map((key) =>
    Map.groupBy(answers, (each) => each[key]),
  );
  const count = (groups, key) => groups.get(key)?.length ?? 0;
  showCounts(
    {
      all: answers.length,
      unknown: count(byStatus, "unknown"),
      unreadable: count(byStatus, "unreadable"),
    },
    shown.link,
  );
  for (const row of $("classes").children) {
    row.lastChild.textContent = byLabel.has(row.dataset.name)
      ? number(count(byLabel, row.dataset.name))
      : "";
  }
  shown.hint.textContent = counted(shown.grid.tiles.length);
  $("download-csv").disabled = !answers.length;
}

function classRow({ name, count }, index) {
  colours.set(name, index);
  const title = `${name}, taught with ${counted(count)}`;
  const row = h(
    "a",
    { href: linkTo("class", name), title },
    h("i.dot"),
    h("span", {}, name),
    h("small"),
  );
  row.dataset.name = name;
  return coloured(row, index);
}

function rows() {
  const row = ({ path, status, best_guess, confidence }) => ({
    path,
    status,
    best_guess,
    confidence,
  });
  return tried.map(({ photo }) => row(photo.answer)).sort((a, b) => a.path.localeCompare(b.path));
}

$("add-photos").onclick = () => pick(tryFiles);
$("add-folder").onclick = () => pick(tryFiles, { folder: true });
$("download-csv").onclick = () => download("predictions.csv", () => ["csv", rows()]);
for (const id of ["stage", "bar", "photos-zone"]) acceptDrops($(id), { files: tryFiles });
acceptDrops($("rail"), {
  files: () => notify("This model is read-only. To teach it, serve the folder of its photos."),
});

await openShell();
$("classes").append(...server.state.classes.map(classRow));
navigate();
addEventListener("hashchange", navigate);
