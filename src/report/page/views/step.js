// The optimizer's step, for optimizers that have no drawing of their own.
{
  const draw = () => {
    const { weights, next } = round();
    fill("step-bars");
    if (!next || chosen.round === rounds.length - 1) return fill("step-now", `No step followed, because ${stopped}.`);
    const { pool_score: poolScore, taken_back: wentBack } = summary.iterations[chosen.round];
    fill(
      "step-now",
      `${wentBack ? "The loop went back to the best weights so far, and stepped from there. " : ""}` +
        `The weights from ${optimizer} scored ${fixed(poolScore)} on the pool, and ${fixed(rounds[chosen.round + 1].score)} when they were decoded.`,
    );

    const [unit, width] = [rem(), Math.min(widthOf(byId("step-bars")), 48 * rem())];
    const height = 1.5 * unit * tunable.length;
    const all = rounds.flatMap((frame) => tunable.map((i) => frame.weights[i]));
    const x = scale(extent([0, ...all]), [9.5 * unit, width - 3.5 * unit]);
    const rows = tunable.flatMap((i, row) => {
      const y = (row + 0.5) * 1.5 * unit;
      return [
        label([0, y], labels[i], "", "start"),
        svg("path", { d: `M${9.5 * unit},${y}H${width - 3.5 * unit}`, class: "grid" }),
        svg("path", { d: `M${x(weights[i])},${y}H${x(next[i])}`, class: "stroke blue" }),
        marker("circle", [x(weights[i]), y], 4, "hollow grey"),
        marker("circle", [x(next[i]), y], 4.5, "solid blue"),
        label([width, y], signed(next[i] - weights[i], 3), "", "end"),
      ];
    });
    const zero = svg("path", { d: `M${x(0)},0V${height}`, class: "stroke thin dotted grey" });
    const keys = [
      key("before", marker("circle", [0, 0], 4, "hollow grey")),
      key("after", marker("circle", [0, 0], 4.5, "solid blue")),
      key("zero", swatch("thin dotted grey")),
    ];
    fill(
      "step-bars",
      html("div", { class: "legend" }, ...keys),
      svg("svg", { width, height, role: "group", "aria-label": "The change of each weight" }, zero, ...rows),
    );
  };

  view("step", rounds.length > 1 && !rounds.some((frame) => frame.line_search || frame.pairs), draw);
}
