// The search: a row for each stack, and a line from each hypothesis to the one that it extends.

/** @typedef {Hypothesis & {row: number, column: number}} PlacedHypothesis */
/** @typedef {{stacks: Stack[], tokens: string[], directions: Directions}} DrawnSearch */

/** The first column for each fate. Hypotheses on the best path are drawn among the kept ones. */
const FIRST_COLUMN = { best: 0, kept: 0, recombined: 4, pruned: 6 };
const STACK_COLUMNS = 8;
const COUNTED_FATES = /** @type {const} */ (["kept", "recombined", "pruned"]);
const FATE_NAMES = {
  best: "On the best path",
  kept: "Kept",
  recombined: "Recombined: a better hypothesis has the same future",
  pruned: "Pruned: its estimated total fell outside the beam",
};

/**
 * Draws a search, under a panel that spells out the chosen hypothesis. It scrolls sideways if `width` is too small.
 * @param {DrawnSearch & {width: number}} search
 */
function stacksDrawing(search) {
  const all = placeHypotheses(search.stacks);
  const layout = new StackLayout(search.width);
  /** The hypotheses that lead to one, and then that one. @param {PlacedHypothesis} last @returns {PlacedHypothesis[]} */
  const pathTo = (last) => (last.parent === null ? [last] : [...pathTo(all[last.parent]), last]);
  /** @param {PlacedHypothesis} hypothesis @param {string} style */
  const edge = (hypothesis, style) =>
    layout.edge(hypothesis.parent === null ? { row: -1, column: 0 } : all[hypothesis.parent], hypothesis, style);

  const panel = html("div", { class: "sentence pinned", "aria-live": "polite" });
  const trail = svg("g");
  const boxes = all.map((hypothesis) => hypothesisBox(search, pathTo(hypothesis), layout));
  /** @param {number} index */
  const pick = (index) => {
    const path = pathTo(all[index]);
    boxes.forEach((box, i) =>
      updateElement(box, { tabindex: i === index ? 0 : -1 }).classList.toggle("chosen", i === index),
    );
    trail.replaceChildren(...path.filter((step) => step.fate !== "best").map((step) => edge(step, "")));
    panel.replaceChildren(...hypothesisReading(search, path));
  };
  boxes.forEach((box, i) => {
    box.addEventListener("focus", () => {
      pick(i);
      box.scrollIntoView({ block: "nearest", inline: "nearest" });
      scrollBy(0, Math.min(0, box.getBoundingClientRect().top - 8 - panel.getBoundingClientRect().bottom));
    });
    box.onkeydown = (event) => {
      if (!event.key.startsWith("Arrow") || event.altKey || event.metaKey) return;
      event.preventDefault();
      boxes[neighbour(all, all[i], event.key)]?.focus({ preventScroll: true });
    };
  });
  if (all.length)
    pick(
      Math.max(
        0,
        all.findLastIndex((hypothesis) => hypothesis.fate === "best"),
      ),
    );

  const root = drawing(
    "The stacks. The arrow keys move between hypotheses.",
    layout.width,
    layout.corner({ row: search.stacks.length, column: 0 })[1] - rem(),
    label([layout.margin + layout.boxWidth / 2, 0.6 * rem()], "start", "grey"),
    ...all.map((hypothesis) => edge(hypothesis, hypothesis.fate === "kept" ? "thin faint" : "thin faint crowd")),
    ...all.filter((hypothesis) => hypothesis.fate === "best").map((hypothesis) => edge(hypothesis, "thick blue")),
    trail,
    ...search.stacks.flatMap((stack, row) => layout.captions(stack, row)),
    ...boxes,
  );
  /** @param {string} fate */
  const sample = (fate) => svg("rect", { x: -11, y: -7, width: 22, height: 14, rx: 3, class: `box ${fate}` });
  const keys = [
    key("best path", sample("best")),
    ...COUNTED_FATES.map((fate) => key(fate, sample(fate))),
    html("span", {}, "Each box: last phrase, rank, estimated total, source words covered"),
  ];
  const hint = layout.width > search.width ? "Scroll sideways for the recombined and the pruned." : "";
  return sheet(
    "The search",
    keys,
    html("p", { class: "legend on-screen" }, hint),
    panel,
    html("div", { class: "scroll" }, root),
  );
}

/**
 * Gives each hypothesis a row and a column, and lists them in the order to which `parent` refers.
 * @param {Stack[]} stacks
 * @returns {PlacedHypothesis[]}
 */
function placeHypotheses(stacks) {
  return stacks.flatMap(({ shown }, row) =>
    shown.map((hypothesis, i) => {
      const first = FIRST_COLUMN[hypothesis.fate];
      const before = shown.slice(0, i).filter((other) => FIRST_COLUMN[other.fate] === first).length;
      return { ...hypothesis, row, column: first + before };
    }),
  );
}

/**
 * The index of the hypothesis to which an arrow key leads, or -1.
 * @param {PlacedHypothesis[]} all @param {PlacedHypothesis} from @param {string} arrowKey
 */
function neighbour(all, from, arrowKey) {
  const isAhead = (/** @type {PlacedHypothesis} */ other) =>
    ({
      ArrowUp: other.row < from.row,
      ArrowDown: other.row > from.row,
      ArrowLeft: other.row === from.row && other.column < from.column,
      ArrowRight: other.row === from.row && other.column > from.column,
    })[arrowKey];
  const distance = (/** @type {PlacedHypothesis} */ other) =>
    STACK_COLUMNS * Math.abs(other.row - from.row) + Math.abs(other.column - from.column);
  return all.indexOf(all.filter(isAhead).sort((a, b) => distance(a) - distance(b))[0]);
}

