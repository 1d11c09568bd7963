// The hypothesis space: one sentence's candidates over two features, under weights that the reader can move.
{
  const RANKS_SHOWN = 5;
  /** The reader's weights. They start as those of the chosen iteration. @type {number[]} */
  let weights = [];
  let weightsOfRound = -1;
  /** Draws again what depends on the weights alone. */
  let refresh = () => {};

  const axes = () => ["space-x", "space-y"].map((id) => Number(control(id).value));
  /**
   * Sorts the candidates, best first. A tie goes to the earlier one, as it did in the run.
   * @param {number[]} rankingWeights
   */
  const ranking = (rankingWeights) =>
    candidates()
      .map((candidate) => ({ candidate, total: dot(rankingWeights, candidate.values) }))
      .sort((a, b) => b.total - a.total);
  const oracle = () =>
    candidates().reduce((best, candidate) => (sign * candidate.score > sign * best.score ? candidate : best));

  /**
   * Makes a candidate's mark. A better score gives a larger mark and a stronger colour.
   * @param {Point} at
   * @param {number} quality From 0 to 1.
   */
  const point = (at, quality) =>
    updateElement(marker("circle", at, (0.17 + 0.24 * quality) * rem(), "candidate"), {
      style: `fill: color-mix(in oklab, var(--best) ${100 * quality}%, var(--worst))`,
    });

  /**
   * Makes an outline that stands out from a crowd of points.
   * @param {Shape} shape
   * @param {Point} at
   * @param {number} size
   * @param {string} style
   */
  const ring = (shape, at, size, style) =>
    ["clearing", style].map((layer) => marker(shape, at, size * rem(), `stroke untouchable ${layer}`));

  const drawRanking = () => {
    const [ranks, decoded, best] = [
      ranking(weights),
      ranking(round().weights).map(({ candidate }) => candidate),
      oracle(),
    ];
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
        corpusText(candidate.text),
        fixed(total),
        fixed(candidate.score, 1),
      ];
    });
    fill("ranking", table(["rank", "translation", "model", metric], rows, { words: [1], chosen: 0 }));
    const [count, all] = [ranks.length, attempt().pool_size];
    const among = count < all ? `among ${count} of the pool's ${all} candidates` : `of ${counted(count, "candidate")}`;
    fill(
      "ranking-caption",
      "The ranking ",
      html("span", {}, firsts.length < count ? `${among}; repeated wordings are skipped` : among),
    );
  };

  /** Makes a slider for each weight, and returns a function that updates the sliders from the weights. */
  const drawSliders = () => {
    const reach = 2 * Math.max(...tunable.map((i) => Math.abs(round().weights[i])), 0) || 1;
    const rows = labels.map((name, i) => {
      const id = `weight-${i}`;
      const most = Math.max(reach, Math.abs(round().weights[i]));
      const slider = /** @type {HTMLInputElement} */ (
        html("input", { id, type: "range", min: -most, max: most, step: "any" })
      );
      slider.oninput = () => {
        weights[i] = slider.valueAsNumber;
        refresh();
      };
      const caption = html(
        "label",
        { for: id, title: fullName(i), class: axes().includes(i) ? "name drawn" : "name" },
        name,
      );
      return { caption, slider, output: html("output", { for: id, "aria-live": "off" }) };
    });
    fill("space-weights", ...rows.flatMap((row) => Object.values(row)));
    return () =>
      rows.forEach(({ slider, output }, i) => {
        slider.value = output.dataset.weight = String(weights[i]);
        output.textContent = fixed(weights[i], 3);
      });
  };

  /**
   * Draws the weights as an arrow that can be dragged, and returns a function that updates the arrow.
   * @param {Plot} plot
   */
  const drawVector = (plot) => {
    const [a, b] = axes();
    /** @type {Point} */
    const tail = [(plot.left + plot.right) / 2, (plot.top + plot.bottom) / 2];
    const room = Math.min(plot.right - plot.left, plot.bottom - plot.top) / 2 - 10;
    // The iteration's own weights get an arrow that fits well inside the plot.
    const length = Math.hypot(...plot.normal([round().weights[a], round().weights[b]]));
    const zoom = (0.6 * room) / (length || Math.hypot(...plot.normal([1, 1])));
    const perWeight = plot.normal([zoom, zoom]);
    const offset = () => [weights[a] * perWeight[0], weights[b] * perWeight[1]];
    /** @param {number[]} vector */
    const limited = (vector) => vector.map((part) => part * Math.min(1, room / Math.hypot(...vector)));
    /** @param {number[]} vector */
    const moveTo = (vector) => {
      [weights[a], weights[b]] = limited(vector).map((part, axis) => part / perWeight[axis]);
      refresh();
    };

    const name = "The tip of the weight vector. Drag it, or use the arrow keys.";
    const handle = svg("circle", {
      id: "space-handle",
      r: rem(),
      class: "handle orange",
      tabindex: 0,
      role: "application",
      "aria-label": name,
    });
    handle.onpointerdown = (event) => handle.setPointerCapture(event.pointerId);
    handle.onpointermove = (event) => {
      const box = plot.root.getBoundingClientRect();
      if (handle.hasPointerCapture(event.pointerId))
        moveTo([event.clientX - box.left - tail[0], event.clientY - box.top - tail[1]]);
    };
    handle.onkeydown = (event) => {
      const nudge = { ArrowLeft: [-8, 0], ArrowRight: [8, 0], ArrowUp: [0, -8], ArrowDown: [0, 8] }[event.key];
      if (!nudge) return;
      event.preventDefault();
      moveTo(offset().map((part, axis) => part + nudge[axis]));
    };
    const shaft = svg("g");
    plot.add(shaft, handle);
    plot.root.addEventListener("touchstart", (event) => event.target === handle && event.preventDefault());
    return () => {
      const [x, y] = limited(offset()).map((part, axis) => tail[axis] + part);
      shaft.replaceChildren(marker("circle", tail, 3, "solid orange"), arrow(tail, [x, y], "orange"));
      updateElement(handle, { cx: x, cy: y });
    };
  };

  const draw = () => {
    if (weightsOfRound !== chosen.round) [weights, weightsOfRound] = [[...round().weights], chosen.round];
    showSentence("space-sentence");
    fill("space-plot");
    const [a, b] = axes();
    // The axes hold every iteration's candidates, so that points stay in place as the pool grows.
    const all = sentence().candidates;
    const [x, y] = [a, b].map((column) => extent(all.map((candidate) => candidate.values[column])));
    const title = "The candidates over two features";
    const plot = new Plot(byId("space-plot"), {
      title,
      height: innerWidth < 768 ? 21 : 24,
      x,
      y,
      across: fullName(a),
      up: fullName(b),
    });
    /** @param {Candidate} candidate */
    const place = (candidate) => plot.at([candidate.values[a], candidate.values[b]]);

    const gains = all.map((candidate) => sign * candidate.score);
    const [least, most] = [Math.min(...gains), Math.max(...gains)];
    for (const candidate of candidates().sort((p, q) => sign * (p.score - q.score))) {
      const quality = (sign * candidate.score - least) / (most - least || 1);
      plot.add(
        updateElement(
          point(place(candidate), quality),
          {},
          svg("title", {}, `${candidate.text}\n${metric} ${fixed(candidate.score, 1)}`),
        ),
      );
    }
    const winnerMarks = svg("g", { class: "untouchable" });
    plot.add(...ring("diamond", place(oracle()), 0.85, "thin"), winnerMarks);
    fill(
      "space-legend",
      key(`${metric} ${fixed(sign * least, 1)}`, point([0, 0], 0)),
      key(`${metric} ${fixed(sign * most, 1)}`, point([0, 0], 1)),
      key("oracle", marker("diamond", [0, 0], 8, "stroke thin")),
      key("winner", marker("circle", [0, 0], 7, "stroke orange")),
      key("ties with it on these two features", swatch("thin dashed orange")),
    );

    const updaters = [drawVector(plot), drawSliders(), drawRanking];
    refresh = () => {
      const at = place(ranking(weights)[0].candidate);
      winnerMarks.replaceChildren(...ring("circle", at, 0.7, "thick orange"));
      plot.clipped.replaceChildren(
        polyline(perpendicular(at, plot.normal([weights[a], weights[b]])), "thin dashed orange"),
      );
      updaters.forEach((update) => update());
    };
    refresh();
  };

  byId("space-reset").onclick = () => {
    weights = [...round().weights];
    refresh();
  };
  byId("space-two").onclick = () => {
    weights = weights.map((weight, i) => (axes().includes(i) ? weight : 0));
    refresh();
  };
  featureMenus(["space-x", "space-y"], draw);
  view("space", sentences.length > 0 && summary.iterations.length > 0, draw);
}
