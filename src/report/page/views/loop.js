// Shows how the scores, the pool and the weights changed over the iterations, and where the time went.
{
  const { iterations, best_after: best } = summary;

  /** @type {Series[]} */
  const series = [
    {
      name: `decoded${isSplit ? ", tuning sentences" : ""}`,
      colour: "blue",
      dash: "",
      shape: "circle",
      values: rounds.map(tuningScore),
    },
    {
      name: "promised for these weights",
      colour: "orange",
      dash: "dashed",
      shape: "diamond",
      values: rounds.map((_, i) => iterations[i - 1]?.pool_score ?? null),
    },
  ];
  if (isSplit)
    series.push({
      name: "decoded, held out",
      colour: "",
      dash: "",
      shape: "square",
      values: rounds.map(selectionScore),
    });
  /** @type {Series} */
  const oracle = {
    name: "oracle of the pool, on its own scale",
    colour: "grey",
    dash: "dotted",
    shape: "square",
    values: rounds.map((frame) => frame.oracle),
  };

  const describe = () => {
    const iteration = iterations[chosen.round];
    const earlier = iterations[chosen.round - 1];
    const prediction = earlier ? `, where ${fixed(earlier.pool_score)} was promised` : " with the starting weights";
    const words = [
      `${capitalised(roundName(chosen.round))} scored ${fixed(tuningScore(round()))}${ON_TUNING_PART}${prediction}.`,
    ];
    if (isSplit)
      words.push(
        `The held-out sentences, by which the loop judges, scored ${fixed(selectionScore(round()))}, and the whole dev set ${fixed(round().score)}.`,
      );
    if (chosen.round === best) words.push("These are the weights that were kept.");
    if (iteration?.taken_back)
      words.push(`That was far below the best, so the loop went back to the weights of ${roundName(startingRound())}.`);
    if (iteration) words.push(`Decoding added ${counted(iteration.new_entries, "candidate")} to the pool.`);
    const isLast = chosen.round === rounds.length - 1;
    words.push(
      isLast
        ? `Here the loop stopped, because ${stopped}.`
        : `The next weights score ${fixed(iteration.pool_score)} on the pool.`,
    );
    fill("loop-now", words.join(" "));
  };

  const drawTable = () => {
    const decoded = isSplit ? ["decoded, whole set", "decoded, held out", "decoded, tuning"] : ["decoded"];
    const onPool = ["promised", "next weights on the pool", "oracle"].map((name) =>
      isSplit ? `${name}, tuning` : name,
    );
    const rows = rounds.map((frame, i) => {
      /** @type {Iteration | undefined} */
      const iteration = iterations[i];
      /** @param {number | null | undefined} value */
      const cell = (value, digits = 2) => (typeof value === "number" ? fixed(value, digits) : "");
      const scores = isSplit ? [frame.score, selectionScore(frame), tuningScore(frame)] : [frame.score];
      return [
        `${iteration?.number ?? "final"}${i === best ? " (kept)" : ""}${iteration?.taken_back ? " (taken back)" : ""}`,
        ...[...scores, iterations[i - 1]?.pool_score, iteration?.pool_score, frame.oracle].map((score) => cell(score)),
        ...[iteration?.new_entries, iteration?.pool_size].map((count) => count?.toLocaleString("en") ?? ""),
        cell(iteration?.weight_change, 4),
        cell(iteration?.seconds),
      ];
    });
    const headings = ["iteration", ...decoded, ...onPool, "new", "pool", "weight change", "seconds"];
    fill("iterations", table(headings, rows, { chosen: chosen.round }));
  };

  const drawTimes = () => {
    const { total, ...parts } = summary.seconds;
    const stages = Object.entries(parts).filter(([, seconds]) => seconds >= total / 50);
    stages.push(["all else", Math.max(0, total - stages.reduce((sum, [, seconds]) => sum + seconds, 0))]);
    const longest = Math.max(...stages.map(([, seconds]) => seconds));
    const rows = stages.map(([name, seconds]) => ({ name, share: seconds / longest, figure: `${fixed(seconds)} s` }));
    drawInto("times", (width) => barChart({ title: "Where the time went", rows, width }));
  };

  const draw = () => {
    const title = `${metric} on the dev set`;
    const axis = {
      count: rounds.length,
      chosen: chosen.round + 1,
      endsInFinal: rounds.length > iterations.length,
      onChoose: chooseIteration,
    };
    const kept = { iteration: best + 1, score: selectionScore(rounds[best]), sign };
    const paths = tunable.map((i) => ({
      name: meanings[i],
      note: labels[i],
      values: rounds.map((frame) => frame.weights[i]),
    }));
    describe();
    fill("scores-caption", title);
    drawInto("scores", (width) => scoreChart({ title, series, oracle, kept, axis, width }));
    drawInto("pool", (width) => poolChart({ iterations, axis, width }));
    drawInto("paths", (width) => pathsChart({ title: "Each weight's path", paths, chosen: axis.chosen, width }));
    drawTimes();
    drawTable();
  };

  view("loop", iterations.length > 0, draw);
}
