// The graph of the selected subnetwork, in Cytoscape.js and as SVG.

const MAX_FORCE_LAYOUT_NODES = 150; // a larger force-directed layout takes seconds
const MAX_OPAQUE_EDGES = 300;
const AREA_PER_NODE = 4000; // in square pixels, including the label
const HIT_COLOR = "#f0e442";

function createGraph() {
  const nodeStyle = {
    shape: "data(shape)",
    width: "data(size)",
    height: "data(size)",
    "background-color": "data(color)",
    "border-color": OUTLINE_COLOR,
    "border-width": 1,
    label: "data(symbol)",
    color: "data(labelColor)",
    "font-size": "data(fontSize)",
    "text-valign": "bottom",
    "text-margin-y": 2,
    "text-outline-color": "#fff",
    "text-outline-width": 1.5,
    "z-index": "data(size)",
  };
  const hitStyle = {
    "underlay-color": HIT_COLOR,
    "underlay-opacity": 0.9,
    "underlay-padding": 8,
    "underlay-shape": "ellipse",
    "font-weight": "bold",
    "z-index": 100,
  };
  const container = queryElement("#graph");
  const graph = cytoscape({
    container,
    style: [
      { selector: "node", style: nodeStyle },
      { selector: "edge", style: { width: 1, "line-color": EDGE_COLOR } },
      { selector: ".translucent", style: { opacity: 0.35 } },
      { selector: ".faded", style: { opacity: 0.12 } },
      { selector: ".hit", style: hitStyle },
    ],
    maxZoom: 3,
    userZoomingEnabled: false,
    boxSelectionEnabled: false,
  });
  // The wheel scrolls the page until the graph is clicked, and a finger until it is unlocked.
  graph.on("tapstart", () => graph.userZoomingEnabled(true));
  container.addEventListener("mouseleave", () => graph.userZoomingEnabled(false));
  queryElement("#unlock").onclick = ({ target }) => {
    target.ariaPressed = container.classList.toggle("unlocked");
  };
  queryElement("#reset").onclick = () => fitViewport(graph);
  graph.on("tap", ({ target }) => focusNode(graph, target.isNode?.() ? target : null));
  return graph;
}

function focusNode(graph, node) {
  graph.elements().removeClass("faded");
  if (node) graph.elements().not(node.closedNeighborhood()).addClass("faded");
  queryElement("#gene").textContent = node ? node.data("caption") : "";
}

function markHits(graph, hitIds) {
  graph.nodes().forEach((node) => void node.toggleClass("hit", hitIds.has(node.data("gene"))));
}

function describeNode(data, subnetwork, gene, index) {
  const { symbol, description, degree } = data.genes[gene];
  const node = { id: `${index}`, gene, symbol };
  const name = `${description || gene} (degree ${degree})`;
  if (index >= subnetwork.size) {
    const caption = `${symbol}: a bridge, which joins members and is not scored; ${name}`;
    return { ...node, ...NODE_STYLES.bridge, role: "bridge", color: BRIDGE_COLOR, caption };
  }
  const role = index ? "member" : "seed";
  const effect = subnetwork.effects[index];
  const q = formatP(subnetwork.qValues[index]);
  const caption = `${symbol}: ${formatEffect(effect)}, q ${q}; ${name}`;
  return { ...node, ...NODE_STYLES[role], role, color: getEffectColor(data, effect), caption };
}

function drawGraph(graph, data, subnetwork) {
  const nodes = subnetwork.proteinIds.map((gene, index) => ({
    data: describeNode(data, subnetwork, gene, index),
  }));
  const edges = subnetwork.interactions.map(([source, target]) => ({
    data: { source: `${source}`, target: `${target}` },
  }));
  graph.resize().elements().remove();
  graph.add([...nodes, ...edges]);
  graph.edges().toggleClass("translucent", edges.length > MAX_OPAQUE_EDGES);
  runConcentricLayout(graph);
  if (nodes.length <= MAX_FORCE_LAYOUT_NODES) {
    runForceLayout(graph);
    separateNodes(graph.nodes());
  }
  fitViewport(graph);
  focusNode(graph, null);
}

/** Arrange the nodes in rings of equal density, with the highest degrees at the center. */
function runConcentricLayout(graph) {
  const ids = graph.nodes().sort((a, b) => b.degree() - a.degree()).map((node) => node.id());
  const getLevel = (node) => -Math.ceil((Math.sqrt(1 + ids.indexOf(node.id()) / 0.75) - 1) / 2);
  const options = { concentric: getLevel, levelWidth: () => 1, minNodeSpacing: 28 };
  graph.layout({ name: "concentric", ...options }).run();
}

function runForceLayout(graph) {
  const nodeCount = graph.nodes().length;
  const viewportArea = graph.width() * graph.height();
  const scale = Math.max(1, Math.sqrt((nodeCount * AREA_PER_NODE) / viewportArea));
  const box = { x1: 0, y1: 0, w: scale * graph.width() - 70, h: scale * graph.height() - 60 };
  const boundingBox = nodeCount > 8 ? box : undefined;
  graph.layout({ name: "cose", animate: false, numIter: 400, boundingBox }).run();
}

/** Move apart each pair of nodes whose labels overlap, along the axis of least overlap. */
function separateNodes(nodes) {
  const boxes = nodes.map((node) => {
    const { x1, y1, w, h } = node.boundingBox();
    const center = { x: x1 + w / 2, y: y1 + h / 2 };
    return { ...center, initialCenter: center, halfSize: { x: w / 2, y: h / 2 } };
  });
  for (let iteration = 0; iteration < 60; iteration++) {
    for (const [index, box] of boxes.entries()) {
      for (const otherBox of boxes.slice(0, index)) separateBoxes(box, otherBox);
    }
  }
  for (const [index, { x, y, initialCenter }] of boxes.entries()) {
    nodes[index].shift({ x: x - initialCenter.x, y: y - initialCenter.y });
  }
}

function separateBoxes(a, b) {
  const getOverlap = (axis) => a.halfSize[axis] + b.halfSize[axis] - Math.abs(a[axis] - b[axis]);
  const axis = getOverlap("x") < getOverlap("y") ? "x" : "y";
  const offset = (Math.max(getOverlap(axis), 0) / 2) * (a[axis] < b[axis] ? -1 : 1);
  a[axis] += offset;
  b[axis] -= offset;
}

function fitViewport(graph) {
  graph.resize().fit(undefined, 10);
  if (graph.zoom() > 1.2) graph.zoom(1.2).center();
}

/** Return the graph as SVG, with the current node positions. Cytoscape renders to a canvas. */
function plotGraph(graph) {
  const margin = 16;
  const { x1, y1, w, h } = graph.elements().boundingBox();
  const edges = graph.edges().map((edge) => {
    const source = edge.source().position();
    const target = edge.target().position();
    return createLine(source.x, source.y, target.x, target.y, EDGE_COLOR);
  });
  const shapes = graph.nodes().map((node) =>
    createNodeShape(node.position("x"), node.position("y"), node.data()));
  const labels = graph.nodes().map((node) => {
    const { x, y } = node.position();
    const { size, labelColor, fontSize, symbol } = node.data();
    const style = { fill: labelColor, "font-size": fontSize };
    return createText(x, y + (size + fontSize) / 2 + 1, symbol, "middle", style);
  });
  const transform = `translate(${margin - x1} ${margin - y1})`;
  const group = createElement("g", { transform }, edges, shapes, labels);
  return createSvg(Math.ceil(w) + 2 * margin, Math.ceil(h) + 2 * margin, group);
}
