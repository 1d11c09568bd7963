// The search: a row for each stack, and a line from each hypothesis to the one that it extends.
{
  /** The first column for each kind of hypothesis. Those on the best path are drawn among the kept ones. */
  const FIRST_COLUMN = { best: 0, kept: 0, recombined: 4, pruned: 6 };
  const COLUMNS = 8;
  const KINDS = /** @type {const} */ (["kept", "recombined", "pruned"]);
  const FATES = {
    best: "On the best path",
    kept: "Kept",
    recombined: "Recombined: a better hypothesis has the same future",
    pruned: "Pruned: its outlook fell outside the beam",
  };

  /** @typedef {Hypothesis & {row: number, column: number}} Placed */

  /**
   * Gives each hypothesis a row and a column, and lists them in the order to which `parent` refers.
   * @param {Stack[]} stacks
   * @returns {Placed[]}
   */
  const layOut = (stacks) =>
    stacks.flatMap(({ shown }, row) =>
      shown.map((hypothesis, i) => {
        const first = FIRST_COLUMN[hypothesis.fate];
        return {
          ...hypothesis,
          row,
          column: first + shown.slice(0, i).filter((other) => FIRST_COLUMN[other.fate] === first).length,
        };
      }),
    );

  /**
   * Lists the hypotheses that lead to this one, and then the hypothesis itself.
   * @param {Placed[]} all
   * @param {Placed} hypothesis
   * @returns {Placed[]}
   */
  const history = (all, hypothesis) =>
    hypothesis.parent === null ? [hypothesis] : [...history(all, all[hypothesis.parent]), hypothesis];

  /** @param {Placed[]} path */
  const describe = (path) => {
    const last = path[path.length - 1];
    /** @param {string} token @param {number} at */
    const marked = (token, at) => {
      const step = path.find(({ span }) => span[0] <= at && at < span[1]);
      return [step === last ? html("ins", {}, token) : html("span", step ? {} : { class: "quiet open" }, token), " "];
    };
    const earlier = path.slice(0, -1).map((hypothesis) => `${hypothesis.words} `);
    const place = last.fate === "recombined" ? "" : `, number ${last.rank} of its stack`;
    fill(
      "search-detail",
      labelled("Source", sentence().tokens.flatMap(marked)),
      labelled("Hypothesis", [...earlier, html("ins", {}, last.words)]),
      html(
        "div",
        { class: "legend" },
        `${FATES[last.fate]}${place}. Score so far ${fixed(last.score)}; outlook, with a guess at the rest, ${fixed(last.outlook)}.`,
      ),
    );
  };

  /** @param {Placed[]} path @param {number} width @param {number} height */
  const box = (path, width, height) => {
    const [hypothesis, unit] = [path[path.length - 1], rem()];
    const [letters, room] = [[...hypothesis.words], Math.floor(width / (0.43 * unit))];
    const cell = (width - 12) / sentence().tokens.length;
    /** @param {number[]} span @param {string} style */
    const strip = ([start, end], style) =>
      svg("rect", { x: 6 + start * cell, y: height - 8, width: (end - start) * cell, height: 3, class: style });
    return svg(
      "g",
      {
        class: `hypothesis ${hypothesis.fate}`,
        role: "button",
        "aria-label": `${hypothesis.words}. ${FATES[hypothesis.fate]}`,
      },
      svg("rect", { width, height, rx: 4, class: "box" }),
      label(
        [width / 2, 0.75 * unit],
        letters.length > room ? `${letters.slice(0, room - 1).join("")}…` : hypothesis.words,
        "phrase",
      ),
      label([6, 1.65 * unit], hypothesis.fate === "recombined" ? "" : `#${hypothesis.rank}`, "small grey", "start"),
      label([width - 6, 1.65 * unit], fixed(hypothesis.outlook), "small grey", "end"),
      strip([0, sentence().tokens.length], "wash"),
      ...path.map((step) => strip(step.span, step === hypothesis ? "solid blue" : "solid grey")),
    );
  };

  /** @param {Stack[]} stacks */
  const drawGraph = (stacks) => {
    const [unit, all] = [rem(), layOut(stacks)];
    const [margin, top, rowSpacing, height] = [3.2 * unit, 3.1 * unit, 4.6 * unit, 2.7 * unit];
    const countsWidth = 5.8 * unit;
    const columnSpacing = Math.max(6.6 * unit, (byId("search-graph").clientWidth - margin - countsWidth) / COLUMNS);
    const width = columnSpacing - 0.7 * unit;
    /** @param {{row: number, column: number}} place @returns {Point} */
    const corner = ({ row, column }) => [margin + column * columnSpacing, top + row * rowSpacing];
    /** @param {Placed} hypothesis @param {string} style */
    const edge = (hypothesis, style) => {
      const [x, y] = corner(hypothesis);
      const [fromX, fromY] = corner(hypothesis.parent === null ? { row: -1, column: 0 } : all[hypothesis.parent]);
      const gap = rowSpacing - height;
      /** Returns a curve across the gap under a row. @param {number} from @param {number} to @param {number} at */
      const cross = (from, to, at) => `C${from},${at + 0.6 * gap} ${to},${at + 0.4 * gap} ${to},${at + gap}`;
      // A phrase of several words skips stacks. Its line passes between their boxes, not behind them.
      const [start, end, lane] = [fromX + width / 2, x + width / 2, x - (columnSpacing - width) / 2];
      const skipsRows = y - fromY > 1.5 * rowSpacing;
      const way = skipsRows
        ? `${cross(start, lane, fromY + height)}V${y - gap}${cross(lane, end, y - gap)}`
        : cross(start, end, fromY + height);
      const d = `M${start},${fromY + height}${way}`;
      return svg("path", { d, class: `stroke ${style}` });
    };

    const captions = stacks.flatMap((stack, row) => {
      const y = top + row * rowSpacing;
      const counts = KINDS.map((fate, line) =>
        label(
          [margin + COLUMNS * columnSpacing, y + (0.45 + 0.9 * line) * unit],
          `${stack[fate]} ${fate}`,
          "small grey",
          "start",
        ),
      );
      const covered = [
        label([0, y + 0.9 * unit], String(row + 1), "token", "start"),
        label([0, y + 1.8 * unit], row ? "words" : "word", "small grey", "start"),
      ];
      return [...covered, ...counts];
    });

    const trail = svg("g");
    const boxes = all.map((hypothesis) =>
      updateElement(box(history(all, hypothesis), width, height), { transform: `translate(${corner(hypothesis)})` }),
    );
    /** @param {number} index */
    const pick = (index) => {
      const path = history(all, all[index]);
      boxes.forEach((element, i) =>
        updateElement(element, { tabindex: i === index ? 0 : -1 }).classList.toggle("chosen", i === index),
      );
      trail.replaceChildren(
        ...path.filter((hypothesis) => hypothesis.fate !== "best").map((hypothesis) => edge(hypothesis, "")),
      );
      describe(path);
    };
    boxes.forEach((element, i) => {
      element.addEventListener("focus", () => pick(i));
      element.onkeydown = (event) => {
        const move = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
        if (!move) return;
        event.preventDefault();
        const [from, [down, right]] = [all[i], move];
        const ahead = all.filter((other) =>
          down ? (other.row - from.row) * down > 0 : other.row === from.row && (other.column - from.column) * right > 0,
        );
        const distance = (/** @type {Placed} */ other) =>
          COLUMNS * Math.abs(other.row - from.row) + Math.abs(other.column - from.column);
        boxes[all.indexOf(ahead.sort((a, b) => distance(a) - distance(b))[0])]?.focus();
      };
    });

    const size = {
      width: Math.floor(margin + COLUMNS * columnSpacing + countsWidth),
      height: top + stacks.length * rowSpacing - 0.5 * unit,
    };
    const edges = [
      ...all.map((hypothesis) => edge(hypothesis, hypothesis.fate === "kept" ? "thin faint" : "thin faint crowd")),
      ...all.filter((hypothesis) => hypothesis.fate === "best").map((hypothesis) => edge(hypothesis, "thick blue")),
    ];
    const start = label([margin + width / 2, 0.6 * unit], "start", "grey");
    const title = "The stacks. The arrow keys move between hypotheses.";
    fill(
      "search-graph",
      svg("svg", { ...size, role: "group", "aria-label": title }, start, ...edges, trail, ...captions, ...boxes),
    );
    pick(all.findLastIndex((hypothesis) => hypothesis.fate === "best"));
  };

  const draw = () => {
    const { stacks } = attempt();
    if (!stacks.length)
      return showOrExplain(
        "search",
        false,
        "This search is not drawn: the sentence is empty or too long, or the page had no room for it.",
      );
    const [kept, recombined, pruned] = KINDS.map((fate) => stacks.reduce((sum, stack) => sum + stack[fate], 0));
    const lowest = Math.max(
      ...stacks
        .flatMap((stack) => stack.shown)
        .map((hypothesis) => (hypothesis.fate === "best" ? (hypothesis.rank ?? 1) : 1)),
    );
    showOrExplain(
      "search",
      true,
      `With a beam of ${recording.beam}, this search made ${counted(kept + recombined + pruned, "hypothesis", "hypotheses")}: it kept ` +
        `${kept.toLocaleString("en")}, recombined ${recombined.toLocaleString("en")} and pruned ${pruned.toLocaleString("en")}. ` +
        `The best path ${lowest > 1 ? `fell as low as number ${lowest} of a stack` : "led every stack that it passed"}. A few of each kind are drawn; choose one to read it.`,
    );
    drawGraph(stacks);
  };

  /** @param {string} fate */
  const sample = (fate) => svg("rect", { x: -11, y: -7, width: 22, height: 14, rx: 3, class: `box ${fate}` });
  const fates = KINDS.map((fate) => key(fate, sample(fate)));
  fill(
    "search-legend",
    key("best path", sample("best")),
    ...fates,
    html("span", {}, "Each box: last phrase, rank, outlook, source words covered"),
  );
  view("search", sentences.length > 0, draw);
}
