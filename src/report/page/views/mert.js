// MERT: a line search that the run made, for one sentence and for the whole dev set.
{
  /** @typedef {{candidate: Candidate, height: number, slope: number}} Line */

  /** @param {Line} line @param {number} x */
  const heightAt = (line, x) => line.height + line.slope * x;

  /** @param {Sentence} sentence @param {LineSearch} search @returns {Line[]} */
  const linesOf = ({ candidates }, { origin, direction }) =>
    candidates
      .filter((candidate) => candidate.since <= chosen.round)
      .map((candidate) => ({
        candidate,
        height: dot(origin, candidate.values),
        slope: dot(direction, candidate.values),
      }));

  /**
   * Finds the stretches of the upper envelope, going from each line to the steeper one that crosses it first.
   * @param {Line[]} lines
   * @param {Point} range
   */
  const upperEnvelope = (lines, [from, end]) => {
    const stretches = [];
    let line = lines.reduce((top, other) => (heightAt(other, from) > heightAt(top, from) ? other : top));
    while (from < end) {
      let [to, next] = [end, line];
      for (const other of lines.filter((steeper) => steeper.slope > line.slope)) {
        const crossing = (line.height - other.height) / (other.slope - line.slope);
        if (crossing < to) [to, next] = [crossing, other];
      }
      if (to > from) stretches.push({ line, from, to });
      [from, line] = [Math.max(from, to), next];
    }
    return stretches;
  };

  /**
   * Finds the sentence that makes the best example: one with many winners that differ in quality.
   * @param {LineSearch} search
   */
  const bestExample = (search) => {
    const examples = sentences.map((sentence, index) => {
      const stretches = upperEnvelope(linesOf(sentence, search), [search.steps[0][0], search.end]);
      const scores = stretches.map((stretch) => stretch.line.candidate.score);
      return {
        index,
        count: scores.length,
        interest: scores.length + (Math.max(...scores) - Math.min(...scores)) / 20,
      };
    });
    return examples.sort((a, b) => b.interest - a.interest)[0] ?? { index: 0, count: 0 };
  };

  /** @param {Plot} plot @param {Point[]} steps Where each begins, and its height. @param {number} end */
  const staircase = (plot, steps, end) =>
    polyline(
      steps.flatMap(([from, y], i) => [plot.at([from, y]), plot.at([steps[i + 1]?.[0] ?? end, y])]),
      "blue",
    );

  /**
   * Makes one of the three plots, which share their x axis.
   * @param {LineSearch} search
   * @param {string} up
   * @param {number} height
   * @param {Point} y
   */
  const panel = (search, up, height, y, across = "") => {
    const plot = new Plot(byId("mert-plots"), {
      title: up,
      up,
      across,
      height,
      x: [search.steps[0][0], search.end],
      y,
    });
    plot.rule(0, "thin grey dotted");
    plot.rule(search.distance, "thin orange dashed");
    return plot;
  };

  /** @param {LineSearch} search */
  const drawSentence = (search) => {
    showSentence("mert-sentence");
    const lines = linesOf(sentence(), search);
    // Subtracting the same line from all lines changes no winner. Subtracting the one that joins the two ends of
    // the envelope makes its corners easiest to see.
    const [from, to] = [search.steps[0][0], search.end];
    const [left, right] = [from, to].map((x) => Math.max(...lines.map((line) => heightAt(line, x))));
    const tilt = (right - left) / (to - from);
    for (const line of lines) [line.height, line.slope] = [line.height - left + tilt * from, line.slope - tilt];

    const stretches = upperEnvelope(lines, [from, to]);
    const depth = -Math.min(...stretches.map((stretch) => heightAt(stretch.line, stretch.from)));
    const peaks = lines.map((line) => -Math.max(heightAt(line, from), heightAt(line, to))).sort((a, b) => a - b);
    const floor = Math.max(2.2 * depth, peaks[Math.min(25, peaks.length - 1)]) || 1;
    const plot = panel(search, "Model score of each candidate, tilted to lie level", 16, [-floor, 0.14 * floor]);
    /** @param {Line} line @param {number[]} xs @param {string} style */
    const segment = (line, xs, style) =>
      polyline(
        xs.map((x) => plot.at([x, heightAt(line, x)])),
        style,
      );
    plot.clipped.append(...lines.map((line) => segment(line, [from, to], "thin grey crowd")));
    stretches.forEach((stretch, i) => {
      plot.clipped.append(
        segment(stretch.line, [from, to], "thin blue crowd"),
        segment(stretch.line, [stretch.from, stretch.to], "thick blue"),
      );
      const middle = (stretch.from + stretch.to) / 2;
      const [x, y] = plot.at([middle, heightAt(stretch.line, middle)]);
      if (plot.x(stretch.to) - plot.x(stretch.from) > 0.7 * rem())
        plot.add(label([x, y - 0.9 * rem()], String(i + 1), "blue halo"));
      if (i > 0)
        plot.add(marker("circle", plot.at([stretch.from, heightAt(stretch.line, stretch.from)]), 3.5, "hollow blue"));
    });

    const scores = stretches.map((stretch) => stretch.line.candidate.score);
    const steps = panel(search, `${metric} of this sentence's winner`, 8.5, extent(scores, 0.2));
    steps.add(
      staircase(
        steps,
        stretches.map((stretch, i) => [stretch.from, scores[i]]),
        to,
      ),
    );

    const rows = stretches.map((stretch, i) => [
      String(i + 1),
      corpusText(stretch.line.candidate.text),
      fixed(scores[i], 1),
    ]);
    const landed = stretches.findIndex((stretch) => search.distance < stretch.to);
    const remark = html(
      "p",
      { class: "legend" },
      rows.length > 1 ? `The step lands on number ${landed + 1}.` : "It wins along the whole line.",
    );
    fill("mert-winners", table(["", "translation", metric], rows, { words: [1], chosen: landed }), remark);
    const { index, count } = bestExample(search);
    if (count > stretches.length) {
      const button = html(
        "button",
        { type: "button" },
        `Show sentence ${sentences[index].line}, which has ${count} winners`,
      );
      button.onclick = () => {
        choose({ sentence: index });
        byId("mert-winners").focus();
      };
      byId("mert-winners").append(button);
    }
  };

  /** @param {LineSearch} search @param {string} direction */
  const drawCorpus = (search, direction) => {
    const range = extent(
      search.steps.map(([, score]) => score),
      0.22,
    );
    const plot = panel(
      search,
      `${metric} of ${round().parts ? "all tuning sentences" : "the whole dev set"}`,
      13,
      range,
      `distance along ${direction}`,
    );
    const [start, goal] = [plot.at([0, search.before]), plot.at([search.distance, search.after])];
    const anchor = search.distance > 0 ? "end" : "start";
    const [side, lift] = [Math.sign(search.distance) * 8, sign * 0.8 * rem()];
    plot.add(
      staircase(plot, search.steps, search.end),
      marker("circle", start, 4.5, "hollow"),
      marker("circle", goal, 5, "solid orange"),
    );
    plot.add(
      label([start[0] - side, start[1] + lift], "start", "halo", anchor),
      label([goal[0] - side, goal[1] - lift], "step", "orange halo", anchor),
    );
  };

  const draw = () => {
    const search = round().line_search;
    if (!search)
      return showOrExplain("mert", false, "This iteration has no line search to show. Choose an earlier one.");
    const isTop = search.steps.every(([, score]) => sign * score <= sign * search.after + 0.005);
    const moved = labels.filter((_, i) => search.direction[i] !== 0);
    const direction = moved.length === 1 ? moved[0] : `a mix of ${moved.length} weights`;
    showOrExplain(
      "mert",
      true,
      `This is one of the line searches of iteration ${chosen.round + 1}. It went along ${direction}, ` +
        `compared ${counted(search.step_count, "step")}, and moved by ${signed(search.distance, 3)}. ` +
        `That took ${metric} on the pool from ${fixed(search.before)} to ${fixed(search.after)}.` +
        (isTop ? "" : " Another step scores better, but smoothing or a penalty counted against it."),
    );
    fill("mert-plots");
    if (sentences.length) drawSentence(search);
    drawCorpus(search, direction);
  };

  if (rounds[0].line_search && !sentences[0]?.is_named) chosen.sentence = bestExample(rounds[0].line_search).index;
  view(
    "mert",
    rounds.some((frame) => frame.line_search),
    draw,
  );
}
