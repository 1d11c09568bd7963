// The weights: their plain labels, sliders for them, and charts of how they changed.

/** The meaning of each value of the built-in features. @type {Record<string, string[]>} */
const MEANINGS = {
  LM: ["language model"],
  ClassLM: ["word-class language model"],
  TranslationModel: [
    "phrase p(source|target)",
    "lexical p(source|target)",
    "phrase p(target|source)",
    "lexical p(target|source)",
  ],
  LexicalReordering: ["previous", "next"].flatMap((side) =>
    ["in order with", "swapped with", "apart from"].map((kind) => `${kind} ${side} phrase`),
  ),
  WordPenalty: ["fewer words"],
  PhrasePenalty: ["more phrases"],
  Distortion: ["shorter jumps"],
  UnknownWordPenalty: ["fewer unknown words"],
  ForeignCharacters: ["foreign characters"],
  RarePairs: ["once", "twice", "3 or 4 times", "5 to 9 times"].map((count) => `pairs seen ${count}`),
  Operations: ["operation sequence model", "number of jumps", "deleted words", "inserted words"],
  Network: ["neural model of words", "neural model of moves"],
  Rules: ["strength of reordering rules", "reordering rules that fire"],
  Memory: ["a remembered line", "its share of translations", "how often it was seen"],
};

/**
 * Returns a plain label for each weight. That of an unknown feature is made from its name.
 * @param {string[]} labels The weights' names, such as `LM0` and `TranslationModel0[2]`.
 */
function plainLabels(labels) {
  return labels.map((name) => {
    const [, kind, copy, index] = name.match(/^([A-Za-z]+)(\d+)(?:\[(\d+)\])?$/) ?? [];
    if (!kind) return name;
    const count = labels.filter((other) => other.split("[")[0] === kind + copy).length;
    const known = Object.hasOwn(MEANINGS, kind) && MEANINGS[kind].length === count;
    const spelt = kind.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
    const words = known ? MEANINGS[kind][Number(index ?? 0)] : spelt + (index ? `, score ${Number(index) + 1}` : "");
    return copy === "0" ? words : `${words} (${Number(copy) + 1})`;
  });
}

/**
 * Makes a slider for each weight. `show` sets them to other weights.
 * @param {{labels: string[], weights: number[], reach: number, marked?: number[], onInput: (column: number, weight: number) => void}} options
 * The sliders run from minus `reach` to `reach`, and those of the `marked` columns stand out.
 */
function weightControls({ labels, weights, reach, marked = [], onInput }) {
  const rows = plainLabels(labels).map((meaning, column) => {
    const most = Math.max(reach, Math.abs(weights[column]));
    const range = { type: "range", min: -most, max: most, step: "any", autocomplete: "off" };
    const slider = /** @type {HTMLInputElement} */ (
      html("input", { ...range, "aria-label": `${meaning}, ${labels[column]}` })
    );
    const output = html("output", { "aria-live": "off" });
    listenToSlider(slider, (weight) => {
      showFigure(output, weight);
      onInput(column, weight);
    });
    const name = html("small", {}, meaning === labels[column] ? "" : labels[column]);
    return { caption: html("div", { class: marked.includes(column) ? "drawn" : "" }, meaning, name), slider, output };
  });
  /** @param {HTMLElement} output @param {number} weight */
  const showFigure = (output, weight) => {
    output.dataset.weight = String(weight);
    output.textContent = fixed(weight, 3);
  };
  /** @param {number[]} shown */
  const show = (shown) =>
    rows.forEach(({ slider, output }, column) => {
      slider.value = String(shown[column]);
      showFigure(output, shown[column]);
    });
  show(weights);
  return { element: html("div", { class: "weights" }, ...rows.flatMap((row) => Object.values(row))), show };
}

/**
 * Draws each weight before and after a step.
 * @param {{changes: {name: string, before: number, after: number}[], range: Point, width: number}} options
 */
function weightStepChart({ changes, range, width }) {
  const unit = rem();
  const height = 1.5 * unit * changes.length;
  const left = Math.min(14 * unit, width / 2);
  const right = width - 3.5 * unit;
  const x = scale(range, [left, right]);
  const rows = changes.flatMap(({ name, before, after }, row) => {
    const y = (row + 0.5) * 1.5 * unit;
    return [
      label([0, y], shortened(name, left - 4, 0.78), "", "start"),
      svg("path", { d: `M${left},${y}H${right}`, class: "grid" }),
      svg("path", { d: `M${x(before)},${y}H${x(after)}`, class: "stroke blue" }),
      marker("circle", [x(before), y], 4, "hollow grey"),
      marker("circle", [x(after), y], 4.5, "solid blue"),
      label([width, y], signed(after - before, 3), "", "end"),
    ];
  });
  const zero = svg("path", { d: `M${x(0)},0V${height}`, class: "stroke thin dotted grey" });
  const keys = [
    key("before", marker("circle", [0, 0], 4, "hollow grey")),
    key("after", marker("circle", [0, 0], 4.5, "solid blue")),
    key("zero", swatch("thin dotted grey")),
  ];
  const title = "The change of each weight";
  return sheet(title, keys, drawing(title, width, height, zero, ...rows));
}
