// Kaplan-Meier curves and forest plots. They use the drawing functions of figures.js.

const RISK_COLORS = { "low risk": "#0072b2", "high risk": "#d55e00" };

function createSurvivalPath(curve, toX, toY) {
  const steps = curve.times.map((time, index) => `H${toX(time)}V${toY(curve.survival[index])}`);
  return createElement("path", {
    d: `M${toX(0)} ${toY(1)}${steps.join("")}`,
    fill: "none",
    stroke: RISK_COLORS[curve.group],
    "stroke-width": 2,
  });
}

const countAtRisk = (curve, time) => curve.at_risk[curve.times.findIndex((t) => t >= time)] ?? 0;

/** Each curve has a `group`, and `survival` and `at_risk` at each of its `times`. */
function plotSurvival({ title, timeName, curves }, width) {
  const left = 84;
  const top = 26;
  const bottom = 216;
  const maxTime = Math.max(...curves.map((curve) => curve.times.at(-1))) || 1;
  const toX = (time) => left + (time / maxTime) * (width - left - 20);
  const toY = (probability) => bottom - probability * (bottom - top);
  const ticks = computeTicks(0, maxTime, (width - left) / 60);
  const axes = [
    createText(0, 8, truncateText(title, width), "start", { "font-weight": "bold" }),
    [0, 0.25, 0.5, 0.75, 1].map((tick) => [
      createLine(left, toY(tick), toX(maxTime), toY(tick)),
      createText(left - 6, toY(tick), `${tick}`, "end", MUTED_FILL),
    ]),
    ticks.map((tick) => createText(toX(tick), bottom + 11, `${tick}`, "middle", MUTED_FILL)),
    createText(toX(maxTime / 2), bottom + 28, timeName, "middle"),
    createText(-toY(0.5), 30, "Event-free share", "middle", { transform: "rotate(-90)" }),
    createText(0, bottom + 44, "Number at risk", "start", MUTED_FILL),
  ];
  const groups = curves.map((curve, index) => {
    const y = bottom + 62 + 18 * index;
    const color = { fill: RISK_COLORS[curve.group] };
    return [
      createSurvivalPath(curve, toX, toY),
      createText(0, y, curve.group, "start", color),
      ticks.map((tick) => createText(toX(tick), y, `${countAtRisk(curve, tick)}`, "middle", color)),
    ];
  });
  return createSvg(width, bottom + 92, axes, groups);
}

/** Each row has a `name`, a `value` and an `interval`. Ratios are drawn on a log scale. */
function plotForest({ rows, axisTitle, reference, isRatio }, width) {
  const rowHeight = 24;
  const transform = isRatio ? Math.log2 : (value) => value;
  const left = Math.min(width * 0.3, 170);
  const right = width - (width < 480 ? 44 : 140);
  const ends = [reference, ...rows.flatMap((row) => row.interval)].map(transform);
  const low = Math.min(...ends);
  const high = Math.max(...ends);
  const toX = (value) => left + 8 + ((transform(value) - low) / (high - low)) * (right - left - 16);
  const bottom = rows.length * rowHeight;
  const tickCount = Math.max(Math.min((right - left) / 60, isRatio ? high - low : Infinity), 1);
  const grid = computeTicks(low, high, tickCount).map((position) => {
    const tick = isRatio ? Number((2 ** position).toPrecision(3)) : position;
    return [
      createLine(toX(tick), 0, toX(tick), bottom),
      createText(toX(tick), bottom + 11, `${tick}`, "middle", MUTED_FILL),
    ];
  });
  const estimates = rows.map(({ name, value, interval, isPooled }, index) => {
    const y = rowHeight * (index + 0.5);
    const font = { "font-weight": isPooled ? "bold" : "normal" };
    const limits = width < 480 ? "" : ` (${interval.map((end) => end.toPrecision(3)).join(" to ")})`;
    return [
      createText(0, y, truncateText(name, left), "start", font),
      createLine(toX(interval[0]), y, toX(interval[1]), y, TEXT_COLOR),
      createPoint(toX(value), y, name, { r: isPooled ? 6 : 4, fill: OKABE_ITO[isPooled ? 5 : 0] }),
      createText(width, y, value.toPrecision(3) + limits, "end", font),
    ];
  });
  const referenceLine = createLine(toX(reference), 0, toX(reference), bottom, MUTED_COLOR);
  const title = createText(width / 2, bottom + 30, truncateText(axisTitle, width), "middle");
  return createSvg(width, bottom + 40, grid, referenceLine, estimates, title);
}

const STUDY_PLOTS = { survival: plotSurvival, forest: plotForest };
