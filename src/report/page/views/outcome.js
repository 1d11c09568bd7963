// Describes the outcome of the run in plain words.
{
  const { dev, test, iterations, best_after: best } = summary;
  const before = rounds[0].score;
  const after = rounds[best].score;
  const untuned = recording.untuned_test_score;
  const isTuned = iterations.length > 0;
  const change =
    after === before
      ? `left dev ${metric} at`
      : `${after > before ? "raised" : "lowered"} dev ${metric} from ${fixed(before)} to`;
  const kept =
    best === 0
      ? `The starting weights were kept, at ${fixed(before)} dev ${metric}`
      : `Tuning ${change} ${fixed(after)}`;
  const headline = isTuned ? kept : `Without tuning, dev ${metric} is ${fixed(before)}`;
  fill("headline", headline);
  document.title = [variant && `${variant}, seed ${summary.seed}`, headline, "beamtune"].filter(Boolean).join(" · ");
  byId("variant").hidden = variant === null;
  fill("variant-name", html("bdi", {}, variant ?? ""), `, seed ${summary.seed}`);

  const setbacks = iterations.filter((iteration) => iteration.taken_back).length;
  const devSize = counted(dev.sentences, "dev sentence");
  const story = [
    isTuned
      ? `The weights were tuned by ${optimizer} on ${devSize}.`
      : `No iteration was allowed, so the starting weights translated the ${devSize}.`,
    recording.has_folds ? "Each was translated by a model that was trained without it." : "",
    isTuned ? `The loop stopped after ${counted(iterations.length, "iteration")}, because ${stopped}.` : "",
    setbacks ? `It took back ${counted(setbacks, "step")} that decoded badly.` : "",
    isTuned
      ? `The weights of ${roundName(best)} scored best${isSplit ? " on the held-out sentences" : ""}, and were kept.`
      : "",
    summary.mbr
      ? `The final translations were chosen by minimum Bayes risk, which scores ${fixed(dev.score)} on dev.`
      : "",
    test
      ? `On ${counted(test.sentences, "test sentence")}${isTuned ? " that tuning never saw" : ""}, they score ${fixed(test.score)}.`
      : "",
    !test && isTuned ? "There is no test set, and a score on the tuning set flatters the weights." : "",
    sign < 0 ? `A lower ${metric} is better.` : "",
    leftOut.length ? `The page had no room for these dev sentences: ${leftOut.join(", ")}.` : "",
  ];
  fill("story", story.filter(Boolean).join(" "));

  /** @param {string} name @param {number | null | undefined} value */
  const figure = (name, value, digits = 2) =>
    typeof value === "number" ? html("div", {}, html("dt", {}, name), html("dd", {}, fixed(value, digits))) : "";
  const finalName = `Test, ${isTuned ? "tuned" : "untuned"}${summary.mbr ? ", least risk" : ""}`;
  fill(
    "figures",
    figure("Dev, untuned", before),
    figure("Dev, tuned", isTuned ? after : null),
    figure("Test, untuned", isTuned || summary.mbr ? untuned : null),
    figure(finalName, test?.score),
    figure("Seconds", summary.seconds.total, 1),
  );
  fill("signature", `${metric} ${dev.signature} · seed ${summary.seed} · beam ${recording.beam}`);
}
