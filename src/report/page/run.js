// The run that the page shows, and the iteration and sentence that the reader has chosen.

const {
  summary,
  stopped,
  recording,
  left_out: leftOut,
} = /** @type {RunData} */ (JSON.parse(byId("data").textContent ?? ""));
const { labels, sign, sentences, frames: rounds } = recording;
const metric = summary.metric;
const optimizer = /^(mert|pro|mira|crf)$/i.test(summary.optimizer)
  ? summary.optimizer.toUpperCase()
  : summary.optimizer;

// The values are single-precision numbers. Rounded to that precision, they rank exactly as they did in the run.
for (const candidate of sentences.flatMap((sentence) => sentence.candidates))
  candidate.values = candidate.values.map(Math.fround);

// All sparse features are shown as one extra feature, whose value is their weighted sum in the chosen iteration.
if (recording.has_sparse) {
  labels.push("sparse features");
  recording.frozen.push(true);
  for (const { weights, pairs } of rounds) {
    weights.push(1);
    pairs?.fitted.push(1);
    pairs?.sample.forEach((pair) => pair.difference.push(pair.sparse));
  }
}

/** Indices into `rounds` and `sentences`. */
const chosen = { round: 0, sentence: 0 };

/** @type {{id: string, draw: () => void}[]} */
const views = [];

/**
 * Registers the function that draws a section, or hides a section that has no data.
 * @param {string} id
 * @param {boolean} hasData
 * @param {() => void} draw
 */
function view(id, hasData, draw) {
  if (hasData) views.push({ id, draw });
  else byId(id).hidden = true;
}

/** Changes the chosen iteration or sentence, and draws every view again. @param {Partial<typeof chosen>} change */
function choose(change) {
  Object.assign(chosen, change);
  const name = `Iteration ${chosen.round + 1} of ${summary.iterations.length}`;
  const caption = chosen.round < summary.iterations.length ? name : "Last decoding";
  fill("iteration-label", caption);
  updateElement(control("iteration"), { "aria-valuetext": caption }).value = String(chosen.round);
  control("sentence").value = String(chosen.sentence);
  if (recording.has_sparse)
    sentence()?.candidates.forEach(
      (candidate) => (candidate.values[labels.length - 1] = candidate.sparse[chosen.round]),
    );
  for (const { draw } of views) draw();
}

const round = () => rounds[chosen.round];
const sentence = () => sentences[chosen.sentence];
const attempt = () => sentence().attempts[chosen.round];
/** The chosen sentence's candidates that the pool held in the chosen iteration. */
const candidates = () => sentence().candidates.filter((candidate) => candidate.since <= chosen.round);

/** @param {number[]} weights @param {number[]} values */
const dot = (weights, values) => weights.reduce((sum, weight, i) => sum + weight * values[i], 0);

/** @param {Sentence} sentence */
const referenceLines = (sentence) => sentence.references.filter(Boolean).map((text) => labelled("Reference", [text]));
/** Shows the chosen sentence in an element. @param {string} id */
const showSentence = (id) => fill(id, labelled("Source", [sentence().source]), ...referenceLines(sentence()));

/** The meaning of each value of the standard features. @type {Record<string, string[]>} */
const MEANINGS = {
  LM: ["language model"],
  TranslationModel: ["phrase p(f|e)", "lexical p(f|e)", "phrase p(e|f)", "lexical p(e|f)"],
  LexicalReordering: ["before", "after"].flatMap((side) =>
    ["in order", "swap", "gap"].map((kind) => `${kind} ${side}`),
  ),
  WordPenalty: ["minus the words"],
  PhrasePenalty: ["phrases"],
  Distortion: ["minus the jumps"],
  UnknownWordPenalty: ["unknown words"],
};

/** A weight's meaning in a few words, if it is known. @param {number} column */
function meaning(column) {
  const [, feature = "", kind = "", index = 0] = labels[column].match(/^(([A-Za-z]+)\d+)(?:\[(\d+)\])?$/) ?? [];
  const width = labels.filter((name) => name.split("[")[0] === feature).length;
  return MEANINGS[kind]?.length === width ? MEANINGS[kind][Number(index)] : "";
}

/** @param {number} column */
const fullName = (column) => [labels[column], meaning(column)].filter(Boolean).join(": ");

/** The columns of the weights that tuning may change. */
const tunable = labels.map((_, i) => i).filter((i) => !recording.frozen[i]);

/**
 * Fills two menus with the features, and preselects the translation model and the language model.
 * @param {string[]} ids
 * @param {() => void} draw
 */
function featureMenus(ids, draw) {
  const channel = ["TranslationModel0[0]", "TranslationModel0", "LM0"].map((name) => labels.indexOf(name));
  const preferred = [...new Set([...channel.filter((i) => i >= 0), ...tunable, ...labels.keys()])];
  ids.forEach((id, axis) => {
    fill(id, ...labels.map((_, i) => html("option", { value: i }, fullName(i))));
    control(id).value = String(preferred[axis] ?? 0);
    control(id).onchange = draw;
  });
}

/**
 * Shows a view's drawing or hides it, under a line that says what there is to see.
 * @param {string} id
 * @param {boolean} isShown
 * @param {string} words
 */
function showOrExplain(id, isShown, words) {
  fill(`${id}-now`, words);
  byId(`${id}-body`).hidden = !isShown;
}

/**
 * Fills an element with a small plot for each series of values over the iterations.
 * @param {string} id
 * @param {{name: string, note: string, values: number[]}[]} paths
 */
function drawMultiples(id, paths) {
  const cells = paths.map(({ name, note, values }) => {
    const value = html("b", {}, fixed(values[Math.min(chosen.round, values.length - 1)], 3));
    const caption = html("div", { class: "beside" }, html("span", { class: "name quiet" }, note), value);
    return html("div", {}, html("div", { class: "name" }, name), caption);
  });
  fill(id, ...cells);
  const [width, height] = [cells[0]?.clientWidth, 2.6 * rem()];
  paths.forEach(({ name, values }, i) => {
    const x = scale([0, Math.max(values.length - 1, 1)], [4, width - 4]);
    const y = scale(extent([0, ...values]), [height - 3, 3]);
    const points = values.map((value, at) => /** @type {Point} */ ([x(at), y(value)]));
    const zero = svg("path", { d: `M0,${y(0)}H${width}`, class: "stroke thin dotted grey" });
    const now = marker("circle", points[Math.min(chosen.round, points.length - 1)], 3.5, "solid");
    cells[i].append(
      svg(
        "svg",
        { width, height, role: "img", "aria-label": `The path of ${name}` },
        zero,
        polyline(points, "blue"),
        now,
      ),
    );
  });
}
