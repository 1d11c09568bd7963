// Charts over the iterations, and bars. Iterations are numbered from 1.

/** @typedef {{name: string, colour: string, dash: string, shape: Shape, values: (number | null)[]}} Series */
/**
 * The x axis of a chart: how many iterations it has, the one that is shaded, and what a click on one does.
 * With `endsInFinal`, the last is the final decoding, which is no iteration.
 * @typedef {{count: number, chosen: number, endsInFinal?: boolean, onChoose: (iteration: number) => void}} IterationAxis
 */

/** @param {IterationAxis} axis @param {{title: string, width: number, height: number, y: Point, across: string}} options */
function iterationPlot({ count, chosen, endsInFinal = false, onChoose }, options) {
  const nameTick = (/** @type {number} */ tick) => (endsInFinal && tick === count ? "final" : String(tick));
  const plot = new Plot({ ...options, x: [0.5, count + 0.5], whole: true, nameTick });
  plot.chooseAlongX(chosen, [1, count], onChoose);
  return plot;
}

/**
 * Draws scores over the iterations.
 * @param {{title: string, series: Series[], oracle?: Series, kept?: {iteration: number, score: number, sign: number}, axis: IterationAxis, width: number}} options
 * The oracle gets a plot of its own, as its scores lie so far off that the other curves would look flat beside it.
 */
function scoreChart({ title, series, oracle, kept, axis, width }) {
  /** @param {Series} curve @param {Point} at */
  const markOf = (curve, at) =>
    marker(curve.shape, at, curve.shape === "diamond" ? 5.5 : 4, `${curve.dash ? "hollow" : "solid"} ${curve.colour}`);
  /** @param {Series[]} curves @param {number} height @param {string} across */
  const plotOf = (curves, height, across) => {
    const y = extent(
      curves.flatMap((curve) => curve.values).filter((value) => value !== null),
      0.16,
    );
    const plot = iterationPlot(axis, { title: curves.map((curve) => curve.name).join(", "), width, height, y, across });
    for (const curve of curves) {
      const points = curve.values.flatMap((value, i) => (value === null ? [] : [plot.at([i + 1, value])]));
      plot.add(polyline(points, `${curve.colour} ${curve.dash}`), ...points.map((at) => markOf(curve, at)));
    }
    return plot;
  };

  const plot = plotOf(series, width < 30 * rem() ? 14 : 17, "iteration");
  if (kept) {
    const [x, y] = plot.at([kept.iteration, kept.score]);
    plot.add(
      marker("circle", [x, y], 9, "stroke thin blue"),
      label([x, y + kept.sign * 1.2 * rem()], "kept", "blue halo"),
    );
  }
  const oracles = oracle ? [oracle] : [];
  const keys = [...series, ...oracles].map((curve) =>
    key(curve.name, swatch(`${curve.colour} ${curve.dash}`), markOf(curve, [0, 0])),
  );
  return sheet(title, keys, ...oracles.map((curve) => plotOf([curve], 6, "").root), plot.root);
}

/** Draws how the pool grew. @param {{iterations: Iteration[], axis: IterationAxis, width: number}} options */
function poolChart({ iterations, axis, width }) {
  const title = "Candidates in the pool";
  const largest = iterations.at(-1)?.pool_size ?? 1;
  const plot = iterationPlot(axis, { title, width, height: 11, y: [0, largest * 1.08], across: "iteration" });
  for (const { number, pool_size: size, new_entries: added } of iterations) {
    const column = { x: plot.x(number - 0.3), width: plot.x(0.6) - plot.x(0) };
    /** @param {number} top @param {number} count @param {string} colour */
    const bar = (top, count, colour) =>
      svg("rect", { ...column, y: plot.y(top), height: plot.y(0) - plot.y(count), class: `solid ${colour}` });
    plot.add(bar(size - added, size - added, "faint"), bar(size, added, "blue"));
  }
  const keys = [
    key("new", marker("square", [0, 0], 6, "solid blue")),
    key("seen before", marker("square", [0, 0], 6, "solid faint")),
  ];
  return sheet(title, keys, plot.root);
}

/**
 * Draws a small plot for each series of values, on its own scale, and gives its value in the chosen iteration.
 * @param {{title: string, paths: {name: string, note: string, values: number[]}[], chosen: number, width: number}} options
 */
function pathsChart({ title, paths, chosen, width }) {
  const unit = rem();
  const gap = 1.2 * unit;
  const columns = Math.max(1, Math.floor((width + gap) / (12.5 * unit + gap)), width > 19 * unit ? 2 : 1);
  const cellWidth = (width + gap) / columns - gap;
  const cellHeight = 5.8 * unit;
  const cells = paths.map(({ name, note, values }, i) => {
    const x = scale([0, Math.max(values.length - 1, 1)], [4, cellWidth - 4]);
    const y = scale(extent([0, ...values]), [4.8 * unit, 2.5 * unit]);
    const points = values.map((value, at) => /** @type {Point} */ ([x(at), y(value)]));
    const now = Math.min(chosen, values.length) - 1;
    return svg(
      "g",
      { transform: `translate(${(i % columns) * (cellWidth + gap)},${Math.floor(i / columns) * cellHeight})` },
      svg("title", {}, `${name}, ${note}`),
      label([0, 0.6 * unit], shortened(name, cellWidth, 0.78), "", "start"),
      label([0, 1.7 * unit], shortened(note, cellWidth - 3.2 * unit, 0.7), "small grey", "start"),
      label([cellWidth, 1.7 * unit], fixed(values[now], 3), "halo", "end"),
      svg("path", { d: `M0,${y(0)}H${cellWidth}`, class: "stroke thin dotted grey" }),
      polyline(points, "blue"),
      marker("circle", points[now], 3.5, "solid"),
    );
  });
  const keys = [
    key("zero", swatch("thin dotted grey")),
    key("the chosen iteration", marker("circle", [0, 0], 3.5, "solid")),
  ];
  return sheet(title, keys, drawing(title, width, Math.ceil(paths.length / columns) * cellHeight, ...cells));
}

/**
 * Draws a bar for each row. A row's `share` is its length, from 0 to 1.
 * @param {{title: string, rows: {name: string, share: number, figure: string}[], width: number}} options
 */
function barChart({ title, rows, width }) {
  const unit = rem();
  const left = Math.min(0.6 * width, Math.max(0, ...rows.map((row) => textWidth(row.name, 0.78)))) + 0.6 * unit;
  const room = width - left - 3.8 * unit;
  const marks = rows.map(({ name, share, figure }, row) => {
    const y = (row + 0.5) * 1.35 * unit;
    return svg(
      "g",
      {},
      svg("title", {}, name),
      updateElement(label([0, y], shortened(name, left, 0.78), "", "start"), { direction: "ltr" }),
      svg("rect", {
        x: left,
        y: y - 0.3 * unit,
        width: Math.max(1, share * room),
        height: 0.6 * unit,
        class: "solid faint",
      }),
      label([width, y], figure, "", "end"),
    );
  });
  return sheet(title, [], drawing(title, width, 1.35 * unit * rows.length, ...marks));
}
