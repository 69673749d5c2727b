// The gene search. Only an exact symbol or id is a hit; a prefix gives suggestions.

const MAX_SUGGESTIONS = 8;

const formatCount = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Return by id the symbols of all genes that were measured, scored or drawn. */
function collectSymbols(data) {
  const symbols = new Map(data.measured.ids.map((id, index) => [id, data.measured.symbols[index]]));
  for (const [id, { symbol }] of Object.entries(data.genes)) symbols.set(id, symbol);
  for (const { genes, symbols: names } of data.unlisted) {
    for (const [index, id] of genes.entries()) symbols.set(id, names[index]);
  }
  return symbols;
}

/** Return the `ids` that `query` names, the `ranks` to list, `unlisted` hits and a `message`. */
function findGene(data, query) {
  if (!query) return { ids: new Set(), ranks: null, unlisted: [], message: "", suggestions: [] };
  data.symbols ??= collectSymbols(data);
  const key = query.toUpperCase();
  const entries = [...data.symbols];
  const matches = entries.filter((names) => names.some((name) => name.toUpperCase() === key));
  const ids = new Set(matches.map(([id]) => id));
  const hasHit = (genes) => genes.some((id) => ids.has(id));
  const asMember = data.subnetworks.filter((item) => hasHit(item.proteinIds.slice(0, item.size)));
  const asBridge = data.subnetworks.filter((item) => hasHit(item.proteinIds.slice(item.size)));
  const unlisted = data.unlisted.filter((item) => hasHit(item.genes));
  const listed = asMember.length ? asMember : asBridge;
  const similar = entries.map(([, symbol]) => symbol).filter((symbol) =>
    symbol.toUpperCase().startsWith(key) && symbol.toUpperCase() !== key);
  similar.sort((a, b) => a.length - b.length || a.localeCompare(b));
  const memberCount = asMember.length + unlisted.length;
  return {
    ids,
    ranks: new Set(listed.map((item) => item.rank)),
    unlisted,
    message: describeGene(data, matches[0], query, memberCount, asBridge.length),
    suggestions: memberCount ? [] : similar.slice(0, MAX_SUGGESTIONS),
  };
}

function describeGene(data, match, query, memberCount, bridgeCount) {
  const absence = data.sampleIds.length ? "was not measured" : "has no score in the table";
  if (!match) return `${query} ${absence}, or is not an official symbol or id.`;
  const [id, symbol] = match;
  const index = data.measured.ids.indexOf(id);
  const bridges = `a bridge in ${formatCount(bridgeCount, "subnetwork")}`;
  if (memberCount) {
    const rest = bridgeCount ? `, and ${bridges}` : "";
    return `${symbol} is a member of ${formatCount(memberCount, "subnetwork")}${rest}.`;
  }
  if (bridgeCount) {
    const rest = index < 0 ? ` It ${absence}.` : "";
    return `${symbol} is no member, but ${bridges}: it joins members and is not scored.${rest}`;
  }
  if (index < data.measured.backgroundSize) {
    return `${symbol} was searched, and is in no subnetwork.`;
  }
  return `${symbol} was not searched: it is not in the network, or is constant or often missing.`;
}

function renderSearchResult(result, search) {
  const buttons = result.suggestions.map((symbol) =>
    createHtml("button", { onclick: () => search(symbol) }, symbol));
  const suggestions = buttons.length ? [" Similar: ", ...buttons] : [];
  queryElement("#search-result").replaceChildren(result.message, ...suggestions);
  const items = result.unlisted.map(({ title, genes, symbols }) => {
    const names = symbols.map((symbol, index) =>
      [result.ids.has(genes[index]) ? createHtml("mark", {}, symbol) : symbol, " "]);
    return createHtml("li", {}, createHtml("b", {}, title), " ", names);
  });
  queryElement("#unlisted").hidden = !items.length;
  queryElement("#unlisted ul").replaceChildren(...items);
}
