// A photo as a tile, as a card with the model's answer, and enlarged.

import { move, remove } from "./actions.js";
import { $, fileName, h, percent } from "./dom.js";
import { draggable } from "./dropping.js";
import { store } from "./store.js";

export function picture(photo, size = 200) {
  const src = photo.url ?? `photos/${photo.id}?size=${size}`;
  return h("img", { loading: "lazy", alt: fileName(photo), draggable: false, src });
}

export function tile(photo, onclick = () => enlarge(photo)) {
  const title = [photo.name, photo.problem].filter(Boolean).join("\n");
  return h(`button.tile${photo.problem ? ".faulty" : ""}`, { title, onclick, photo }, picture(photo));
}

export function suspectCard(photo) {
  const { label, guess, confidence } = photo;
  const keep = h("button", {}, "It is right");
  keep.onclick = () => {
    store.trusted.add(photo.id);
    store.onchange();
  };
  return card(photo, guess, [
    h("p", {}, "In ", h("strong", {}, label), ", but looks like ", h("strong", {}, guess), ` (${percent(confidence)})`),
    h("small", {}, photo.name),
    h("p.row", {}, moveButton(photo, guess, `Move to ${guess}`, ".primary"), keep, otherButtons(photo)),
  ]);
}

export function answerCard(photo) {
  const { answer } = photo;
  const likeliest = Object.entries(answer?.probabilities ?? {}).sort((a, b) => b[1] - a[1]);
  const choices = likeliest.map(([name]) =>
    name === answer.label ? moveButton(photo, name, `✓ ${name}`, ".primary") : moveButton(photo, name),
  );
  return card(photo, answer?.label, [
    headline(photo),
    h("small", {}, fileName(photo)),
    answer && h("p.row.nearest", {}, h("small", {}, "Nearest:"), answer.nearest.map(neighbour)),
    h("p.row.editing", {}, choices, otherButtons(photo)),
  ]);
}

function headline({ answer, problem }) {
  if (problem) return h("p.problem", {}, problem);
  if (!answer) return h("p.hint", {}, "Not sorted yet");
  const sure = percent(answer.confidence);
  if (answer.status === "unknown") {
    return h("p.row.unknown", {}, h("strong", {}, "None of these"), h("small", {}, `closest: ${answer.best_guess}, ${sure}`));
  }
  return h("p.row", {}, h("strong", {}, answer.label), h("meter", { value: answer.confidence, ariaLabel: "Confidence" }), sure);
}

function neighbour(photo) {
  return photo.id ? Object.assign(picture(photo), { title: photo.name }) : h("small", {}, photo.name);
}

// `guess` is the class that Enter confirms.
function card(photo, guess, lines) {
  const element = h("article.card", { tabIndex: 0, photo, guess }, picture(photo), h("div", {}, lines));
  return store.state.editable ? draggable(element, photo) : element;
}

function moveButton(photo, label, text = label, style = "") {
  return h(`button${style}`, { onclick: () => move(photo, label) }, text);
}

function otherButtons(photo) {
  return [
    h("button", { onclick: () => enlarge(photo) }, "Choose…"),
    h("button.quiet", { onclick: () => remove(photo) }, "Remove"),
  ];
}

function enlarge(photo) {
  const viewer = $("viewer");
  const others = store.state.classes.filter(({ name }) => name !== photo.label);
  viewer.replaceChildren(
    picture(photo, 800),
    h("h3", {}, fileName(photo)),
    h("p.problem", {}, photo.problem),
    h("p.row", {}, others.length ? "Move to" : "Add another class to move it to.", others.map(({ name }) => moveButton(photo, name))),
    h("p.row", {}, h("button", { onclick: () => remove(photo) }, "Remove"), h("button", { autofocus: true }, "Close")),
  );
  viewer.onclick = ({ target }) => {
    if (target.matches("button")) viewer.close();
  };
  viewer.showModal();
}
