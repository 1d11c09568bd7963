// Shows the losses other than the metric, and the strongest sparse weights.
{
  const { iterations, sparse } = summary;
  /** @type {{loss: keyof Losses, name: string}[]} */
  const LOSSES = [
    { loss: "sentence_error", name: "Sentence error" },
    { loss: "ranking_error", name: "Ranking error" },
    { loss: "likelihood", name: "Likelihood" },
    { loss: "log_loss", name: "Log loss" },
  ];

  const drawLosses = () => {
    const paths = LOSSES.map(({ loss, name }) => {
      const note = `${loss === "likelihood" ? "higher" : "lower"} is better`;
      return { name, note, values: iterations.map((iteration) => iteration.losses?.[loss] ?? 0) };
    });
    drawInto("losses", (width) => pathsChart({ title: "Other losses", paths, chosen: chosen.round + 1, width }));
    const { unreachable = 0 } = iterations[chosen.round] ?? iterations[iterations.length - 1];
    fill("losses-note", `For ${counted(unreachable, "sentence")}, no candidate in the pool equals a reference.`);
  };

  /** @param {string} id @param {string} title @param {number} side 1 for positive weights, and -1 for negative ones. */
  const drawStrongest = (id, title, side) => {
    const strongest = sparse?.strongest ?? [];
    const rows = strongest
      .filter(([, weight]) => side * weight > 0)
      .slice(0, 15)
      // The tokeniser's mark for a missing space is no part of a word.
      .map(([name, weight]) => ({
        name: name.replaceAll("￭", ""),
        share: Math.abs(weight / strongest[0][1]),
        figure: signed(weight, 3),
      }));
    drawInto(id, (width) => barChart({ title, rows, width }));
  };

  view("sparse", Boolean(sparse), () => {
    fill("sparse-now", `The tuned model has ${counted(sparse?.active ?? 0, "sparse weight")} other than 0.`);
    drawStrongest("rewarded", "Most rewarded", 1);
    drawStrongest("penalised", "Most penalised", -1);
  });
  view("other-losses", iterations.length > 0 && iterations.every((iteration) => iteration.losses), drawLosses);
}
