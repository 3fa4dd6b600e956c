// One photo, as large as the screen allows, with the model's answer.

import { showDialog } from "./dialog.js";
import { dispatch, fileName, h, icon, percent } from "./dom.js";

const LIKELIEST = 3;

/**
 * Show a tile of a grid, and its neighbours by the arrows.
 *
 * `describe(tile, close)` gives the address of the large `picture`, the `details` to show beside
 * it, and the `keys` that act on it.
 */
export async function enlarge(grid, first, describe) {
  let tile = first;
  const build = (close, dialog) => {
    const [figure, side] = [h("figure"), h("div.details")];
    let keys;
    const show = () => {
      const described = describe(tile, close);
      const image = h("img", { src: tile.image.src, alt: fileName(tile.photo) });
      const large = h("img", { src: described.picture, onload: () => (image.src = large.src) });
      figure.replaceChildren(image);
      side.replaceChildren(h("h2", {}, fileName(tile.photo)), ...described.details.filter(Boolean));
      keys = described.keys;
    };
    const go = (step) => () => {
      tile = grid.tiles[grid.tiles.indexOf(tile) + step] ?? tile;
      figure.focus();
      show();
    };
    const button = (name, label, onclick) => {
      const element = h(`button.icon.${name}`, { ariaLabel: label, onclick }, icon(name));
      element.dataset.repeatable = "";
      return element;
    };
    dialog.onkeydown = (event) =>
      dispatch(event, { ArrowLeft: go(-1), ArrowRight: go(1), e: () => close(), ...keys });
    Object.assign(figure, { tabIndex: -1, autofocus: true });
    show();
    const controls = [
      button("previous", "Previous photo", go(-1)),
      button("next", "Next photo", go(1)),
    ];
    return [
      figure,
      side,
      h(
        "nav",
        {},
        controls,
        button("cross", "Close", () => close()),
      ),
    ];
  };
  const then = await showDialog("Photo", build, ".viewer");
  grid.focus(tile);
  then?.();
}

/** The picture, glowing where it spoke for the answer. The browser smooths the grid. */
function heatMap(picture, evidence) {
  const canvas = h("canvas", { width: evidence[0].length, height: evidence.length });
  const shade = (strength) => [255 * strength, 61 * strength, 0, 140 - 25 * strength];
  const pixels = Uint8ClampedArray.from(evidence.flat().flatMap(shade));
  canvas.getContext("2d").putImageData(new ImageData(pixels, canvas.width), 0, 0);
  return h("div.evidence", {}, h("img", { src: picture, alt: "Where the model looked" }), canvas);
}

/** `example(neighbour)` shows one of the photos that the model was taught. */
export function explain(
  { status, best_guess, probabilities, nearest, evidence },
  picture,
  example,
) {
  const likeliest = Object.entries(probabilities)
    .sort((a, b) => b[1] - a[1])
    .slice(0, LIKELIEST);
  const row = ([name, share]) => {
    const bar = h("i");
    bar.style.width = `${100 * share}%`;
    return h(
      "li",
      {},
      h("span", {}, name),
      h("div.meter", {}, bar),
      h("small", {}, percent(share)),
    );
  };
  return [
    h("h3", {}, status === "unknown" ? "Like none of the classes. The closest:" : "The model says"),
    h("ul.chances", {}, likeliest.map(row)),
    ...(evidence ? [h("h3", {}, `What speaks for ${best_guess}`), heatMap(picture, evidence)] : []),
    h("h3", {}, "Nearest examples"),
    h("div.nearest", {}, nearest.map(example)),
  ];
}
