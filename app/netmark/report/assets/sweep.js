// Draws the plots that sweep_page.py describes, with the primitives of figures.js.
// An estimate is [value] or [value, low, high]; its value is null where a row has none.

{
  const LINE_HEIGHT = 18;
  const MAX_LEGEND_SIZE = 14;
  const MARKER_PATHS = [
    "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "M-3.5-3.5h7v7h-7z",
    "M0-4.5L4.5 3.5H-4.5z",
    "M0-5L5 0L0 5L-5 0z",
  ];
  const getSeriesColor = (index) => OKABE_ITO[index % OKABE_ITO.length];
  const canvasContext = document.createElement("canvas").getContext("2d");
  canvasContext.font = "12px Helvetica, Arial, sans-serif";
  const measureText = (text) => canvasContext.measureText(text).width;

  function createMarker(x, y, index, color, tooltip) {
    const d = MARKER_PATHS[index % MARKER_PATHS.length];
    const attributes = { d, fill: color, transform: `translate(${x} ${y})` };
    return createElement("path", attributes, createElement("title", {}, tooltip));
  }

  function formatEstimate(name, estimate) {
    const [value, low, high] = estimate.map((item) => item.toPrecision(3));
    return `${name}: ${value}${low ? ` (${low} to ${high})` : ""}`;
  }

  function wrapText(text, width) {
    const lines = [];
    for (const word of text.split(" ")) {
      const extended = `${lines.at(-1)} ${word}`;
      if (lines.length && measureText(extended) <= width) lines[lines.length - 1] = extended;
      else lines.push(word);
    }
    return lines;
  }

  /** Return the title and the legend, and the y coordinate below them. */
  function createHeader(title, legendNames, width) {
    const titleStyle = { "font-weight": "bold", "font-size": 14 };
    const elements = wrapText(title, width * 0.75).map((line, index) =>
      createText(2, 10 + LINE_HEIGHT * index, line, "start", titleStyle));
    let y = 12 + LINE_HEIGHT * elements.length;
    let x = 0;
    for (const [index, name] of legendNames.entries()) {
      if (x && x + 18 + measureText(name) > width) {
        x = 0;
        y += LINE_HEIGHT;
      }
      elements.push(createMarker(x + 7, y, index, getSeriesColor(index), name));
      for (const [lineIndex, line] of wrapText(name, width - 18).entries()) {
        if (lineIndex) y += LINE_HEIGHT;
        elements.push(createText(x + 16, y, line));
      }
      x += 30 + measureText(name);
    }
    return { elements, bottom: y + 16 };
  }

  function computeRange({ series, nullValue }) {
    const values = [nullValue, ...series.flatMap((item) => item.estimates.flat())];
    const numbers = values.filter(Number.isFinite);
    const low = Math.min(...numbers);
    const high = Math.max(...numbers);
    const padding = (high - low) / 20 || 0.05;
    return [low - padding, high + padding];
  }

  /** Draw a row for each label. A label that would leave too little room goes above its row. */
  function plotDots(plot, width) {
    const header = createHeader(plot.title, plot.series.map(({ name }) => name), width);
    const labelWidth = Math.max(...plot.labels.map(measureText)) + 10;
    const hasSideLabels = labelWidth < width / 2;
    const left = hasSideLabels ? labelWidth : 12;
    const [low, high] = computeRange(plot);
    const toX = (value) => left + ((value - low) / (high - low)) * (width - left - 14);
    const intervalCount = plot.series.filter(({ estimates }) =>
      estimates.some((estimate) => estimate.length > 1)).length;
    const markerHeight = 13 + 9 * Math.max(intervalCount, 1);
    let bottom = header.bottom;
    const rows = plot.labels.map((label, row) => {
      const top = bottom;
      const lines = hasSideLabels ? [label] : wrapText(label, width - 4);
      bottom += markerHeight + (hasSideLabels ? 0 : 14 * lines.length);
      const center = bottom - markerHeight / 2;
      const texts = lines.map((line, index) =>
        createText(2, hasSideLabels ? center : top + 10 + 14 * index, line));
      const markers = plot.series.map(({ name, estimates }, index) => {
        const [value, start, end] = estimates[row];
        if (value === null) return [];
        const y = center + (index < intervalCount ? 9 * (index - (intervalCount - 1) / 2) : 0);
        const color = getSeriesColor(index);
        const style = { "stroke-width": 1.5 };
        return [
          start === undefined ? [] : createLine(toX(start), y, toX(end), y, color, style),
          createMarker(toX(value), y, index, color, formatEstimate(name, estimates[row])),
        ];
      });
      const band = { y: top, width, height: bottom - top, opacity: row % 2 ? 0 : 0.045 };
      return [createElement("rect", band), texts, markers.toReversed()];
    });
    const grid = computeTicks(low, high, (width - left) / 55).map((tick) => [
      createLine(toX(tick), header.bottom, toX(tick), bottom),
      createText(toX(tick), bottom + 11, `${tick}`, "middle", MUTED_FILL),
    ]);
    if (plot.nullValue !== null) {
      const x = toX(plot.nullValue);
      grid.push(createLine(x, header.bottom, x, bottom, MUTED_COLOR, { "stroke-dasharray": 3 }));
    }
    const axisTitle = createText((left + width) / 2, bottom + 30, plot.axisTitle, "middle");
    return createSvg(width, bottom + 42, header.elements, grid, rows, axisTitle);
  }

  /** Draw a line over the labels for each series. Too many for a legend share one color. */
  function plotLines(plot, width) {
    const hasLegend = plot.series.length <= MAX_LEGEND_SIZE;
    const names = plot.series.map(({ name }) => name);
    const legendNames = hasLegend ? names : ["One line for each combination of the other options"];
    const header = createHeader(plot.title, legendNames, width);
    const left = 58;
    const bottom = header.bottom + 220;
    const step = (width - left) / plot.labels.length;
    const spacing = Math.min(8, step / 2 / plot.series.length);
    const [low, high] = computeRange(plot);
    const toY = (value) => bottom - ((value - low) / (high - low)) * (bottom - header.bottom);
    const grid = computeTicks(low, high, 6).map((tick) => [
      createLine(left, toY(tick), width, toY(tick)),
      createText(left - 5, toY(tick), `${tick}`, "end", MUTED_FILL),
    ]);
    const lines = plot.series.map(({ name, estimates }, index) => {
      const styleIndex = hasLegend ? index : 0;
      const color = getSeriesColor(styleIndex);
      const offset = left + spacing * (index - (plot.series.length - 1) / 2);
      const points = estimates
        .map((estimate, column) => ({ estimate, x: offset + step * (column + 0.5) }))
        .filter(({ estimate }) => estimate[0] !== null);
      const path = points.map(({ x, estimate }) => [x, toY(estimate[0])]).join(" ");
      return [
        createElement("polyline", { points: path, fill: "none", stroke: color }),
        points.map(({ x, estimate }) => [
          createLine(x, toY(estimate[1]), x, toY(estimate[2]), color, { opacity: 0.4 }),
          createMarker(x, toY(estimate[0]), styleIndex, color, formatEstimate(name, estimate)),
        ]),
      ];
    });
    const labelWidth = Math.max(...plot.labels.map(measureText)) + 8;
    const isRotated = labelWidth > step;
    const labels = plot.labels.map((label, column) => {
      const x = left + step * (column + 0.5);
      if (!isRotated) return createText(x, bottom + 12, label, "middle");
      return createText(-bottom - 6, x, label, "end", { transform: "rotate(-90)" });
    });
    const height = bottom + 28 + (isRotated ? labelWidth : 14);
    const axisTitles = [
      createText((left + width) / 2, height - 10, plot.optionName, "middle"),
      createText(110 - bottom, 9, plot.axisTitle, "middle", { transform: "rotate(-90)" }),
    ];
    return createSvg(width, height, header.elements, grid, lines, labels, axisTitles);
  }

  const drawPlot = (plot, width) => (plot.kind === "dots" ? plotDots : plotLines)(plot, width);

  function savePlot(plot) {
    const text = new XMLSerializer().serializeToString(drawPlot(plot, 720));
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
    link.download = `${plot.title.replace(/\W+/g, "-")}.svg`;
    link.click();
    URL.revokeObjectURL(link.href);
  }

  function renderPlots() {
    for (const figure of document.querySelectorAll("[data-plot]")) {
      const plot = JSON.parse(figure.dataset.plot);
      const container = figure.querySelector(".plot");
      container.replaceChildren(drawPlot(plot, container.clientWidth));
      figure.querySelector("button").onclick = () => savePlot(plot);
    }
  }

  window.onresize = renderPlots;
  renderPlots();
}
