// How effects and roles look: one diverging color scale, and the legends.

const NODE_STYLES = {
  seed: { shape: "diamond", size: 28, labelColor: TEXT_COLOR, fontSize: 13 },
  member: { shape: "ellipse", size: 19, labelColor: TEXT_COLOR, fontSize: 13 },
  bridge: { shape: "rectangle", size: 8, labelColor: MUTED_COLOR, fontSize: 10 },
};
const BRIDGE_COLOR = "#c3cad1";
const OUTLINE_COLOR = "#7b8792";
const COLOR_BAR_WIDTH = 100;

/** Map -1 to 1 from blue through white to red. */
function getDivergingColor(value) {
  const saturatedColor = value < 0 ? [5, 80, 160] : [190, 60, 0];
  const intensity = Math.min(Math.abs(value), 1);
  return `rgb(${saturatedColor.map((channel) => Math.round(250 + (channel - 250) * intensity))})`;
}

const getEffectColor = (data, effect) => getDivergingColor(effect / data.effectLimit);

function formatEffect(effect) {
  const magnitude = Math.abs(effect);
  const digits = magnitude < 0.1 ? magnitude.toPrecision(2) : magnitude.toFixed(2);
  return (effect < 0 ? "−" : "+") + digits;
}

const formatP = (p) => (p < 0.001 ? p.toExponential(1) : p.toFixed(3));

/** Return a bar from -`limit`, or from 0, to `limit`. It and its title start at `x`. */
function createColorBar(x, y, title, limit, isSigned = true) {
  const cellCount = 25;
  const cellWidth = COLOR_BAR_WIDTH / cellCount;
  const low = isSigned ? -1 : 0;
  const cells = Array.from({ length: cellCount }, (_, index) => {
    const box = { x: x + cellWidth * index, y: y + 18, width: cellWidth, height: 9 };
    const fill = getDivergingColor(low + ((1 - low) * index) / (cellCount - 1));
    return createElement("rect", { ...box, fill, ...CRISP_EDGES });
  });
  return [
    createText(x, y + 8, title, "start", MUTED_FILL),
    cells,
    createText(x, y + 36, isSigned ? `−${limit}` : "0", "start", MUTED_FILL),
    createText(x + COLOR_BAR_WIDTH, y + 36, `+${limit}`, "end", MUTED_FILL),
  ];
}

const createEffectBar = (data, x, y, title) =>
  createColorBar(x, y, title, data.effectLimit, data.isSigned);

function createNodeShape(x, y, { shape, size, color }) {
  const side = shape === "diamond" ? size / Math.SQRT2 : size;
  return createElement("rect", {
    x: x - side / 2,
    y: y - side / 2,
    width: side,
    height: side,
    rx: shape === "ellipse" ? side : 0,
    fill: color,
    stroke: OUTLINE_COLOR,
    transform: `rotate(${shape === "diamond" ? 45 : 0} ${x} ${y})`,
  });
}

function plotGraphLegend(data, subnetwork, width) {
  const hasBridges = subnetwork.proteinIds.length > subnetwork.size;
  const roles = hasBridges ? ["seed", "member", "bridge"] : ["seed", "member"];
  const symbols = roles.map((role, index) => {
    const x = COLOR_BAR_WIDTH + 22 + [0, 50, 120][index];
    const { shape, size } = NODE_STYLES[role];
    const color = role === "bridge" ? BRIDGE_COLOR : "#fff";
    return [
      createNodeShape(x, 23, { shape, size: Math.max(size / 2, 8), color }),
      createText(x + 10, 23, role, "start", MUTED_FILL),
    ];
  });
  const title = truncateText(subnetwork.effectTitle, width * 1.15);
  return createSvg(width, 46, createEffectBar(data, 0, 0, title), symbols);
}
