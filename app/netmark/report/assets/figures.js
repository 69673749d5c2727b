// Each plot function maps data and a width in pixels to a self-contained SVG element.
// User-supplied strings are inserted only as text nodes.

const TEXT_COLOR = "#1b2630";
const MUTED_COLOR = "#56626e";
const GRID_COLOR = "#dde1e5";
const EDGE_COLOR = "#a9b2bb";
const OKABE_ITO = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000"];
const CHARACTER_WIDTH = 7;
const CURVE_STYLES = {
  subnetworks: { title: "Subnetworks", color: "#0072b2", dashes: "none", width: 2.5 },
  top_genes: { title: "Top single genes", color: "#e69f00", dashes: "6 3", width: 1.75 },
  ridge: { title: "Ridge on all genes", color: "#009e73", dashes: "2 2", width: 1.75 },
  rewired: { title: "Rewired network", color: "#cc79a7", dashes: "8 3 2 3", width: 1.75 },
  clinical: { title: "Covariates alone", color: "#56626e", dashes: "4 4", width: 1.75 },
};
const MUTED_FILL = { fill: MUTED_COLOR };
const CRISP_EDGES = { "shape-rendering": "crispEdges" };

function createElement(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  for (const child of children.flat(Infinity)) element.append(child);
  return element;
}

function createSvg(width, height, ...children) {
  const attributes = {
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    fill: TEXT_COLOR,
    "font-size": 12,
    "font-family": "Helvetica, Arial, sans-serif",
  };
  const background = createElement("rect", { width, height, fill: "#fff" });
  return createElement("svg", attributes, background, children);
}

const createText = (x, y, text, anchor = "start", attributes = {}) =>
  createElement("text", { x, y, dy: "0.35em", "text-anchor": anchor, ...attributes }, text);
const createLine = (x1, y1, x2, y2, stroke = GRID_COLOR, attributes = {}) =>
  createElement("line", { x1, y1, x2, y2, stroke, ...attributes });
const createTooltip = (text) => createElement("title", {}, text);
const createPoint = (cx, cy, tooltip, attributes) =>
  createElement("circle", { cx, cy, r: 2.5, ...attributes }, createTooltip(tooltip));

const computeJitter = (index) => ((index * 0.618034) % 1) - 0.5;
const getClassColor = (classIndex) => OKABE_ITO[classIndex % OKABE_ITO.length];
const compareNumbers = (a, b) => a - b;

function truncateText(text, width) {
  const maxLength = width / CHARACTER_WIDTH;
  return text.length <= maxLength ? text : `${text.slice(0, Math.max(maxLength - 1, 1))}…`;
}

function computeQuantile(sortedValues, probability) {
  const index = probability * (sortedValues.length - 1);
  const lower = sortedValues[Math.floor(index)];
  const upper = sortedValues[Math.ceil(index)];
  return lower + (index % 1) * (upper - lower);
}

/** Return at most about `maxCount` multiples of 1, 2 or 5 times a power of ten. */
function computeTicks(low, high, maxCount) {
  const minStep = (high - low) / maxCount;
  const power = 10 ** Math.floor(Math.log10(minStep));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= minStep);
  const ticks = [];
  for (let index = Math.ceil(low / step); index * step <= high; index++) {
    ticks.push(Number((index * step).toPrecision(8)));
  }
  return ticks;
}

/** Return a strip plot. Each row has a `name`, its `values` and a function `draw(toX, y)`. */
function plotStrips(rows, axisTitle, width) {
  const rowHeight = 56;
  const values = rows.flatMap((row) => row.values).sort(compareNumbers);
  const padding = (values.at(-1) - values[0]) / 30 || 1;
  const low = values[0] - padding;
  const high = values.at(-1) + padding;
  const toX = (value) => 12 + ((value - low) / (high - low)) * (width - 24);
  const bottom = rows.length * rowHeight;
  const grid = computeTicks(low, high, width / 90).map((tick) => [
    createLine(toX(tick), 0, toX(tick), bottom),
    createText(toX(tick), bottom + 11, `${tick}`, "middle", MUTED_FILL),
  ]);
  const strips = rows.map((row, index) => [
    createText(0, rowHeight * index + 9, truncateText(row.name, width)),
    row.draw(toX, rowHeight * index + 34),
  ]);
  const title = createText(width / 2, bottom + 30, axisTitle, "middle");
  return createSvg(width, bottom + 40, grid, title, strips);
}
