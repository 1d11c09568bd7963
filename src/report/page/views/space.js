// The hypothesis space: one sentence's candidates over two features, under weights that the reader can move.
{
  const RANKS_SHOWN = 5;

  /** The weights that the reader has set, or else those of the chosen iteration. */
  const chosenWeights = () => {
    const weights = address.get("weights")?.split("_").map(Number);
    return weights?.length === labels.length && weights.every(Number.isFinite) ? weights : round().weights;
  };

  /**
   * Sorts the candidates, best first. A tie goes to the earlier one, as it did in the run.
   * @param {number[]} weights
   */
  const ranking = (weights) =>
    candidates()
      .map((candidate) => ({ candidate, total: dot(weights, candidate.values) }))
      .sort((a, b) => b.total - a.total);
  const oracle = () =>
    candidates().reduce((best, candidate) => (sign * candidate.score > sign * best.score ? candidate : best));

  /** @param {ReturnType<typeof ranking>} ranks */
  const drawRanking = (ranks) => {
    const decoded = ranking(round().weights).map(({ candidate }) => candidate);
    const best = oracle();
    // The pool can hold one wording with several derivations. The list gives each wording once, at its best rank.
    const firsts = ranks
      .map((entry, rank) => ({ ...entry, rank }))
      .filter(({ candidate, rank }) => ranks.findIndex((other) => other.candidate.text === candidate.text) === rank);
    const shown = firsts.filter(({ candidate }, place) => place < RANKS_SHOWN || candidate.text === best.text);
    const rows = shown.map(({ candidate, total, rank }) => {
      const rise = decoded.indexOf(candidate) - rank;
      const move = html("span", { class: "quiet" }, rise ? ` ${rise > 0 ? "↑" : "↓"}${Math.abs(rise)}` : "");
      return [
        html("span", {}, `${candidate.text === best.text ? "◇ " : ""}${rank + 1}`, move),
        targetText(candidate.text),
        fixed(total),
        fixed(candidate.score, 1),
      ];
    });
    fill("ranking", table(["rank", "translation", "model", metric], rows, { words: [1], chosen: 0 }));
    const count = ranks.length;
    const all = attempt().pool_size;
    const among = count < all ? `among ${count} of the pool's ${all} candidates` : `of ${counted(count, "candidate")}`;
    fill(
      "ranking-caption",
      "The ranking ",
      html("span", {}, firsts.length < count ? `${among}; repeated wordings are skipped` : among),
    );
  };

  const draw = () => {
    const [across, up] = menus.map((menu) => menu()).map((column) => ({ column, name: fullName(column) }));
    const marked = [across.column, up.column];
    const own = round().weights;

    const refresh = () => {
      const weights = chosenWeights();
      const ranks = ranking(weights);
      const winner = ranks[0].candidate;
      plane.show(weights, winner);
      sliders.show(weights);
      fill("space-winner", labelled("Winner", targetText(winner.text), `${metric} ${fixed(winner.score, 1)}`));
      drawRanking(ranks);
    };
    /** @param {number[] | null} weights */
    const setWeights = (weights) => {
      remember({ weights: weights?.join("_") ?? null });
      refresh();
    };
    const plane = candidatesDrawing({
      candidates: candidates(),
      all: sentence().candidates,
      oracle: oracle(),
      across,
      up,
      weights: own,
      metric: { name: metric, sign },
      onDrag: (x, y) => setWeights(chosenWeights().with(across.column, x).with(up.column, y)),
      width: widthOf(byId("space-plot")),
    });
    const sliders = weightControls({
      labels,
      weights: own,
      reach: 2 * Math.max(...tunable.map((column) => Math.abs(own[column])), 0) || 1,
      marked,
      onInput: (column, weight) => setWeights(chosenWeights().with(column, weight)),
    });
    byId("space-reset").onclick = () => setWeights(null);
    byId("space-two").onclick = () =>
      setWeights(chosenWeights().map((weight, column) => (marked.includes(column) ? weight : 0)));
    showSentence("space-sentence");
    fill("space-plot", plane.element);
    fill("space-weights", sliders.element);
    refresh();
  };

  /** @type {(() => number)[]} */
  const menus = ["space-x", "space-y"].map((id, axis) => featureMenu(id, preferredFeatures[axis] ?? labels[0], draw));
  view("space", sentences.length > 0 && summary.iterations.length > 0, draw);
}
