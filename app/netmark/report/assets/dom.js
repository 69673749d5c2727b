// Access to the page: its elements, its data, and downloads.

const MIN_SAVED_WIDTH = 360;

const queryElement = (selector, root = document) => root.querySelector(selector);
const queryElements = (selector, root = document) => [...root.querySelectorAll(selector)];

/** Strings among the `children` become text nodes. */
function createHtml(name, properties, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children.flat(Infinity));
  return element;
}

async function decompressData() {
  const binary = atob(queryElement("#data").textContent);
  const bytes = Uint8Array.from(binary, (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

/** Replace the content of the element `selector`, if the page has it, with `plot(width)`. */
function renderPlot(selector, plot) {
  const container = queryElement(selector);
  container?.replaceChildren(plot(Math.max(container.clientWidth, 260)));
}

function wrapText(text, width) {
  const lines = [""];
  for (const word of text.trim().split(/\s+/)) {
    if (lines.at(-1) && (lines.at(-1) + word).length * CHARACTER_WIDTH > width) lines.push("");
    lines[lines.length - 1] += `${truncateText(word, width)} `;
  }
  return lines;
}

/** Return one figure that stands alone: a title, a subtitle, and the SVG elements `parts`. */
function composeFigure(title, subtitle, parts) {
  const margin = 16;
  const width = Math.max(MIN_SAVED_WIDTH, ...parts.map((part) => part.width.baseVal.value));
  let y = margin;
  const children = [createTooltip(title)];
  for (const [text, style] of [[title, { "font-weight": "bold" }], [subtitle, MUTED_FILL]]) {
    for (const line of wrapText(text, width)) {
      children.push(createText(margin, y + 6, line, "start", style));
      y += 17;
    }
  }
  for (const part of parts) {
    const transform = `translate(${margin} ${y + 8})`;
    children.push(createElement("g", { transform }, [...part.cloneNode(true).childNodes]));
    y += part.height.baseVal.value + 8;
  }
  return createSvg(width + 2 * margin, y + margin, children);
}

function downloadSvg(svg, fileStem) {
  const blob = new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
  createHtml("a", { href: URL.createObjectURL(blob), download: `${fileStem}.svg` }).click();
}
