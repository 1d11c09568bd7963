// One sentence's candidates over two features, under a weight vector that can be dragged.

/** A feature on an axis. @typedef {{column: number, name: string}} FeatureAxis */

/**
 * Draws the candidates. `show` draws the arrow of some weights, and marks their winner.
 * @param {{candidates: Candidate[], all: Candidate[], oracle: Candidate, across: FeatureAxis, up: FeatureAxis, weights: number[], metric: Metric, onDrag: (across: number, up: number) => void, width: number}} options
 * The axes and colours have room for `all` candidates, so that points stay in place as the pool grows. `weights` set
 * the arrow's scale, and `onDrag` receives the two weights that the reader asks for.
 */
function candidatesDrawing({ candidates, all, oracle, across, up, weights, metric, onDrag, width }) {
  const { sign } = metric;
  const title = "The candidates over two features";
  const [x, y] = [across, up].map(({ column }) => extent(all.map((candidate) => candidate.values[column])));
  const plot = new Plot({ title, width, height: width < 30 * rem() ? 20 : 24, x, y, across: across.name, up: up.name });
  /** @param {number[]} vector @returns {Point} */
  const drawnPart = (vector) => [vector[across.column], vector[up.column]];
  /** @param {Candidate} candidate */
  const place = (candidate) => plot.at(drawnPart(candidate.values));
  /** A better score gives a larger mark and a stronger colour. @param {Point} at @param {number} quality From 0 to 1. */
  const point = (at, quality) =>
    updateElement(marker("circle", at, (0.17 + 0.24 * quality) * rem(), "candidate"), {
      style: `fill: color-mix(in oklab, var(--best) ${100 * quality}%, var(--worst))`,
    });

  const gains = all.map((candidate) => sign * candidate.score);
  const least = Math.min(...gains);
  const most = Math.max(...gains);
  const qualityOf = (/** @type {Candidate} */ candidate) => (sign * candidate.score - least) / (most - least || 1);
  for (const candidate of candidates.toSorted((a, b) => sign * (a.score - b.score))) {
    const tip = svg("title", {}, `${candidate.text}\n${metric.name} ${fixed(candidate.score, 1)}`);
    plot.add(updateElement(point(place(candidate), qualityOf(candidate)), {}, tip));
  }
  const winnerMarks = svg("g", { class: "untouchable" });
  plot.add(winnerMarks, marker("diamond", place(oracle), 1.2 * rem(), "stroke thin untouchable"));
  const showVector = draggableVector(plot, drawnPart(weights), onDrag);

  const keys = [
    key(`${metric.name} ${fixed(sign * least, 1)}`, point([0, 0], 0)),
    key(`${metric.name} ${fixed(sign * most, 1)}`, point([0, 0], 1)),
    key("oracle", marker("diamond", [0, 0], 8, "stroke thin")),
    key("winner", marker("circle", [0, 0], 7, "stroke orange")),
    key("ties with it on these two features", swatch("thin dashed orange")),
  ];
  /** @param {number[]} shown @param {Candidate} winner */
  const show = (shown, winner) => {
    // Other candidates may lie at the same place, so the winner is drawn again on top of them.
    const at = place(winner);
    const ring = ["clearing", "thick orange"].map((layer) => marker("circle", at, 0.7 * rem(), `stroke ${layer}`));
    winnerMarks.replaceChildren(marker("circle", at, 0.7 * rem(), "hollow"), ...ring, point(at, qualityOf(winner)));
    plot.clipped.replaceChildren(polyline(perpendicular(at, plot.normal(drawnPart(shown))), "thin dashed orange"));
    showVector(drawnPart(shown));
  };
  return { element: sheet(title, keys, plot.root), show };
}

/**
 * Draws two weights as an arrow, and returns a function that shows other weights. A mouse drags anywhere in the plot.
 * A finger drags anywhere on the arrow, and scrolls the page elsewhere.
 * @param {Plot} plot
 * @param {Point} start These weights get an arrow that fits well inside the plot.
 * @param {(across: number, up: number) => void} onDrag
 */
function draggableVector(plot, start, onDrag) {
  /** @type {Point} */
  const tail = [(plot.left + plot.right) / 2, (plot.top + plot.bottom) / 2];
  const room = Math.min(plot.right - plot.left, plot.bottom - plot.top) / 2 - 10;
  const zoom = (0.6 * room) / (Math.hypot(...plot.normal(start)) || Math.hypot(...plot.normal([1, 1])));
  const pixelsPerWeight = plot.normal([zoom, zoom]);
  /** The arrow on the screen, before it is cut to fit the plot. */
  let offset = [0, 0];
  /** @param {number[]} vector */
  const limited = (vector) => vector.map((part) => part * Math.min(1, room / Math.hypot(...vector)));
  /** @param {number[]} vector */
  const moveTo = (vector) => {
    const [across, up] = limited(vector).map((part, axis) => part / pixelsPerWeight[axis]);
    onDrag(across, up);
  };

  const name = "The weight vector. Drag it, or use the arrow keys.";
  const handle = svg("circle", {
    r: rem(),
    class: "handle orange",
    tabindex: 0,
    role: "application",
    "aria-label": name,
  });
  const grip = svg("line", { x1: tail[0], y1: tail[1], class: "grip" });
  const shaft = svg("g");
  const { root } = plot;
  plot.add(shaft, grip, handle);
  const isOnArrow = (/** @type {Event} */ event) => event.target === handle || event.target === grip;
  root.classList.add("draggable");
  root.addEventListener("touchstart", (event) => isOnArrow(event) && event.preventDefault());
  root.onpointerdown = (event) => {
    if (event.button === 0 && (event.pointerType !== "touch" || isOnArrow(event)))
      root.setPointerCapture(event.pointerId);
  };
  root.onpointermove = (event) => {
    if (root.hasPointerCapture(event.pointerId)) moveTo(pointerIn(root, event).map((part, axis) => part - tail[axis]));
  };
  handle.onkeydown = (event) => {
    const nudge = { ArrowLeft: [-8, 0], ArrowRight: [8, 0], ArrowUp: [0, -8], ArrowDown: [0, 8] }[event.key];
    if (!nudge) return;
    event.preventDefault();
    moveTo(offset.map((part, axis) => part + nudge[axis]));
  };
  return (/** @type {Point} */ weights) => {
    offset = weights.map((weight, axis) => weight * pixelsPerWeight[axis]);
    const [x, y] = limited(offset).map((part, axis) => tail[axis] + part);
    shaft.replaceChildren(marker("circle", tail, 3, "solid orange"), arrow(tail, [x, y], "orange"));
    updateElement(grip, { x2: x, y2: y });
    updateElement(handle, { cx: x, cy: y });
  };
}
