// The tables of subnetworks: sorting, filtering and the keyboard.

const getRank = (row) => Number(row.dataset.rank);
const getVisibleRows = (table) => queryElements("tbody tr:not([hidden])", table);

/** Sort by the column `key`. Its header's `data-best` is the order that puts the best first. */
function sortTable(table, key, isReversed) {
  const headers = queryElements("th", table);
  const header = headers.find((item) => item.dataset.sort === key) ?? headers[0];
  const sign = (header.dataset.best === "descending") === isReversed ? 1 : -1;
  for (const otherHeader of headers) otherHeader.ariaSort = null;
  header.ariaSort = sign > 0 ? "ascending" : "descending";
  const getValue = (row) => row.cells[header.cellIndex].dataset.value;
  const compare = header.matches(".number") ? compareNumbers : new Intl.Collator().compare;
  const rows = queryElements("tbody tr", table);
  rows.sort((a, b) => sign * compare(getValue(a), getValue(b)) || getRank(a) - getRank(b));
  table.tBodies[0].append(...rows);
}

/** Hide the rows without a hit of the search, and list the hit first in the others. */
function filterRows(data, table, { ids, ranks }) {
  for (const row of queryElements("tbody tr", table)) {
    row.hidden = Boolean(ranks) && !ranks.has(getRank(row));
    const { proteinIds, size } = data.subnetworksByRank.get(getRank(row));
    const hitIndex = proteinIds.findIndex((id) => ids.has(id));
    const getSymbol = (id) => data.genes[id].symbol;
    const others = proteinIds.slice(0, Math.min(size, 10)).filter((id) => !ids.has(id));
    const content = [others.map(getSymbol).join(" ")];
    if (hitIndex >= 0) {
      const role = hitIndex < size ? "" : " (bridge)";
      content.unshift(createHtml("mark", {}, getSymbol(proteinIds[hitIndex]) + role), " ");
    }
    queryElement(".symbols", row).replaceChildren(...content);
  }
}

/** Make `row` the table's one tab stop, and scroll only the listing to it. */
function markRow(row) {
  for (const other of queryElements("tr[aria-current]")) {
    other.ariaCurrent = null;
    other.tabIndex = -1;
  }
  if (!row) return;
  row.ariaCurrent = "true";
  row.tabIndex = 0;
  const listing = queryElement("#listings");
  const headerHeight = row.closest("table").tHead.offsetHeight;
  const minScroll = row.offsetTop + row.offsetHeight - listing.clientHeight;
  const maxScroll = row.offsetTop - headerHeight;
  listing.scrollTop = Math.min(Math.max(listing.scrollTop, minScroll), maxScroll);
}

/** Return the row that the keyboard's `key` leads to from `row`, if any. */
function findRowByKey(row, key) {
  const rows = getVisibleRows(row.closest("table"));
  const index = rows.indexOf(row);
  const last = rows.length - 1;
  const indices = { ArrowUp: index - 1, ArrowDown: index + 1, Home: 0, End: last };
  return key in indices ? rows[Math.min(Math.max(indices[key], 0), last)] : undefined;
}
