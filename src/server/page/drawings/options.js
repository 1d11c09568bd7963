// The translation options of a sentence, each under the source words that it covers.

/**
 * Lays the options out in a grid with a column for each token. Those that the `best` derivation uses stand out.
 * @param {{tokens: string[], options: SpanOptions[], best: PhrasePair[], directions: Directions}} search
 */
function optionsGrid({ tokens, options, best, directions }) {
  const used = new Set(best.map(({ span, words }) => `${span} ${words}`));
  const length = (/** @type {SpanOptions} */ { span }) => span[1] - span[0];
  const cells = options
    .toSorted((a, b) => length(a) - length(b) || a.span[0] - b.span[0])
    .map(({ span, count, best: shown }) => {
      const rows = shown.map(({ words, score }) =>
        html(
          "div",
          {},
          corpusText(directions.target, used.has(`${span} ${words}`) ? html("ins", {}, words) : words),
          html("small", {}, fixed(score, 1)),
        ),
      );
      const more = count > shown.length ? html("small", {}, `and ${count - shown.length} more`) : "";
      const place = { style: `grid-column: ${span[0] + 1} / ${span[1] + 1}` };
      return html("div", { ...place, role: "group", "aria-label": tokens.slice(...span).join(" ") }, ...rows, more);
    });
  const style = `grid-template-columns: repeat(${tokens.length}, auto)`;
  const heads = tokens.map((token) => html("b", { class: "text" }, token));
  return html("div", { class: "options", dir: directions.source, style }, ...heads, ...cells);
}
