// The figures of a whole run: its null distributions and ROC curves.

function plotNullScores(data, width) {
  const createRow = (name, points) => ({
    name,
    values: points.map(({ score }) => score),
    draw: (toX, y) =>
      points.map(({ score, tooltip, style }, index) =>
        createPoint(toX(score), y + 24 * computeJitter(index), tooltip, style)),
  });
  const describeObserved = ({ score, rank, isSignificant }) => ({
    score,
    tooltip: `Subnetwork ${rank}`,
    style: { stroke: OKABE_ITO[0], fill: isSignificant ? OKABE_ITO[0] : "#fff" },
  });
  const describeNull = (score) => ({
    score,
    tooltip: score.toPrecision(3),
    style: { ...MUTED_FILL, opacity: 0.6 },
  });
  const { labels, rows: genes } = data.bestNullScores;
  const flag = labels.length ? "significant" : "network-specific";
  const rows = [
    createRow(`Subnetworks (filled: ${flag})`, data.subnetworks.map(describeObserved)),
    createRow(`Best of each of ${labels.length} label permutations`, labels.map(describeNull)),
    createRow(`Best of each of ${genes.length} gene permutations`, genes.map(describeNull)),
  ].filter(({ values }) => values.length);
  return plotStrips(rows, `Score (${data.scoreName})`, width);
}

function getCurveAttributes(model) {
  const { color, dashes, width } = CURVE_STYLES[model];
  return { fill: "none", stroke: color, "stroke-dasharray": dashes, "stroke-width": width };
}

function createRocAxes(title, size) {
  return [
    createText(0, -11, truncateText(title, size), "start", { "font-weight": "bold" }),
    createElement("rect", { width: size, height: size, fill: "none", stroke: EDGE_COLOR }),
    createLine(0, size, size, 0),
    [0, 0.5, 1].map((tick) => [
      createText(tick * size, size + 10, `${tick}`, "middle", MUTED_FILL),
      createText(-4, size - tick * size, `${tick}`, "end", MUTED_FILL),
    ]),
    createText(size / 2, size + 26, "1 − specificity", "middle"),
    createText(-size / 2, -32, "Sensitivity", "middle", { transform: "rotate(-90)" }),
  ];
}

function createRocCurve(model, sensitivities, size) {
  const step = size / (sensitivities.length - 1);
  const points = sensitivities.map((value, index) => [index * step, (1 - value) * size]);
  const attributes = { points: [[0, size], ...points].join(" "), ...getCurveAttributes(model) };
  return createElement("polyline", attributes);
}

/** `curves[model]` has an `auc` and, by class, `roc`: sensitivities at even specificities. */
function plotRocCurves(curves, width) {
  const models = Object.keys(CURVE_STYLES).filter((model) => model in curves);
  const allClasses = Object.keys(curves.subnetworks.roc).sort();
  // With two classes, each curve is the reflection of the other.
  const classes = allClasses.length === 2 ? allClasses.slice(1) : allClasses;
  const columnCount = Math.min(classes.length, Math.max(Math.floor(width / 200), 2));
  const panelWidth = Math.min(width / columnCount, 300);
  const panelHeight = panelWidth + 12;
  const axisLength = panelWidth - 50;
  const aucName = classes.length > 1 ? "mean AUC" : "AUC";
  const legendColumnCount = Math.max(Math.floor(width / 260), 1);
  const legendHeight = 20 * Math.ceil(models.length / legendColumnCount) + 4;
  const legend = models.map((model, index) => {
    const auc = curves[model].auc.toFixed(3);
    const x = 260 * (index % legendColumnCount);
    const y = 8 + 20 * Math.floor(index / legendColumnCount);
    return [
      createLine(x, y, x + 24, y, TEXT_COLOR, getCurveAttributes(model)),
      createText(x + 30, y, `${CURVE_STYLES[model].title} (${aucName} ${auc})`),
    ];
  });
  const panels = classes.map((name, index) => {
    const x = 41 + panelWidth * (index % columnCount);
    const y = legendHeight + 20 + panelHeight * Math.floor(index / columnCount);
    return createElement(
      "g",
      { transform: `translate(${x} ${y})` },
      createRocAxes(name, axisLength),
      models.toReversed().map((model) =>
        createRocCurve(model, curves[model].roc[name], axisLength)),
    );
  });
  const height = legendHeight + panelHeight * Math.ceil(classes.length / columnCount);
  return createSvg(width, height, legend, panels);
}
