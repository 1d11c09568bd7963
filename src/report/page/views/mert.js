// MERT: the climb of the chosen iteration, and one of its line searches for a sentence and for the whole dev set.
{
  /** A run of version 0.2.0 has one line search in place of the climb. @param {Frame} frame */
  const searchesOf = ({ climb, line_search: search }) => (climb ? lineSearchesOf(climb) : search ? [search] : []);

  /**
   * Finds the sentence that makes the best example: one with many winners that differ in quality.
   * @param {LineSearch} search
   * @param {Point} range
   */
  const bestExample = (search, range) => {
    const examples = sentences.map((sentence, index) => {
      const scores = upperEnvelope(scoreLines(candidates(sentence), search), range).map(
        ({ line }) => line.candidate.score,
      );
      return {
        index,
        count: scores.length,
        interest: scores.length + (Math.max(...scores) - Math.min(...scores)) / 20,
      };
    });
    return examples.sort((a, b) => b.interest - a.interest)[0] ?? { index: 0, count: 0 };
  };

  /** Tells where the climb began and ended, and what became of it. @param {Climb} climb */
  const storyOf = ({ before, after, moves, outcome, metric: climbMetric }) => {
    const iteration = summary.iterations[chosen.round];
    const start = startingRound();
    const decoded = fixed(tuningScore(rounds[start]));
    const isOwnMetric = climbMetric === metric;
    const words = [
      start === chosen.round
        ? `The climb starts from the weights that iteration ${start + 1} decoded, which score ${fixed(before)} ${climbMetric} on the pool.`
        : `The last step was taken back, so the climb starts from the weights of iteration ${start + 1}, which score ${fixed(before)} ${climbMetric} on the pool.`,
      isOwnMetric && decoded !== fixed(before)
        ? `Decoding gave ${decoded}${ON_TUNING_PART}: the pool may hold candidates that this search missed, and ties may fall otherwise.`
        : "",
      moves.length
        ? `After ${counted(moves.length, "move")} it ends at ${fixed(after)}.`
        : "No line search finds anything better.",
    ];
    if (outcome.kind === "discarded")
      return [
        ...words,
        moves.length ? "That is no gain, so the climb is discarded and the weights stay." : "The weights stay.",
      ];
    if (outcome.kind === "restart")
      words.push(`This climb is discarded, because one from a random point did better, with ${fixed(outcome.score)}.`);
    const proposed = fixed(outcome.kind === "restart" ? outcome.score : after);
    const next = fixed(iteration.pool_score);
    if (!isOwnMetric) return [...words, `The next weights score ${next} ${metric} on the pool.`];
    return [
      ...words,
      next === proposed
        ? `The next weights are those at the end of ${outcome.kind === "restart" ? "that" : "this"} climb.`
        : `The loop does not take that end as it is: the next weights score ${next} on the pool.`,
    ];
  };

  /** Tells what can be said of the one line search that version 0.2.0 stored. */
  const storyOfOneSearch = () => {
    const { pool_score: next, weight_change: change } = summary.iterations[chosen.round];
    return [
      `This run stored only one line search, from somewhere along the climb of ${roundName(chosen.round)}, so it need not start from that iteration's ${fixed(tuningScore(round()))}.`,
      change < 1e-9
        ? "The climb ended with no gain, so this move was discarded and the weights stay."
        : `The next weights score ${fixed(next)} on the pool.`,
    ];
  };

  /** @param {LineSearch} search @param {Point} range */
  const drawWinners = (search, range) => {
    const stretches = upperEnvelope(scoreLines(candidates(), search), range);
    const rows = stretches.map(({ line: { candidate } }, i) => [
      String(i + 1),
      targetText(candidate.text),
      fixed(candidate.score, 1),
    ]);
    const [start, landed] = [0, search.distance].map((distance) =>
      stretches.findLastIndex((stretch) => stretch.from <= distance),
    );
    const remarks = [
      rows.length > 1
        ? `The move starts on number ${start + 1} and lands on number ${landed + 1}.`
        : "It wins all along the stretch that is drawn.",
      sentence().line > (round().climb?.sentences ?? Infinity)
        ? "This sentence is held out, so it is no part of the staircase."
        : "",
    ];
    fill(
      "mert-winners",
      table(["", "translation", metric], rows, { words: [1], chosen: landed }),
      html("p", { class: "legend" }, remarks.join(" ")),
    );
    const { index, count } = bestExample(search, range);
    if (count <= stretches.length) return;
    const showExample = () => {
      chooseSentence(sentences[index].line);
      byId("mert-winners").focus();
    };
    byId("mert-winners").append(
      button(`Show sentence ${sentences[index].line}, which has ${count} winners`, showExample),
    );
  };

  /** @param {LineSearch} search @param {string} name What the move is called. */
  const drawMove = (search, name) => {
    const { metric: scoreName, sign: better } = round().climb ?? { metric, sign };
    const moved = [...labels.keys()].filter((column) => search.direction[column] !== 0);
    const along = moved.length === 1 ? fullName(moved[0]) : `a mix of ${moved.length} weights`;
    const isTop = search.steps.every(([, score]) => better * score <= better * search.after + 0.005);
    const words = [
      `${name} compared ${counted(search.step_count, "step")} along ${along}, and moved by ${tickLabel(Number(search.distance.toPrecision(3)))}.`,
      fixed(search.after) === fixed(search.before)
        ? `That left ${scoreName} on the pool at ${fixed(search.after)}.`
        : `That took ${scoreName} on the pool from ${fixed(search.before)} to ${fixed(search.after)}.`,
      isTop ? "" : "Another step scores better, but smoothing or a penalty counted against it.",
      search.steps.length ? "" : "The page had no room for this move's staircase.",
    ];
    fill("mert-move-now", words.filter(Boolean).join(" "));

    control("mert-whole").checked = address.get("axis") === "whole";
    const range = control("mert-whole").checked ? wholeLine(search) : aroundMove(search);
    const shown = sentences.length ? [{ name: `sentence ${sentence().line}`, metric, candidates: candidates() }] : [];
    const corpus = `${scoreName} of ${isSplit ? "all tuning sentences" : "the whole dev set"}`;
    drawInto("mert-plots", (width) => lineSearchDrawing({ search, range, sentences: shown, corpus, along, width }));
    for (const id of ["mert-sentence", "mert-side"]) byId(id).hidden = !sentences.length;
    if (!sentences.length) return;
    showSentence("mert-sentence");
    drawWinners(search, range);
  };

  /** @param {number} move From 1. */
  const chooseMove = (move) => {
    remember({ move: Math.min(Math.max(move, 1), searchesOf(round()).length) });
    draw();
  };

  const draw = () => {
    const { climb, next } = round();
    const searches = searchesOf(round());
    if (!climb && !searches.length)
      return showOrExplain(
        "mert",
        false,
        next ? `The page has no line search of ${roundName(chosen.round)}.` : noStep(),
      );
    showOrExplain("mert", searches.length > 0, ...(climb ? storyOf(climb) : storyOfOneSearch()));
    if (!searches.length) return;
    const index = chosenIndex("move", searches.length);
    byId("mert-steering").hidden = !climb;
    if (climb) {
      const gains = searches.map((search) => climb.sign * (search.after - search.before));
      updateElement(control("mert-move"), { max: searches.length }).value = String(index + 1);
      byId("mert-previous").onclick = () => chooseMove(index);
      byId("mert-next").onclick = () => chooseMove(index + 2);
      byId("mert-largest").onclick = () => chooseMove(gains.indexOf(Math.max(...gains)) + 1);
      drawInto("mert-climb", (width) => climbChart({ climb, chosen: index + 1, onChoose: chooseMove, width }));
    }
    drawMove(searches[index], climb ? `Move ${index + 1} of ${searches.length}` : "It");
  };

  listenToSlider(control("mert-move"), chooseMove);
  control("mert-whole").onchange = () => {
    remember({ axis: control("mert-whole").checked ? "whole" : null });
    draw();
  };
  const [largest] = searchesOf(rounds[0]).sort((a, b) => Math.abs(b.after - b.before) - Math.abs(a.after - a.before));
  if (largest && !sentences[0]?.is_named) chosen.firstSentence = bestExample(largest, aroundMove(largest)).index;
  view(
    "mert",
    rounds.some((frame) => frame.climb || frame.line_search),
    draw,
  );
}
