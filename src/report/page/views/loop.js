// Shows how the scores, the pool and the weights changed over the iterations, and where the time went.
{
  const { iterations } = summary;

  /**
   * Makes a plot over the iterations, with the chosen one marked.
   * @param {string} id
   * @param {string} title
   * @param {number} height
   * @param {Point} y
   */
  const overIterations = (id, title, height, y, across = "iteration") => {
    fill(id);
    const plot = new Plot(byId(id), {
      title,
      height,
      x: [0.5, rounds.length + 0.5],
      y,
      across,
      whole: true,
    });
    const band = { x: plot.x(chosen.round + 0.5), width: plot.x(1) - plot.x(0) };
    plot.add(svg("rect", { ...band, y: plot.top, height: plot.bottom - plot.top, class: "wash faint" }));
    plot.root.classList.add("clickable");
    plot.root.onclick = (event) => {
      const x = event.clientX - plot.root.getBoundingClientRect().left;
      const index = Math.floor(scale([plot.left, plot.right], [0, rounds.length])(x));
      if (index in rounds) choose({ round: index });
    };
    return plot;
  };

  const heldOut = rounds.map((frame) => frame.parts?.[1] ?? null);
  const tuning = rounds.map((frame) => frame.parts?.[0] ?? frame.score);
  const isSplit = heldOut[0] !== null;

  /** @type {{name: string, colour: string, dash: string, shape: Shape, values: (number | null)[]}[]} */
  const series = [
    {
      name: "oracle of the pool, on its own scale",
      colour: "grey",
      dash: "dotted",
      shape: "square",
      values: rounds.map((frame) => frame.oracle),
    },
    {
      name: "promised for these weights",
      colour: "orange",
      dash: "dashed",
      shape: "diamond",
      values: rounds.map((_, i) => iterations[i - 1]?.pool_score ?? null),
    },
    { name: isSplit ? "decoded, tuning part" : "decoded", colour: "blue", dash: "", shape: "circle", values: tuning },
  ];
  if (isSplit) series.push({ name: "decoded, held out", colour: "", dash: "", shape: "square", values: heldOut });
  /** @param {(typeof series)[0]} curve @param {Point} at */
  const markOf = (curve, at) =>
    marker(curve.shape, at, curve.shape === "diamond" ? 5.5 : 4, `${curve.dash ? "hollow" : "solid"} ${curve.colour}`);

  /** @param {string} id @param {typeof series} shown @param {number} height @param {string} across */
  const drawSeries = (id, shown, height, across) => {
    const all = shown.flatMap((curve) => curve.values).filter((value) => value !== null);
    const plot = overIterations(id, shown.map((curve) => curve.name).join(", "), height, extent(all, 0.16), across);
    for (const curve of shown) {
      const points = curve.values.flatMap((value, i) => (value === null ? [] : [plot.at([i + 1, value])]));
      plot.add(polyline(points, `${curve.colour} ${curve.dash}`), ...points.map((at) => markOf(curve, at)));
    }
    return plot;
  };

  const drawScores = () => {
    // The oracle gets a plot of its own. Its scores lie so far off that the other curves would look flat beside it.
    if (iterations.length) drawSeries("oracle", series.slice(0, 1), 6, "");
    const plot = drawSeries("scores", series.slice(1), innerWidth < 768 ? 14 : 17, "iteration");
    const [x, y] = plot.at([summary.best_after + 1, heldOut[summary.best_after] ?? tuning[summary.best_after]]);
    plot.add(marker("circle", [x, y], 9, "stroke thin blue"), label([x, y + sign * 1.2 * rem()], "kept", "blue halo"));
  };

  const drawPool = () => {
    const largest = iterations.at(-1)?.pool_size ?? 1;
    const plot = overIterations("pool", "The size of the pool by iteration", 11, [0, largest * 1.08]);
    for (const { number, pool_size: size, new_entries: added } of iterations) {
      const column = { x: plot.x(number - 0.3), width: plot.x(0.6) - plot.x(0) };
      /** @param {number} top @param {number} count @param {string} colour */
      const bar = (top, count, colour) =>
        svg("rect", { ...column, y: plot.y(top), height: plot.y(0) - plot.y(count), class: `solid ${colour}` });
      plot.add(bar(size - added, size - added, "faint"), bar(size, added, "blue"));
    }
  };

  const drawPaths = () =>
    drawMultiples(
      "paths",
      tunable.map((i) => ({ name: labels[i], note: meaning(i), values: rounds.map((frame) => frame.weights[i]) })),
    );

  const describe = () => {
    const [iteration, earlier] = [iterations[chosen.round], iterations[chosen.round - 1]];
    const prediction = earlier ? `, where ${fixed(earlier.pool_score)} was promised` : " with the starting weights";
    const words = [
      `${iteration ? `Iteration ${iteration.number}` : "The last decoding"} scored ${fixed(tuning[chosen.round])}${prediction}.`,
    ];
    if (isSplit)
      words.push(`The held-out sentences, by which the loop judges, scored ${fixed(heldOut[chosen.round] ?? 0)}.`);
    if (iteration?.taken_back) words.push("That was far below the best, so the step was taken back.");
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
    const headings = [
      "iteration",
      "decoded",
      "next weights on the pool",
      "oracle",
      "new",
      "pool",
      "weight change",
      "seconds",
    ];
    const rows = iterations.map((iteration, i) => [
      `${iteration.number}${iteration.taken_back ? " (taken back)" : ""}`,
      ...[iteration.decoded_score, iteration.pool_score, rounds[i]?.oracle ?? NaN].map((score) => fixed(score)),
      ...[iteration.new_entries, iteration.pool_size].map((count) => count.toLocaleString("en")),
      fixed(iteration.weight_change, 4),
      fixed(iteration.seconds),
    ]);
    fill("iterations", table(headings, rows, { chosen: chosen.round }));
  };

  const { total, ...parts } = summary.seconds;
  const stages = Object.entries(parts).filter(([, seconds]) => seconds >= total / 50);
  stages.push(["all else", Math.max(0, total - stages.reduce((sum, [, seconds]) => sum + seconds, 0))]);
  const longest = Math.max(...stages.map(([, seconds]) => seconds));
  fill("times", ...stages.flatMap(([stage, seconds]) => barRow(stage, seconds / longest, `${fixed(seconds)} s`)));
  fill("scores-caption", `${metric} on the dev set`);
  fill(
    "scores-legend",
    ...series
      .toReversed()
      .map((curve) => key(curve.name, swatch(`${curve.colour} ${curve.dash}`), markOf(curve, [0, 0]))),
  );
  fill(
    "pool-legend",
    key("new", marker("square", [0, 0], 6, "solid blue")),
    key("seen before", marker("square", [0, 0], 6, "solid faint")),
  );

  view("loop", true, () => [describe, drawScores, drawPool, drawPaths, drawTable].forEach((draw) => draw()));
}
