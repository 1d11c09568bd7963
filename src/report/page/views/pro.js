// PRO: pairs that the run sampled, and the boundary that it fitted.
{
  /** @param {Pair} pair @param {number[]} fitted */
  const drawPair = ({ line, texts, scores, difference }, fitted) => {
    const [better, worse] = markedDifferences(texts[0], texts[1], ["ins", "del"]);
    const margin = dot(fitted, difference);
    const shares = labels.map((_, i) => ({ i, share: fitted[i] * difference[i] })).filter(({ share }) => share !== 0);
    const largest = shares.sort((a, b) => Math.abs(b.share) - Math.abs(a.share)).slice(0, 6);
    const rows = largest.map(({ i, share }) => [meanings[i], signed(difference[i]), signed(share)]);
    /** @param {string} name @param {Child[]} words @param {number} score */
    const side = (name, words, score) => [
      html("div", { class: "legend" }, `${name}: ${metric} ${fixed(score, 1)}`),
      targetText(...words),
    ];
    const verdict = `The fitted weights rank this pair of sentence ${line} ${margin > 0 ? "rightly" : "wrongly"}, by ${fixed(Math.abs(margin))}.`;
    fill(
      "pro-detail",
      html("div", { class: "sentence" }, ...side("Better", better, scores[0]), ...side("Worse", worse, scores[1])),
      html("p", {}, verdict),
      table(["largest shares", "difference", "weighted"], rows, { words: [0] }),
    );
  };

  /** @param {number} index */
  const choosePair = (index) => {
    remember({ pair: index + 1 });
    draw();
  };

  const draw = () => {
    const { pairs, next } = round();
    if (!pairs?.sample.length)
      return showOrExplain("pro", false, next ? `The page has no pairs of ${roundName(chosen.round)}.` : noStep());
    const { sample, fitted, count } = pairs;
    const across = acrossMenu();
    const up = upMenu();
    // With the weighted sum of all other features on the y axis, the boundary is exact.
    const isExact = up < 0;
    const right = sample.filter((pair) => dot(fitted, pair.difference) > 0).length;
    showOrExplain(
      "pro",
      true,
      `Iteration ${chosen.round + 1} learned from ${counted(count, "pair")}. Of the ${sample.length} drawn here, the fitted weights rank ${right} rightly.`,
      isExact
        ? "In this plane the side of the boundary tells exactly which."
        : "The boundary is drawn where the other features do not differ.",
    );
    const picked = chosenIndex("pair", sample.length);
    updateElement(control("pro-pair"), { max: sample.length - 1 }).value = String(picked);
    /** @param {number[]} difference */
    const height = (difference) =>
      isExact ? dot(fitted, difference) - fitted[across] * difference[across] : difference[up];
    drawInto("pro-plot", (width) =>
      pairsDrawing({
        points: sample.map(({ difference }) => [difference[across], height(difference)]),
        weights: [fitted[across], isExact ? 1 : fitted[up]],
        across: `difference in ${meanings[across]}`,
        up: `difference in ${isExact ? "all other features, weighted" : meanings[up]}`,
        chosen: picked,
        onChoose: choosePair,
        width,
      }),
    );
    drawPair(sample[picked], fitted);
  };

  const acrossMenu = featureMenu("pro-x", preferredFeatures[1] ?? labels[0], draw);
  const upMenu = featureMenu(
    "pro-y",
    "all others",
    draw,
    html("option", { value: "all others" }, "all other features, weighted"),
  );
  listenToSlider(control("pro-pair"), choosePair);
  view(
    "pro",
    rounds.some((frame) => frame.pairs),
    draw,
  );
}
