// The optimizer's step, for optimizers that have no drawing of their own.
{
  const draw = () => {
    const { next } = round();
    if (!next) return showOrExplain("step", false, noStep());
    const start = startingRound();
    const decoded = rounds[chosen.round + 1];
    showOrExplain(
      "step",
      true,
      start === chosen.round ? "" : `The loop went back to the weights of ${roundName(start)}, and stepped from there.`,
      `The next weights from ${optimizer} scored ${fixed(summary.iterations[chosen.round].pool_score)} on the pool.`,
      decoded
        ? `In ${roundName(chosen.round + 1)} they scored ${fixed(tuningScore(decoded))}${isSplit ? " on the same tuning sentences" : ""}.`
        : `They were not decoded, because ${stopped}.`,
    );
    const changes = tunable.map((i) => ({ name: meanings[i], before: rounds[start].weights[i], after: next[i] }));
    const range = extent([
      0,
      ...rounds.flatMap((frame) => tunable.map((i) => frame.weights[i])),
      ...changes.map(({ after }) => after),
    ]);
    drawInto("step-body", (width) => weightStepChart({ changes, range, width }));
  };

  const hasOwnView = rounds.some((frame) => frame.climb || frame.line_search || frame.pairs);
  view("step", rounds.some((frame) => frame.next) && !hasOwnView, draw);
}
