// The run that the page shows, and the iteration and sentence that the reader has chosen.

const {
  summary,
  stopped,
  variant,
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
    for (const pair of pairs?.sample ?? []) pair.difference.push(pair.sparse);
  }
}

const meanings = plainLabels(labels);
/** The columns of the weights that tuning may change. */
const tunable = [...labels.keys()].filter((column) => !recording.frozen[column]);

/** @type {Directions} */
const directions = {
  source: directionOf(sentences.map((sentence) => sentence.source)),
  target: directionOf([
    ...sentences.flatMap((sentence) => sentence.references),
    ...(rounds[0].pairs?.sample.flatMap((pair) => pair.texts) ?? []),
  ]),
};
/** @param {Child[]} words */
const sourceText = (...words) => corpusText(directions.source, ...words);
/** @param {Child[]} words */
const targetText = (...words) => corpusText(directions.target, ...words);

/** Indices into `rounds` and `sentences`. They follow the address, and `firstSentence` holds where that names none. */
const chosen = { round: 0, sentence: 0, firstSentence: 0 };

const round = () => rounds[chosen.round];
const sentence = () => sentences[chosen.sentence];
const attempt = () => sentence().attempts[chosen.round];
/** A sentence's candidates that the pool held in the chosen iteration. */
const candidates = (of = sentence()) => of.candidates.filter((candidate) => candidate.since <= chosen.round);

/**
 * Names a decoding. Iteration N decodes the weights that N - 1 steps led to, here as in the terminal.
 * @param {number} index
 */
const roundName = (index) => (index < summary.iterations.length ? `iteration ${index + 1}` : "the final decoding");
/** @param {string} words */
const capitalised = (words) => words[0].toUpperCase() + words.slice(1);

/** Whether some dev sentences are held out, so that the pool's scores cover only the others. */
const isSplit = rounds[0].parts !== null;
/** The decoded score of the sentences that the pool's scores cover. @param {Frame} frame */
const tuningScore = (frame) => frame.parts?.[0] ?? frame.score;
/** The score by which the loop compares weights. @param {Frame} frame */
const selectionScore = (frame) => frame.parts?.[1] ?? frame.score;
const ON_TUNING_PART = isSplit ? " on the tuning sentences" : "";

/** The index of the round whose weights the optimizer starts from: the best so far, if the last step was taken back. */
function startingRound() {
  if (!summary.iterations[chosen.round]?.taken_back) return chosen.round;
  const gains = rounds.slice(0, chosen.round).map((frame) => sign * selectionScore(frame));
  return gains.indexOf(Math.max(...gains));
}

/** Says why the optimizer did not run in the chosen iteration. */
const noStep = () => `The optimizer did not run after ${roundName(chosen.round)}, because ${stopped}.`;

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

/** Sets the controls and draws every view as the address says. */
function drawPage() {
  chosen.round = chosenIndex("iteration", rounds.length);
  const named = sentences.findIndex((sentence) => String(sentence.line) === address.get("line"));
  chosen.sentence = named < 0 ? chosen.firstSentence : named;
  const count = summary.iterations.length;
  const caption = chosen.round < count ? `Iteration ${chosen.round + 1} of ${count}` : "Final decoding";
  fill("iteration-label", caption);
  updateElement(control("iteration"), { "aria-valuetext": caption }).value = String(chosen.round + 1);
  control("sentence").value = String(sentence()?.line);
  if (recording.has_sparse)
    for (const candidate of sentence()?.candidates ?? [])
      candidate.values[labels.length - 1] = candidate.sparse[chosen.round];
  for (const { draw } of views) draw();
}

/** Chooses an iteration, and forgets the choices that belong to the last one. @param {number} iteration From 1. */
function chooseIteration(iteration) {
  remember({ iteration, move: null, pair: null, weights: null });
  drawPage();
}

/** @param {number} line */
function chooseSentence(line) {
  remember({ line });
  drawPage();
}

/** @param {Sentence} sentence */
const referenceLines = (sentence) =>
  sentence.references.filter(Boolean).map((text) => labelled("Reference", targetText(text)));
/** Shows the chosen sentence in an element. @param {string} id */
const showSentence = (id) => fill(id, labelled("Source", sourceText(sentence().source)), ...referenceLines(sentence()));

/** @param {number} column */
const fullName = (column) =>
  meanings[column] === labels[column] ? labels[column] : `${meanings[column]} (${labels[column]})`;

/** The features in the order in which axes take them: first the translation model and the language model. */
const preferredFeatures = [
  ...new Set([
    ...["TranslationModel0[0]", "TranslationModel0", "LM0"].filter((name) => labels.includes(name)),
    ...tunable.map((column) => labels[column]),
    ...labels,
  ]),
];

/**
 * Fills a menu with the features. Returns a function that sets the menu from the address, and gives the chosen
 * column, which is -1 for one of the `extra` options.
 * @param {string} id
 * @param {string} preset The name of the option that is chosen at first.
 * @param {() => void} draw
 * @param {HTMLElement[]} extra
 */
function featureMenu(id, preset, draw, ...extra) {
  fill(id, ...extra, ...labels.map((name, column) => html("option", { value: name }, fullName(column))));
  const menu = control(id);
  menu.onchange = () => {
    remember({ [id]: menu.value });
    draw();
  };
  return () => {
    menu.value = address.get(id) ?? preset;
    // A menu that is set to a value that it lacks has none.
    menu.value ||= preset;
    return labels.indexOf(menu.value);
  };
}

/**
 * Shows a view's drawing or hides it, under a line that says what there is to see.
 * @param {string} id
 * @param {boolean} isShown
 * @param {string[]} words
 */
function showOrExplain(id, isShown, ...words) {
  fill(`${id}-now`, words.filter(Boolean).join(" "));
  byId(`${id}-body`).hidden = !isShown;
}
