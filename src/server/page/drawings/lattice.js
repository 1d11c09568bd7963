// The lattice: a node for each state of the search, and an arc for each phrase that leads from one to another.

/**
 * Draws the arcs of a lattice from left to right, with the best path along the top. Each arc passes through a box
 * that holds its words.
 * @param {{lattice: Lattice, directions: Directions}} options
 */
function latticeDrawing({ lattice, directions }) {
  const unit = rem();
  // Arcs that cover nothing only join the finished hypotheses to the goal.
  const arcs = lattice.arcs.filter(({ span }) => span[1] > span[0]).sort((a, b) => a.rank - b.rank);
  const columns = coveredCounts(arcs);
  const columnOf = (/** @type {number} */ node) => columns.get(node) ?? 0;
  const lastColumn = Math.max(0, ...columns.values());

  const boxWidth = (/** @type {Arc} */ arc) => textWidth(arc.words, 0.8, "serif") + 0.8 * unit;
  /** The columns lie as close together as the boxes between them allow. */
  const xs = [unit];
  for (let column = 1; column <= lastColumn; column++) {
    const arriving = arcs.filter((arc) => columnOf(arc.to) === column);
    const needed = arriving.map((arc) => xs[columnOf(arc.from)] + boxWidth(arc) + 3 * unit);
    xs.push(Math.max(xs[column - 1] + unit, ...needed));
  }

  // Each arc takes the highest row that is free all along it, and a node lies in the row of its first arc.
  /** @type {Map<number, number>} */
  const nodeRows = new Map();
  /** @type {{arc: Arc, row: number}[]} */
  const placed = [];
  for (const arc of arcs) {
    const beside = placed.filter(
      (other) => columnOf(other.arc.from) < columnOf(arc.to) && columnOf(arc.from) < columnOf(other.arc.to),
    );
    let row = 0;
    while (beside.some((other) => other.row === row)) row++;
    placed.push({ arc, row });
    if (!nodeRows.has(arc.to)) nodeRows.set(arc.to, row);
  }
  const y = (/** @type {number} */ row) => (1 + 1.9 * row) * unit;
  /** @param {number} node @returns {Point} */
  const nodeAt = (node) => [xs[columnOf(node)], y(nodeRows.get(node) ?? 0)];

  const marks = placed.toReversed().map(({ arc, row }) => {
    const [fromX, fromY] = nodeAt(arc.from);
    const [toX, toY] = nodeAt(arc.to);
    const level = y(row);
    const bend = 0.7 * unit;
    const leaving = `M${fromX},${fromY}C${fromX + bend},${fromY} ${fromX + bend},${level} ${fromX + 2 * bend},${level}`;
    const arriving = `H${toX - 2 * bend}C${toX - bend},${level} ${toX - bend},${toY} ${toX},${toY}`;
    const middle = (fromX + toX) / 2;
    const box = { x: middle - boxWidth(arc) / 2, y: level - 0.7 * unit, width: boxWidth(arc), height: 1.4 * unit };
    return {
      line: svg("path", { d: leaving + arriving, class: arc.rank === 0 ? "stroke thick blue" : "stroke thin grey" }),
      box: svg(
        "g",
        {},
        svg("rect", { ...box, rx: 4, class: arc.rank === 0 ? "box best" : "box" }),
        corpusLabel([middle, level], directions.target, "phrase", arc.words),
      ),
    };
  });
  const nodes = [...columns.keys()].map((node) => marker("circle", nodeAt(node), 4, "solid"));
  const height = y(Math.max(0, ...placed.map(({ row }) => row))) + unit;
  const keys = [
    key("best path", swatch("thick blue")),
    key("other paths", swatch("thin grey")),
    key("a state of the search", marker("circle", [0, 0], 4, "solid")),
  ];
  const root = drawing(
    "The lattice",
    Math.ceil(xs[lastColumn] + unit),
    height,
    ...marks.map(({ line }) => line),
    ...marks.map(({ box }) => box),
    ...nodes,
  );
  return sheet("The lattice", keys, html("div", { class: "scroll", tabindex: 0 }, root));
}

/** Returns how many source words each node has covered. Nodes are numbered in topological order. @param {Arc[]} arcs */
function coveredCounts(arcs) {
  const counts = new Map([[0, 0]]);
  for (const { from, to, span } of arcs.toSorted((a, b) => a.from - b.from))
    counts.set(to, (counts.get(from) ?? 0) + span[1] - span[0]);
  return counts;
}
