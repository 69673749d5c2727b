// The state of the page, which its address holds, and the events that change it.

/** The view has the selected `rank`, the `sort` column, its `order` and the searched `gene`. */
const readView = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function writeView(view) {
  const entries = Object.entries(view).filter(([, value]) => value);
  history.replaceState(null, "", `#${new URLSearchParams(entries)}`);
}

function renderRunPlots(data) {
  renderPlot("#null", (width) => plotNullScores(data, width));
  for (const [index, models] of data.rocCurves.entries()) {
    renderPlot(`#roc-${index + 1}`, (width) => plotRocCurves(models, width));
  }
  for (const [index, plots] of data.studyPlots.entries()) {
    for (const [plotIndex, plot] of plots.entries()) {
      const selector = `#${plot.kind}-${index + 1}-${plotIndex + 1}`;
      renderPlot(selector, (width) => STUDY_PLOTS[plot.kind](plot, width));
    }
  }
}

function renderDetails(data, subnetwork, hitIds) {
  const template = queryElement(`#details-${subnetwork.rank}`);
  for (const part of queryElements("[data-for]", template.content)) {
    queryElement(`[data-slot="${part.dataset.for}"]`).replaceChildren(part.cloneNode(true));
  }
  queryElement("#members tbody").replaceChildren(...createMemberRows(data, subnetwork, hitIds));
  queryElement("#members h3 small").textContent = `the effect is the ${subnetwork.effectTitle}`;
  renderPlot("#legend", (width) => plotGraphLegend(data, subnetwork, width));
  if (!data.sampleIds.length) return;
  queryElement("#if-covered").hidden = !subnetwork.coveredSamples.length;
  queryElement("#if-cut").hidden = subnetwork.size <= data.maxHeatmapRows;
  renderPlot("#heat", (width) => plotHeatmap(data, subnetwork, hitIds, width));
  renderPlot("#activity", (width) => plotActivity(data, subnetwork, width));
}

function renderOverview(data, overview) {
  queryElement("#overview-card").hidden = !overview;
  if (!overview) return;
  queryElement("#overview-card h3").textContent = overview.title;
  renderPlot("#overview", (width) => plotOverview(data, overview, width));
}

function downloadFigure(data, button, graph, subnetwork) {
  const id = button.dataset.save;
  const isDetail = Boolean(button.closest("#network, #details"));
  const heading = queryElement("h3", button.closest("figure")).innerText;
  const context = isDetail
    ? queryElement("[data-slot=title]")
    : button.closest("section[id^=evaluation]")?.querySelector("h2");
  const parts = id === "graph"
    ? [plotGraph(graph), plotGraphLegend(data, subnetwork, MIN_SAVED_WIDTH)]
    : [queryElement(`#${id} svg`)];
  const texts = [data.runName, context?.innerText].filter((text) => text && text !== heading);
  const stem = [data.fileStem, isDetail && subnetwork.rank, id].filter(Boolean).join("-");
  downloadSvg(composeFigure(heading, texts.join(" · "), parts), stem);
}

function initializePage(data) {
  data.subnetworksByRank = new Map(data.subnetworks.map((item) => [item.rank, item]));
  const graph = createGraph();
  const tabs = queryElements("#tabs button");
  const tables = queryElements("#listings table");
  const searchBox = queryElement("#search");
  let view = {};
  let hits;
  let table;
  let subnetwork;
  let windowWidth = innerWidth;

  /** Show `next`. If its rank is not listed, select the first row, preferably of `nextTable`. */
  function showView(next, nextTable = table) {
    if (!hits || next.gene !== view.gene) {
      hits = findGene(data, next.gene);
      renderSearchResult(hits, search);
      for (const item of tables) filterRows(data, item, hits);
    }
    if (!table || next.sort !== view.sort || next.order !== view.order) {
      for (const item of tables) sortTable(item, next.sort, next.order === "reversed");
    }
    const rows = [...(nextTable ? [nextTable] : []), ...tables].flatMap(getVisibleRows);
    const row = rows.find((item) => item.dataset.rank === next.rank) ?? rows[0];
    view = { ...next, rank: row?.dataset.rank };
    table = row?.closest("table") ?? nextTable ?? tables[0];
    for (const [index, tab] of tabs.entries()) {
      const rowCount = getVisibleRows(tables[index]).length;
      queryElement("small span", tab).textContent = rowCount;
      tab.disabled = !rowCount;
      tab.ariaPressed = Boolean(row) && tables[index] === table;
      tables[index].hidden = tables[index] !== table;
    }
    queryElement("#selection").hidden = !row;
    markRow(row);
    if (row) showSubnetwork(data.subnetworksByRank.get(getRank(row)));
  }

  function showSubnetwork(next) {
    renderDetails(data, next, hits.ids);
    renderOverview(data, data.overviews[tables.indexOf(table)]);
    if (next === subnetwork) graph.resize();
    else drawGraph(graph, data, next);
    markHits(graph, hits.ids);
    subnetwork = next;
  }

  function changeView(changes, nextTable) {
    showView({ ...view, ...changes }, nextTable);
    writeView(view);
  }

  function search(text) {
    searchBox.value = text;
    changeView({ gene: text.trim(), rank: null });
  }

  function loadView() {
    const { rank = "1", sort, order, gene } = readView();
    searchBox.value = gene ?? "";
    showView({ rank, sort, order, gene });
  }

  function sortBy(header) {
    const isBestFirst = header.ariaSort === header.dataset.best;
    changeView({ sort: header.dataset.sort, order: isBestFirst ? "reversed" : null });
    queryElement("#listings").scrollTop = 0;
  }

  function handleKey(event) {
    const row = findRowByKey(event.target, event.key);
    if (!row) return;
    event.preventDefault();
    changeView({ rank: row.dataset.rank });
    row.focus({ preventScroll: true });
  }

  function handleResize() {
    // Mobile browsers fire resize events while scrolling, in which only the height changes.
    if (windowWidth === innerWidth) return;
    windowWidth = innerWidth;
    showView(view);
    fitViewport(graph);
    renderRunPlots(data);
  }

  for (const [index, tab] of tabs.entries()) {
    tab.onclick = () => changeView({ rank: null }, tables[index]);
  }
  for (const header of queryElements("#listings th")) header.onclick = () => sortBy(header);
  for (const row of queryElements("tr[data-rank]")) {
    row.onclick = () => changeView({ rank: row.dataset.rank });
    row.onkeydown = handleKey;
  }
  for (const button of queryElements("[data-save]")) {
    button.onclick = () => downloadFigure(data, button, graph, subnetwork);
  }
  for (const link of queryElements("a[href^='#']")) {
    link.onclick = (event) => {
      event.preventDefault(); // the address keeps the view
      queryElement(link.hash).scrollIntoView();
    };
  }
  queryElement("#overview").onclick = ({ target }) => {
    const rank = target.closest("[data-module]")?.dataset.module;
    if (!rank) return;
    searchBox.value = "";
    changeView({ rank, gene: null });
    queryElement("#network").scrollIntoView({ block: "nearest" });
  };
  searchBox.oninput = () => search(searchBox.value);
  window.onhashchange = loadView;
  window.onresize = handleResize;
  loadView();
  renderRunPlots(data);
}

decompressData().then(initializePage);
