// One of MERT's line searches on the loop's pool, from the visitor's weights along a direction that they pick.

/** Of so many dev lines, those whose winner changes most often are drawn. */
const EXAMPLE_LINES = { asked: 5, drawn: 2 };

/** Connects the controls, and returns the function that searches and draws. @param {Lab} lab @param {() => Loop | undefined} loop */
function lineSearchView(lab, loop) {
  const { labels, frozen, dev_sentences: devSentences } = lab.model;
  const randomDirection = () => frozen.map((isFrozen) => (isFrozen ? 0 : 2 * Math.random() - 1));
  let random = randomDirection();

  const refresh = following(byId("line-error"), byId("line-search"), async (signal) => {
    const metric = loop()?.metric.name ?? "";
    const hasPool = Boolean(loop()?.pool_size);
    byId("line-search").hidden = !hasPool;
    byId("no-pool").hidden = hasPool;
    if (!hasPool) return;
    const choice = control("direction").value;
    byId("another-direction").hidden = choice !== "random";
    const direction = choice === "random" ? random : labels.map((name) => Number(name === choice));
    const first = wholeNumber("first-line", "The dev line");
    const lines = Array.from({ length: EXAMPLE_LINES.asked }, (_, i) => first + i).filter(
      (line) => line <= devSentences,
    );
    /** @type {PoolLineSearch} */
    const found = await request("loops/first/line-search", { direction, weights: lab.weights, lines }, signal);

    const [search] = lineSearchesOf(found.climb);
    byId("take-step").ariaDisabled = String(!search?.distance);
    byId("take-step").onclick = () => lab.setWeights(found.weights);
    if (!search) {
      for (const id of ["line-sources", "line-plots"]) fill(id);
      return fill("line-now", "No step on this line beats your weights. Try another direction.");
    }
    const range = control("whole-line").checked ? wholeLine(search) : aroundMove(search);
    const winners = (/** @type {Candidate[]} */ candidates) =>
      upperEnvelope(scoreLines(candidates, search), range).length;
    const examples = found.sentences
      .toSorted((a, b) => winners(b.candidates) - winners(a.candidates))
      .slice(0, EXAMPLE_LINES.drawn);
    const outcome = search.distance
      ? `The best one takes ${found.climb.metric} on the pool from ${fixed(search.before)} to ${fixed(search.after)}.`
      : `No step beats your weights, which score ${fixed(search.before)} on the pool. Try another direction.`;
    fill("line-now", `This line has ${counted(search.step_count, "step")}. ${outcome}`);
    fill(
      "line-sources",
      ...examples.map(({ line, source }) => labelled(`Line ${line}`, corpusText(lab.directions.source, source))),
    );
    drawInto("line-plots", (width) =>
      lineSearchDrawing({
        search,
        range,
        sentences: examples.map(({ line, candidates }) => ({ name: `line ${line}`, metric, candidates })),
        corpus: `${found.climb.metric} of the whole dev set`,
        along: choice === "random" ? "a random direction" : lab.meanings[labels.indexOf(choice)],
        width,
      }),
    );
  });

  const axes = labels.flatMap((value, column) => (frozen[column] ? [] : [{ value, name: lab.meanings[column] }]));
  fillMenu("direction", [...axes, { value: "random", name: "a random mix of all weights" }]);
  keepField("direction", axes.find(({ value }) => value === "Distortion0")?.value ?? "random", refresh);
  keepField("first-line", 1, refresh);
  control("first-line").max = String(devSentences);
  byId("whole-line").onchange = refresh;
  byId("another-direction").onclick = () => {
    random = randomDirection();
    refresh();
  };
  return refresh;
}
