// Draw the page from the server's state.

import { createClass, download, restore } from "./actions.js";
import { showClasses } from "./classes.js";
import { $, counted, h, sentence, showEach, showSome } from "./dom.js";
import { acceptDrops, choose } from "./dropping.js";
import { keepingFocus } from "./keys.js";
import { answerCard, suspectCard, tile } from "./photos.js";
import { refresh, staying, store } from "./store.js";

const CARDS = 20;
const SUSPECTS = 2;

function unsorted() {
  const certainty = ({ answer }) => (answer.status === "ok") + answer.confidence;
  if (store.state.editable) return staying(store.state.unsorted);
  return store.tried.toSorted((a, b) => certainty(a) - certainty(b));
}

function headline({ verdict, error, classes, progress }) {
  if (store.trouble) return `${sentence(store.trouble)}.`;
  if (error) return `Cannot learn: ${error}.`;
  if (verdict) return verdict;
  if (classes.length < 2) return "Name at least two classes to begin.";
  const stocked = classes.filter(({ count }) => count).length;
  return progress && stocked > 1 ? "Learning your classes…" : "Add photos to at least two classes.";
}

function showSummary({ verdict, notes, progress }) {
  $("verdict").textContent = headline(store.state);
  const help = "Handful learns each class from a few photos, and then sorts new ones for you. If your photos are in a folder for each class, drop those folders here.";
  showEach($("notes"), verdict ? notes : [help], (note) => h("p", {}, note));

  const [verb, done, total] = store.uploading
    ? ["Adding", store.uploading.done, store.uploading.total]
    : ["Reading", ...(progress ?? [])];
  $("work").classList.toggle("busy", total !== undefined && !store.trouble);
  $("work-text").textContent = done < total ? `${verb} photo ${done + 1} of ${total}` : "Learning";
  $("work").querySelector("progress").value = done < total ? done / total : 1;
}

function showUnsorted(photos) {
  const counts = Map.groupBy(photos.filter(({ answer }) => answer), ({ answer }) => answer.label ?? "none of these");
  const tally = [...counts].slice(0, 8).map(([name, members]) => `${name}: ${members.length}`);
  $("tally").textContent = photos.length ? [`${counted(photos.length, "photo")}, least certain first`, ...tally].join(" · ") : "";
  $("keys").hidden = !photos.length;
  $("download-csv").disabled = !counts.size;
  showSome($("unsorted"), photos, CARDS, answerCard);
}

function show() {
  const { state } = store;
  if (!state) return;
  const suspects = staying(state.suspects).filter(({ id }) => !store.trusted.has(id));
  const removed = staying(state.removed);
  document.body.classList.toggle("read-only", !state.editable);
  document.title = `${state.title} · Handful`;
  $("title").textContent = state.title;
  $("download-model").disabled = $("download-onnx").disabled = !state.verdict;
  showSummary(state);
  showClasses(state);
  $("doubts").hidden = !suspects.length;
  showSome($("suspects"), suspects, SUSPECTS, suspectCard);
  $("bin").hidden = !removed.length;
  $("bin").querySelector("summary").textContent = `Removed: ${counted(removed.length, "file")}`;
  showSome($("removed"), removed, CARDS, (photo) => tile(photo, () => restore(photo)));
  showUnsorted(unsorted());
}

$("new-class").onsubmit = (event) => {
  event.preventDefault();
  const field = event.target.elements.name;
  const name = field.value;
  field.value = "";
  createClass(name).then((done) => done || (field.value ||= name));
};
$("choose-unsorted").onclick = () => choose(null);
acceptDrops($("sort"), null);
$("download-model").onclick = () => download(`${store.state.title}.handful`, "model.handful");
$("download-onnx").onclick = () => download(`${store.state.title}.onnx`, "model.onnx");
$("download-csv").onclick = () => {
  const rows = unsorted().flatMap(({ name, answer, problem }) => {
    const { status, best_guess, confidence } = answer ?? { status: "unreadable" };
    return answer || problem ? [{ path: name, status, best_guess, confidence }] : [];
  });
  download("predictions.csv", "csv", rows);
};

store.onchange = () => keepingFocus(show);
refresh();
