// The result table of a study, as intervals and as figures.
{
  const data = /** @type {ComparisonData} */ (JSON.parse(byId("data").textContent ?? ""));
  const { comparison, set, cells, notes } = data;
  const { rows, metrics } = comparison;

  /** Says how the best row stands to the baseline. @param {Row} best @param {boolean} isRepeated */
  const verdict = (best, isRepeated) => {
    const { mean, p } = best.scores[0];
    const difference = signed(mean - rows[0].scores[0].mean);
    const limit = "That holds for these outputs only: it takes repeated runs that differ to tell a method from luck.";
    if (p === null) {
      return `None scored better than the first, which is the baseline.${isRepeated ? "" : ` ${limit}`}`;
    }
    if (!isRepeated) return `This output differs from the baseline's by ${difference}. ${limit}`;
    return (
      `The best differs from the baseline by ${difference}, which chance ` +
      `${p < 0.05 ? "would rarely" : "could well"} explain (p ${p < 0.001 ? "< 0.001" : `= ${fixed(p, 3)}`}).`
    );
  };

  const describe = () => {
    const [{ name, higher_is_better: isHigher }] = metrics;
    const gain = (/** @type {Row} */ row) => (isHigher ? 1 : -1) * row.scores[0].mean;
    const best = rows.reduce((best, row) => (gain(row) > gain(best) ? row : best));
    const isRepeated =
      best === rows[0] ? data.compares_methods.slice(1).every(Boolean) : data.compares_methods[rows.indexOf(best)];
    const rank = rows.length > 1 && isRepeated ? "best, at " : "";
    const where = set ? { dev: " on the dev set, which it was tuned on", test: " on the test set" }[set] : "";
    fill("headline", html("bdi", {}, best.name), ` scores ${rank}${fixed(best.scores[0].mean)} ${name}${where}`);
    const scope = `${counted(rows.length, "system")} translated ${counted(comparison.sentences, "sentence")}.`;
    fill("story", rows.length > 1 ? `${scope} ${verdict(best, isRepeated)}` : scope);
  };

  /** @param {MetricHeading} heading @param {number} column */
  const drawIntervals = ({ name, higher_is_better: isHigher }, column) => {
    const estimates = rows.map((row) => row.scores[column]);
    const caption = html("figcaption", {}, `${name} `, html("span", {}, `${isHigher ? "higher" : "lower"} is better`));
    const figure = byId("intervals").appendChild(html("figure", { class: "narrow" }, caption));
    const x = extent(estimates.flatMap((estimate) => [...estimate.interval, ...estimate.runs]));
    const width = widthOf(figure);
    const plot = new Plot({ title: name, width, height: 2.6 * rows.length + 2, x, y: [rows.length, 0], bare: true });
    plot.rule(estimates[0].mean, "thin dotted grey");
    estimates.forEach(({ mean, interval, runs }, i) => {
      const y = i + 0.65;
      plot.add(
        label(
          plot.at([x[0], i + 0.2]),
          `${shortened(rows[i].name, 0.7 * width, 0.78)}: ${fixed(mean)}`,
          "halo",
          "start",
        ),
      );
      plot.add(
        polyline(
          interval.map((end) => plot.at([end, y])),
          "thick faint",
        ),
      );
      plot.add(...runs.map((run) => polyline([plot.at([run, y - 0.2]), plot.at([run, y + 0.2])], "thin")));
      plot.add(marker("circle", plot.at([mean, y]), 5, "solid blue"));
    });
    const keys = [
      key("mean", marker("circle", [0, 0], 5, "solid blue")),
      key("95% interval", swatch("thick faint")),
      key("one run", svg("path", { d: "M0,-8V8", class: "stroke thin" })),
      key("baseline", swatch("thin dotted grey")),
    ];
    figure.append(sheet(`${name} of each system`, keys, plot.root));
  };

  /** Makes a link to the report in the folder of an output file. @param {string} output */
  const link = (output) => {
    const folders = output.split(/[\\/]/).slice(0, -1);
    return html(
      "a",
      { href: [".", ...folders.map(encodeURIComponent), "report.html"].join("/") },
      folders.at(-1) ?? "run",
    );
  };

  const draw = () => {
    fill("intervals");
    metrics.forEach(drawIntervals);
  };

  describe();
  fill("results", table(cells[0], cells.slice(1), { words: [0] }));
  fill("notes", ...notes.map((note) => html("li", {}, note)));
  fill(
    "runs",
    ...rows.map((row) =>
      html("p", {}, html("bdi", {}, row.name), ": ", ...row.outputs.flatMap((output) => [link(output), " "])),
    ),
  );
  addEventListener("resize", draw);
  draw();
}
