// Shows the losses other than the metric, and the strongest sparse weights.
{
  const { iterations, sparse } = summary;
  /** @type {[keyof Losses, string][]} */
  const LOSSES = [
    ["sentence_error", "Sentence error"],
    ["ranking_error", "Ranking error"],
    ["likelihood", "Likelihood"],
    ["log_loss", "Log loss"],
  ];

  const drawLosses = () => {
    const paths = LOSSES.map(([loss, name]) => {
      const note = `${loss === "likelihood" ? "higher" : "lower"} is better`;
      return { name, note, values: iterations.map((iteration) => iteration.losses?.[loss] ?? 0) };
    });
    drawMultiples("losses", paths);
    const { unreachable = 0 } = iterations[chosen.round] ?? iterations[iterations.length - 1];
    fill("losses-note", `For ${counted(unreachable, "sentence")}, no candidate in the pool equals a reference.`);
  };

  /** @param {string} id @param {[string, number][]} weights @param {number} largest */
  const drawStrongest = (id, weights, largest) => {
    const rows = weights
      .slice(0, 15)
      .flatMap(([name, weight]) => barRow(corpusText(name), Math.abs(weight) / largest, signed(weight, 3)));
    fill(id, ...rows);
  };

  if (sparse) {
    const largest = Math.abs(sparse.strongest[0][1]);
    fill("sparse-now", `The tuned model has ${counted(sparse.active, "sparse weight")} other than 0.`);
    drawStrongest(
      "rewarded",
      sparse.strongest.filter(([, weight]) => weight > 0),
      largest,
    );
    drawStrongest(
      "penalised",
      sparse.strongest.filter(([, weight]) => weight < 0),
      largest,
    );
  }
  view("sparse", Boolean(sparse), () => {});
  view("other-losses", iterations.length > 0 && iterations.every((iteration) => iteration.losses), drawLosses);
}
