// Translations before and after tuning, and the phrases of the chosen one.
{
  /**
   * Writes phrases side by side, and returns the left and right edge of each.
   * @param {SVGElement} root
   * @param {string[]} phrases
   * @param {number} y
   */
  const writeRow = (root, phrases, y) => {
    let x = 1;
    return phrases.map((phrase) => {
      const text = /** @type {SVGTextElement} */ (root.appendChild(label([0, y], phrase, "token")));
      const [left, right] = [x, x + text.getComputedTextLength() + 0.9 * rem()];
      updateElement(text, { x: (left + right) / 2 });
      root.prepend(
        svg("rect", { x: left, y: y - 0.9 * rem(), width: right - left, height: 1.8 * rem(), rx: 4, class: "box" }),
      );
      x = right + 0.3 * rem();
      return [left, right];
    });
  };

  const drawAlignment = () => {
    const [unit, { phrases }] = [rem(), attempt()];
    const root = svg("svg", {
      height: 7.4 * unit,
      role: "group",
      "aria-label": "Source phrases above, their translations below",
    });
    fill("alignment", root);
    const inSourceOrder = phrases.toSorted((a, b) => a.span[0] - b.span[0]);
    const sources = writeRow(
      root,
      inSourceOrder.map((phrase) =>
        sentence()
          .tokens.slice(...phrase.span)
          .join(" "),
      ),
      unit,
    );
    const targets = writeRow(
      root,
      phrases.map((phrase) => phrase.words),
      6.2 * unit,
    );
    const [top, middle, bottom] = [1.9 * unit, 3.6 * unit, 5.3 * unit];
    phrases.forEach((phrase, i) => {
      const from = inSourceOrder.indexOf(phrase);
      const [[a, b], [c, d]] = [sources[from], targets[i]].map(([left, right]) => [left + 4, right - 4]);
      const outline = `M${a},${top}C${a},${middle} ${c},${middle} ${c},${bottom}H${d}C${d},${middle} ${b},${middle} ${b},${top}z`;
      root.prepend(svg("path", { d: outline, class: `band ${from === i ? "blue" : "orange"}` }));
    });
    updateElement(root, { width: Math.max(0, ...sources.flat(), ...targets.flat()) + 2 });
    fill(
      "alignment-caption",
      `The phrases of sentence ${sentence().line} `,
      html("span", {}, `in iteration ${chosen.round + 1}`),
    );
  };

  /** @param {Sentence} sentence @param {number} index */
  const comparison = (sentence, index) => {
    const [first, now, tuned] = [0, chosen.round, summary.best_after].map((i) => sentence.attempts[i]);
    /** @param {string} name @param {Child[]} words @param {Attempt} search */
    const line = (name, words, search) => labelled(name, words, fixed(search.score, 1));
    const [before, after] = markedDifferences(first.text, tuned.text);
    const lines =
      first.text === tuned.text
        ? [line("Unchanged", before, first)]
        : [line("Before", before, first), line("After", after, tuned)];
    if (now.text !== first.text && now.text !== tuned.text)
      lines.push(line(`Iteration ${chosen.round + 1}`, markedDifferences(first.text, now.text)[1], now));

    const button = html(
      "button",
      { type: "button", id: `follow-${index}`, "aria-label": `Show sentence ${sentence.line} in every view` },
      `Line ${sentence.line}`,
    );
    button.onclick = () => {
      choose({ sentence: index });
      byId(button.id).focus();
    };
    const style = index === chosen.sentence ? "comparison chosen" : "comparison";
    return html(
      "div",
      { class: style },
      labelled(button, [sentence.source], metric),
      ...lines,
      ...referenceLines(sentence),
    );
  };

  view("translations", sentences.length > 0, () => {
    drawAlignment();
    fill("comparisons", ...sentences.map(comparison));
  });
}
