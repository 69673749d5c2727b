// The figures of one subnetwork's samples, and the table of its members.

// A z-score is encoded as one letter per sample: "a" is -3, "m" is 0 and "y" is 3.
const Z_LEVELS = [..."abcdefghijklmnopqrstuvwxy"];

/** Return the sample indices of each class, sorted by ascending activity. */
function groupSamplesByClass(data, { activities }) {
  const samples = [...data.labels.keys()].sort((a, b) => activities[a] - activities[b]);
  return data.classes.map((_, label) => samples.filter((sample) => data.labels[sample] === label));
}

function plotActivity(data, subnetwork, width) {
  const rows = groupSamplesByClass(data, subnetwork).map((samples, classIndex) => {
    const values = samples.map((sample) => subnetwork.activities[sample]);
    const style = { fill: getClassColor(classIndex), opacity: 0.6 };
    const draw = (toX, y) => {
      const [q1, median, q3] = [0.25, 0.5, 0.75].map((p) => toX(computeQuantile(values, p)));
      const box = { x: q1, y: y - 14, width: q3 - q1, height: 28 };
      const points = values.map((value, index) => {
        const tooltip = `${data.sampleIds[samples[index]]}: ${value}`;
        return createPoint(toX(value), y + 22 * computeJitter(index), tooltip, style);
      });
      return [
        points,
        createElement("rect", { ...box, fill: "none", stroke: TEXT_COLOR }),
        createLine(median, y - 14, median, y + 14, TEXT_COLOR, { "stroke-width": 2.5 }),
      ];
    };
    return { name: `${data.classes[classIndex]} (${samples.length})`, values, draw };
  });
  return plotStrips(rows, "Activity", width);
}

function plotHeatmap(data, subnetwork, hitIds, width) {
  const classGap = 4;
  const rowHeight = 15;
  const { effects, coveredSamples } = subnetwork;
  const geneIds = subnetwork.proteinIds.slice(0, Math.min(subnetwork.size, data.maxHeatmapRows));
  const samplesByClass = groupSamplesByClass(data, subnetwork);
  const rowNames = geneIds.map((id) => truncateText(data.genes[id].symbol, 84));
  const left = 10 + 9 * Math.max(6, ...rowNames.map((name) => name.length));
  const right = width - 8 - 7 * Math.max(...effects.map((effect) => formatEffect(effect).length));
  const top = coveredSamples.length ? 42 : 26;
  const bottom = top + rowHeight * geneIds.length;
  const cellWidth = (right - left - classGap * (data.classes.length - 1)) / data.labels.length;
  const sampleX = [];
  for (const [column, sample] of samplesByClass.flat().entries()) {
    sampleX[sample] = left + column * cellWidth + classGap * data.labels[sample];
  }
  const formatCellPath = (sample, y, height) => {
    const x = sampleX[sample].toFixed(2);
    return `M${x} ${y}h${(cellWidth + 0.02).toFixed(2)}v${height}H${x}z`;
  };

  // One path per color is much faster to render than one element per cell.
  const paths = Z_LEVELS.map(() => "");
  for (const [row, id] of geneIds.entries()) {
    for (const [sample, letter] of [...data.zLevels[id]].entries()) {
      paths[Z_LEVELS.indexOf(letter)] += formatCellPath(sample, top + row * rowHeight, rowHeight);
    }
  }
  const classBars = samplesByClass.map((samples, classIndex) => {
    const name = data.classes[classIndex];
    const box = { x: sampleX[samples[0]], y: 16, width: samples.length * cellWidth, height: 6 };
    return [
      createText(box.x, 8, truncateText(name, box.width * 0.9)),
      createElement("rect", { ...box, fill: getClassColor(classIndex) }, createTooltip(name)),
    ];
  });
  const coveragePath = coveredSamples.map((sample) => formatCellPath(sample, 27, 10)).join("");
  const coverageRow = [
    createText(left - 6, 32, "covered", "end", MUTED_FILL),
    createElement("path", { d: coveragePath, ...CRISP_EDGES }),
  ];
  const rowLabels = rowNames.map((name, row) => {
    const y = top + (row + 0.5) * rowHeight;
    const font = { "font-weight": hitIds.has(geneIds[row]) ? "bold" : "normal" };
    const fill = getDivergingColor(Math.sign(effects[row]));
    return [
      createText(left - 6, y, name, "end", font),
      createText(width - 1, y, formatEffect(effects[row]), "end", { ...font, fill }),
    ];
  });
  const remark = truncateText(`Effect: ${subnetwork.effectTitle}`, width * 1.15);
  return createSvg(
    width,
    bottom + (width < 560 ? 68 : 50),
    classBars,
    coveredSamples.length ? coverageRow : [],
    rowLabels,
    createText(width - 1, 8, "effect", "end", MUTED_FILL),
    paths.map((d, level) =>
      createElement("path", { d, fill: getDivergingColor(level / 12 - 1), ...CRISP_EDGES })),
    createColorBar(left, bottom + 4, "z-score", 3),
    createText(width - 1, bottom + (width < 560 ? 58 : 12), remark, "end", MUTED_FILL),
  );
}

function createMemberRows(data, subnetwork, hitIds) {
  return subnetwork.effects.map((effect, index) => {
    const id = subnetwork.proteinIds[index];
    const { symbol, description } = data.genes[id];
    const swatch = createHtml("i", { className: "swatch" });
    swatch.style.background = getEffectColor(data, effect);
    const numbers = [
      [formatEffect(effect), swatch],
      subnetwork.statistics[index].toFixed(1).replace("-", "−"),
      formatP(subnetwork.pValues[index]),
      formatP(subnetwork.qValues[index]),
    ];
    const name = hitIds.has(id) ? createHtml("mark", {}, symbol) : symbol;
    const remark = createHtml("small", {}, ` ${description}`);
    return createHtml(
      "tr",
      {},
      createHtml("td", { className: "genes", title: description }, name, remark),
      numbers.map((content) => createHtml("td", { className: "number" }, content)),
    );
  });
}
