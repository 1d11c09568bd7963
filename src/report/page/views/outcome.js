// Describes the outcome of the run in plain words.
{
  const [before, after] = [rounds[0].score, rounds[summary.best_after].score];
  const { dev, test, iterations, best_after: best } = summary;
  const headline =
    best === 0
      ? `The starting weights were kept, at ${fixed(before)} ${metric}`
      : `Tuning ${after > before ? "raised" : "lowered"} ${metric} from ${fixed(before)} to ${fixed(after)}`;
  fill("headline", headline);
  document.title = `${headline} · beamtune`;

  const setbacks = iterations.filter((iteration) => iteration.taken_back).length;
  const story = [
    `The weights were tuned by ${optimizer} on ${counted(dev.sentences, "dev sentence")}.`,
    `The loop stopped after ${counted(iterations.length, "iteration")}, because ${stopped}.`,
    recording.has_folds ? "Each was translated by a model that was trained without it." : "",
    setbacks ? `It took back ${counted(setbacks, "step")} that decoded badly.` : "",
    best
      ? `The weights that came out of iteration ${best} decoded best${rounds[0].parts ? " on the held-out sentences" : ""}, and were kept.`
      : "",
    summary.mbr
      ? `The final translations were chosen by minimum Bayes risk, which scores ${fixed(dev.score)} on dev.`
      : "",
    test
      ? `On ${counted(test.sentences, "test sentence")} that tuning never saw, they score ${fixed(test.score)}.`
      : "There is no test set, and a score on the tuning set flatters the weights.",
    sign < 0 ? `A lower ${metric} is better.` : "",
    leftOut.length ? `The page had no room for these dev sentences: ${leftOut.join(", ")}.` : "",
  ];
  fill("story", story.filter(Boolean).join(" "));

  const figures = [
    ["Dev, at the start", fixed(before)],
    ["Dev, tuned", fixed(after)],
    ...(test ? [["Test, tuned", fixed(test.score)]] : []),
    ["Seconds", fixed(summary.seconds.total, 1)],
  ];
  fill("figures", ...figures.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))));
  fill("signature", `${metric} ${dev.signature} · seed ${summary.seed} · beam ${recording.beam}`);
}
