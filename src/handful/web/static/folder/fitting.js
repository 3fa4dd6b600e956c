// A sheet never scrolls, so that accepting it files only photos that the user has seen.

const MOST_PHOTOS = 24;
const LARGEST_SIDE = 360;
/** What a sheet's heading and buttons take of the stage's height. */
const BARS_HEIGHT = 190;

/** How many photos can be shown large in an element. */
export function capacity({ clientWidth: width, clientHeight: height }) {
  const side = width < 600 ? 115 : 185;
  const count = (length) => Math.max(2, Math.floor(length / side));
  return Math.min(MOST_PHOTOS, count(width) * count(height - BARS_HEIGHT));
}

/** Give a grid the columns that make its photos largest in the box that it is in. */
export function fit(grid) {
  const { element, tiles } = grid;
  const { clientWidth: width, clientHeight: height } = element.parentElement;
  const gap = parseFloat(getComputedStyle(element).columnGap);
  const aspect = typicalAspect(tiles);
  const widthWith = (columns) => {
    const rows = Math.ceil(tiles.length / columns);
    const tallest = (height - gap * (rows - 1)) / rows;
    return Math.min(
      (width - gap * (columns - 1)) / columns,
      aspect * Math.min(tallest, LARGEST_SIDE),
    );
  };
  const options = tiles.map((_, index) => index + 1);
  const columns = options.reduce((best, each) => (widthWith(each) > widthWith(best) ? each : best));
  element.style.gridTemplateColumns = `repeat(${columns}, ${Math.floor(widthWith(columns))}px)`;
  element.style.setProperty("--aspect", aspect);
}

function typicalAspect(tiles) {
  const aspects = tiles
    .map(({ image }) => image.naturalWidth / image.naturalHeight || 1)
    .sort((a, b) => a - b);
  return Math.min(1.5, Math.max(0.75, aspects[aspects.length >> 1]));
}
