// The page of a folder: it joins the parts, and shows the view that the address names.

import { $, dispatch } from "../shared/dom.js";
import { acceptDrops, pick } from "../shared/files.js";
import { complain, notify } from "../shared/messages.js";
import { changed, onChange, server } from "../shared/server.js";
import { download, linkTo, openShell, route, showCounts } from "../shared/shell.js";
import { addFiles } from "./adding.js";
import { numberClasses } from "./classes.js";
import { edit, editsFinished, recallEdits, undo } from "./edits.js";
import { GALLERIES } from "./galleries.js";
import { Gallery } from "./gallery.js";
import { showKeys } from "./help.js";
import { askName } from "./prompts.js";
import { showClasses, showProgress } from "./rail.js";
import { chooseStandard } from "./rest.js";
import { Sorting } from "./sorting.js";

const RUNS = { sort: new Sorting("#sort"), check: new Sorting("#check", { checking: true }) };
const SORT_REST = [$("sort-rest"), $("sort-rest-narrow")];
let view;

function navigate() {
  const [name, argument] = route("sort");
  const link = argument ? linkTo(name, argument) : `#${name}`;
  const isGallery = Object.hasOwn(GALLERIES, name);
  const next = isGallery
    ? new Gallery(link, GALLERIES[name](argument))
    : RUNS[name === "check" ? name : "sort"];
  if (next === view) return;
  view?.exit();
  view = next;
  $("stage").replaceChildren(view.element);
  $("photos-zone-title").textContent =
    name === "class" ? `Add to ${argument}` : "Add to the photos to sort";
  view.enter();
  changed();
}

function show(state) {
  numberClasses(state);
  showClasses(state);
  showProgress(state);
  showCounts(state.counts, view?.link);
  for (const button of SORT_REST) button.disabled = !(state.model && state.counts.unsorted);
  for (const button of $("download-menu").children) button.disabled = !state.model && state.settled;
  view?.update(state);
}

/** Its photos may no longer be waiting. A list follows the folder by itself. */
function replaceSheet() {
  if (view instanceof Sorting) view.advance();
}

const undoLast = () => undo(replaceSheet);

async function sortRest() {
  const standard = !$("sort-rest").disabled && (await chooseStandard());
  if (!standard) return;
  notify("Sorting…");
  const sorting = edit("rest/sort", standard);
  replaceSheet();
  sorting.then(
    () => notify("Sorted. The photos that the model filed are under Unchecked."),
    complain,
  );
}

async function createClass() {
  await askName("New class", "", (name) => edit("classes/create", { name }));
}

function dropOnStage(files) {
  const [name, argument] = route("sort");
  addFiles(files, { label: name === "class" ? argument : null });
}

const addClasses = (files) => addFiles(files, { asClasses: true });
const saving = (name, path) => () => download(name(), () => editsFinished().then(() => [path]));

$("undo").onclick = undoLast;
$("new-class").onclick = createClass;
for (const button of SORT_REST) button.onclick = sortRest;
$("add-photos").onclick = () => pick(addFiles);
$("add-folder").onclick = () => pick(addFiles, { folder: true });
$("add-classes").onclick = () => pick(addClasses, { folder: true });
$("download-csv").onclick = saving(() => "predictions.csv", "predictions.csv");
$("download-model").onclick = saving(() => `${server.state.served.title}.handful`, "model.handful");
$("download-onnx").onclick = saving(() => `${server.state.served.title}.onnx`, "model.onnx");
for (const id of ["stage", "photos-zone"]) acceptDrops($(id), { files: dropOnStage });
for (const id of ["rail", "bar", "classes-zone"]) acceptDrops($(id), { files: addClasses });

onChange(show);
await openShell();
recallEdits();
navigate();
addEventListener("hashchange", navigate);
document.body.addEventListener("keydown", (event) => {
  dispatch(event, {
    u: undoLast,
    "Ctrl+z": undoLast,
    r: sortRest,
    g: () => (location.hash = "#sort"),
    "?": showKeys,
  });
});