/** Where the boxes, edges and captions of the stacks go. All lengths are in pixels. */
class StackLayout {
  /** @param {number} available */
  constructor(available) {
    const unit = rem();
    const countsWidth = 5.8 * unit;
    this.margin = 3.2 * unit;
    this.top = 3.1 * unit;
    this.rowSpacing = 4.6 * unit;
    this.columnSpacing = Math.max(6.6 * unit, (available - this.margin - countsWidth) / STACK_COLUMNS);
    this.boxWidth = this.columnSpacing - 0.7 * unit;
    this.boxHeight = 2.7 * unit;
    this.width = Math.floor(this.margin + STACK_COLUMNS * this.columnSpacing + countsWidth);
  }

  /** @param {{row: number, column: number}} place @returns {Point} */
  corner({ row, column }) {
    return [this.margin + column * this.columnSpacing, this.top + row * this.rowSpacing];
  }

  /** @param {{row: number, column: number}} parent @param {{row: number, column: number}} child @param {string} style */
  edge(parent, child, style) {
    const [fromX, fromY] = this.corner(parent);
    const [x, y] = this.corner(child);
    const gap = this.rowSpacing - this.boxHeight;
    /** Returns a curve across the gap under a row. @param {number} from @param {number} to @param {number} at */
    const cross = (from, to, at) => `C${from},${at + 0.6 * gap} ${to},${at + 0.4 * gap} ${to},${at + gap}`;
    const start = fromX + this.boxWidth / 2;
    const end = x + this.boxWidth / 2;
    const below = fromY + this.boxHeight;
    // A phrase of several words skips stacks. Its line passes between their boxes, not behind them.
    const lane = x - (this.columnSpacing - this.boxWidth) / 2;
    const way =
      child.row > parent.row + 1
        ? `${cross(start, lane, below)}V${y - gap}${cross(lane, end, y - gap)}`
        : cross(start, end, below);
    return svg("path", { d: `M${start},${below}${way}`, class: `stroke ${style}` });
  }

  /** Writes how many words a stack covers, and how many hypotheses met each fate. @param {Stack} stack @param {number} row */
  captions(stack, row) {
    const unit = rem();
    const [x, y] = this.corner({ row, column: STACK_COLUMNS });
    return [
      label([0, y + 0.9 * unit], String(row + 1), "token", "start"),
      label([0, y + 1.8 * unit], row ? "words" : "word", "small grey", "start"),
      ...COUNTED_FATES.map((fate, line) =>
        label([x, y + (0.45 + 0.9 * line) * unit], `${stack[fate]} ${fate}`, "small grey", "start"),
      ),
    ];
  }
}

/** Draws the last hypothesis of a path. @param {DrawnSearch} search @param {PlacedHypothesis[]} path @param {StackLayout} layout */
function hypothesisBox({ tokens, directions }, path, layout) {
  const { boxWidth: width, boxHeight: height } = layout;
  const hypothesis = path[path.length - 1];
  const unit = rem();
  const cell = (width - 12) / tokens.length;
  /** @param {number[]} span @param {string} style */
  const strip = ([start, end], style) => {
    const before = directions.source === "rtl" ? tokens.length - end : start;
    return svg("rect", { x: 6 + before * cell, y: height - 8, width: (end - start) * cell, height: 3, class: style });
  };
  return svg(
    "g",
    {
      class: `hypothesis ${hypothesis.fate}`,
      transform: `translate(${layout.corner(hypothesis)})`,
      role: "button",
      "aria-label": `${hypothesis.words}. ${FATE_NAMES[hypothesis.fate]}`,
    },
    svg("rect", { width, height, rx: 4, class: "box" }),
    corpusLabel(
      [width / 2, 0.75 * unit],
      directions.target,
      "phrase",
      shortened(hypothesis.words, width - 8, 0.8, "serif"),
    ),
    label([6, 1.65 * unit], hypothesis.fate === "recombined" ? "" : `#${hypothesis.rank}`, "small grey", "start"),
    label([width - 6, 1.65 * unit], fixed(hypothesis.outlook), "small grey", "end"),
    strip([0, tokens.length], "wash"),
    ...path.map((step) => strip(step.span, step === hypothesis ? "solid blue" : "solid grey")),
  );
}

/** Spells out the last hypothesis of a path. @param {DrawnSearch} search @param {PlacedHypothesis[]} path */
function hypothesisReading({ tokens, directions }, path) {
  const last = path[path.length - 1];
  /** @param {string} token @param {number} at */
  const marked = (token, at) => {
    const step = path.find(({ span }) => span[0] <= at && at < span[1]);
    return [step === last ? html("ins", {}, token) : html("span", step ? {} : { class: "quiet open" }, token), " "];
  };
  const earlier = path.slice(0, -1).map((hypothesis) => `${hypothesis.words} `);
  const place = last.fate === "recombined" ? "" : `, number ${last.rank} of its stack`;
  const scores = `Score so far ${fixed(last.score)}; with the future cost estimate, ${fixed(last.outlook)}.`;
  return [
    labelled("Source", corpusText(directions.source, ...tokens.flatMap(marked))),
    labelled("Hypothesis", corpusText(directions.target, ...earlier, html("ins", {}, last.words))),
    html("div", { class: "legend" }, `${FATE_NAMES[last.fate]}${place}. ${scores}`),
  ];
}
