// The significant subnetworks of one class, and the interactions between them.

const MAX_MODULE_RADIUS = 32;
const MIN_SIDE_LABEL_WIDTH = 720; // in a narrower figure, the labels are below the modules
const GOLDEN_ANGLE = 2.39996;

/** Arrange the modules in two arcs that face each other. */
function locateModules(count, width, rowHeight) {
  const rowCount = Math.ceil(count / 2);
  const maxOffset = width < MIN_SIDE_LABEL_WIDTH ? width / 4 : Math.min(width / 2 - 250, 300);
  return Array.from({ length: count }, (_, index) => {
    const row = Math.floor(index / 2);
    const side = index % 2 ? 1 : -1;
    const latitude = (2 * row + 1) / rowCount - 1;
    const curvature = width < MIN_SIDE_LABEL_WIDTH ? 0 : 0.95;
    const x = width / 2 + side * maxOffset * Math.sqrt(1 - curvature * latitude ** 2);
    return { x, y: MAX_MODULE_RADIUS + 6 + row * rowHeight, side };
  });
}

/** A module is a disc with a dot for each member, in a sunflower pattern. */
function createModule(data, subnetwork, { x, y, side }, width) {
  const radius = Math.min(8 + 4.5 * Math.sqrt(subnetwork.size), MAX_MODULE_RADIUS);
  const spacing = (radius - 4) / Math.sqrt(subnetwork.size + 1);
  const getSymbol = (index) => data.genes[subnetwork.proteinIds[index]].symbol;
  const dots = subnetwork.effects.map((effect, index) => {
    const distance = spacing * Math.sqrt(index + 0.5);
    const angle = index * GOLDEN_ANGLE;
    const tooltip = `${getSymbol(index)} ${formatEffect(effect)}`;
    const style = { r: 0.8 * spacing, fill: getEffectColor(data, effect), stroke: GRID_COLOR };
    const center = [x + distance * Math.cos(angle), y + distance * Math.sin(angle)];
    return createPoint(...center, tooltip, style);
  });
  const symbols = subnetwork.effects.map((_, index) => getSymbol(index));
  const lines = [
    [`${subnetwork.rank}: ${symbols.join(" ")}`, { "font-weight": "bold" }],
    [subnetwork.bestTerm ?? `${subnetwork.size} genes`, MUTED_FILL],
  ];
  const labels = lines.map(([text, style], index) => {
    if (width < MIN_SIDE_LABEL_WIDTH) {
      const label = truncateText(text, width / 2 - (index ? 4 : 30));
      const halo = { stroke: "#fff", "stroke-width": 3, "paint-order": "stroke" };
      return createText(x, y + radius + 10 + 15 * index, label, "middle", { ...style, ...halo });
    }
    const start = x + side * (radius + 8);
    const maxWidth = Math.min(side > 0 ? width - start : start, 330);
    const label = truncateText(text, maxWidth * (index ? 1 : 0.78)); // bold capitals are wide
    return createText(start, y - 8 + 16 * index, label, side > 0 ? "start" : "end", style);
  });
  const discStyle = { r: radius, fill: "#fff", stroke: OUTLINE_COLOR };
  const disc = createPoint(x, y, `Subnetwork ${subnetwork.rank}`, discStyle);
  return createElement("g", { "data-module": subnetwork.rank }, disc, dots, labels);
}

function createLink({ interactions, sharedGenes }, from, to, strokeWidth, width) {
  const controlX = from.side === to.side ? from.x + (width / 2 - from.x) * 0.8 : width / 2;
  const attributes = {
    d: `M${from.x} ${from.y}Q${controlX} ${(from.y + to.y) / 2} ${to.x} ${to.y}`,
    fill: "none",
    stroke: OUTLINE_COLOR,
    opacity: 0.45,
    "stroke-width": strokeWidth,
    "stroke-dasharray": interactions ? "none" : "4 3",
  };
  const tooltip = `Interactions: ${interactions}. Shared genes: ${sharedGenes}.`;
  return createElement("path", attributes, createTooltip(tooltip));
}

/** `overview` has the modules' `ranks`, and `links` between indices into them. */
function plotOverview(data, overview, width) {
  const modules = overview.ranks.map((rank) => data.subnetworksByRank.get(rank));
  const rowHeight = width < MIN_SIDE_LABEL_WIDTH ? 106 : 74;
  const points = locateModules(modules.length, width, rowHeight);
  const maxCount = Math.max(1, ...overview.links.map((link) => link.interactions));
  const getStrokeWidth = (count) => 0.6 + (5 * count) / Math.max(maxCount, 25);
  const links = overview.links.map((link) => {
    const strokeWidth = getStrokeWidth(link.interactions);
    return createLink(link, points[link.source], points[link.target], strokeWidth, width);
  });
  const bottom = Math.ceil(modules.length / 2) * rowHeight + 6;
  const isOneEffect = modules.every((item) => item.effectTitle === modules[0].effectTitle);
  const effectTitle = isOneEffect ? modules[0].effectTitle : data.effectName;
  const legendX = COLOR_BAR_WIDTH + 16;
  const linkTitle = `${maxCount} interaction${maxCount > 1 ? "s" : ""}`;
  const linkStyle = { "stroke-width": getStrokeWidth(maxCount), opacity: 0.45 };
  const linkLegend = [
    createLine(legendX, bottom + 23, legendX + 24, bottom + 23, OUTLINE_COLOR, linkStyle),
    createText(legendX + 30, bottom + 23, linkTitle, "start", MUTED_FILL),
  ];
  return createSvg(
    width,
    bottom + 46,
    links,
    modules.map((subnetwork, index) => createModule(data, subnetwork, points[index], width)),
    createEffectBar(data, 0, bottom, truncateText(effectTitle, width * 1.15)),
    links.length ? linkLegend : [],
  );
}
