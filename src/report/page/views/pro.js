// PRO: pairs that the run sampled, as difference vectors, and the boundary that it fitted.
{
  /** Stands for the weighted sum of all features but the one on the x axis. In that plane the boundary is exact. */
  const OTHERS = -1;

  /** @param {Pair} pair @param {number[]} fitted */
  const drawPair = ({ line, texts, scores, difference }, fitted) => {
    const [better, worse] = markedDifferences(texts[0], texts[1], ["ins", "del"]);
    const margin = dot(fitted, difference);
    const shares = labels.map((_, i) => ({ i, share: fitted[i] * difference[i] })).filter(({ share }) => share !== 0);
    const largest = shares.sort((a, b) => Math.abs(b.share) - Math.abs(a.share)).slice(0, 6);
    const rows = largest.map(({ i, share }) => [labels[i], signed(difference[i]), signed(share)]);
    /** @param {string} name @param {Child[]} words @param {number} score */
    const side = (name, words, score) => [
      html("div", { class: "legend" }, `${name}: ${metric} ${fixed(score, 1)}`),
      corpusText(...words),
    ];
    fill(
      "pro-detail",
      html("div", { class: "sentence" }, ...side("Better", better, scores[0]), ...side("Worse", worse, scores[1])),
      html(
        "p",
        {},
        `The fitted weights rank this pair of sentence ${line} ${margin > 0 ? "rightly" : "wrongly"}, by ${fixed(Math.abs(margin))}.`,
      ),
      table(["largest shares", "difference", "weighted"], rows, { words: [0] }),
    );
  };

  /** @param {Pairs} pairs @param {number} picked */
  const drawPlane = ({ sample, fitted }, picked) => {
    const [a, b] = ["pro-x", "pro-y"].map((id) => Number(control(id).value));
    /** @type {Point[]} */
    const points = sample.map(({ difference: d }) => [d[a], b === OTHERS ? dot(fitted, d) - fitted[a] * d[a] : d[b]]);
    const [x, y] = [0, 1].map((axis) => extent(points.flatMap((point) => [point[axis], -point[axis]])));
    const [across, up] = [a, b].map(
      (i) => `difference in ${i === OTHERS ? "all other features, weighted" : labels[i]}`,
    );
    fill("pro-plot");
    const plot = new Plot(byId("pro-plot"), {
      title: "Difference vectors",
      height: innerWidth < 768 ? 21 : 25,
      x,
      y,
      across,
      up,
    });

    const [origin, normal] = [plot.at([0, 0]), plot.normal([fitted[a], b === OTHERS ? 1 : fitted[b]])];
    /** @param {Point} from @param {number} length @returns {Point} */
    const along = (from, length) => {
      const factor = length / (Math.hypot(...normal) || 1);
      return [from[0] + factor * normal[0], from[1] + factor * normal[1]];
    };
    const boundary = perpendicular(origin, normal);
    const betterSide = [...boundary, ...boundary.map((end) => along(end, 4000)).reverse()];
    plot.clipped.append(
      svg("polygon", { points: betterSide.join(" "), class: "wash blue" }),
      polyline(boundary, "thin"),
    );

    points.forEach(([dx, dy], i) => {
      const [better, worse] = [plot.at([dx, dy]), plot.at([-dx, -dy])];
      const targets = [better, worse].map((at) =>
        updateElement(marker("circle", at, 8, "clickable"), { fill: "transparent" }),
      );
      const marks = svg(
        "g",
        {},
        marker("plus", better, 4.5, "stroke blue"),
        marker("minus", worse, 4.5, "stroke orange"),
        ...targets,
      );
      marks.onclick = () => {
        control("pro-pair").value = String(i);
        draw();
      };
      plot.add(marks);
      if (i === picked) plot.add(...[better, worse].map((at) => marker("circle", at, 9, "stroke untouchable")));
    });
    plot.add(
      arrow(origin, along(origin, 6 * rem()), ""),
      label(along(origin, 7.4 * rem()), "weights", "halo untouchable"),
    );
  };

  const draw = () => {
    const pairs = round().pairs;
    if (!pairs?.sample.length)
      return showOrExplain("pro", false, "This iteration has no pairs to show. Choose an earlier one.");
    const { sample, fitted, count } = pairs;
    const right = sample.filter((pair) => dot(fitted, pair.difference) > 0).length;
    const isExact = Number(control("pro-y").value) === OTHERS;
    showOrExplain(
      "pro",
      true,
      `Iteration ${chosen.round + 1} learned from ${counted(count, "pair")}. Of the ${sample.length} drawn here, the fitted weights rank ${right} rightly. ` +
        (isExact
          ? "In this plane the side of the boundary tells exactly which."
          : "The boundary is drawn where the other features do not differ."),
    );
    const picked = updateElement(control("pro-pair"), { max: sample.length - 1 }).valueAsNumber;
    drawPlane(pairs, picked);
    drawPair(sample[picked], fitted);
  };

  featureMenus(["pro-y", "pro-x"], draw);
  byId("pro-y").prepend(html("option", { value: OTHERS }, "all other features, weighted"));
  control("pro-y").value = String(OTHERS);
  control("pro-pair").oninput = draw;
  fill(
    "pro-legend",
    key("better minus worse", marker("plus", [0, 0], 4.5, "stroke blue")),
    key("worse minus better", marker("minus", [0, 0], 4.5, "stroke orange")),
    key("judged better", marker("square", [0, 0], 8, "wash blue")),
    key("the pair shown", marker("circle", [0, 0], 7, "stroke")),
  );
  view(
    "pro",
    rounds.some((frame) => frame.pairs),
    draw,
  );
}
