// A derivation: source phrases above, their translations below, and a band between each two.

/** @typedef {{phrase: PhrasePair, words: Child[], text: string, tag: string, style: string}} PhraseBox */

/** What the legend says of each origin that is marked. @type {Record<string, string>} */
const ORIGIN_NAMES = { copied: "copied from the source", guessed: "guessed from a similar word" };

/** The origin of a phrase that does not come from the phrase table, or else "". @param {PhrasePair} phrase */
const unusualOrigin = ({ origin = "table" }) => (origin === "table" ? "" : origin);

/**
 * Draws derivations of one sentence above each other. If there are several, the phrase pairs that were replaced or moved
 * are marked: in the first against the second, and in each later one against the first. Wide drawings scroll sideways.
 * @param {{title: string, tokens: string[], derivations: {name: string, phrases: PhrasePair[]}[], directions: Directions}} options
 */
function alignmentDrawing({ title, tokens, derivations, directions }) {
  const spelt = derivations.map(({ phrases }) => phrases.map(({ span, words }) => `${span} ${words}`));
  const changed = spelt.map((own, i) => differingPositions(own, spelt[i === 0 ? 1 : 0] ?? own).removed);
  const drawings = derivations.map(({ name, phrases }, i) =>
    derivationDrawing(name, tokens, phrases, directions, (phrase) => changed[i].has(phrases.indexOf(phrase))),
  );

  const all = derivations.flatMap(({ phrases }) => phrases);
  /** @param {string} style */
  const sample = (style) => svg("rect", { x: -11, y: -7, width: 22, height: 14, rx: 3, class: style });
  const keys = [key("in order", sample("band blue")), key("reordered", sample("band orange moved"))];
  if (changed.some((positions) => positions.size)) keys.push(key("replaced or moved", sample("box changed")));
  for (const origin of new Set(all.map(unusualOrigin).filter(Boolean)))
    keys.push(key(ORIGIN_NAMES[origin] ?? origin, sample(`box ${origin}`)));
  if (all.some((phrase) => phrase.omitted?.length))
    keys.push(key("omitted: no word translates it", label([0, 0], "abc", "omitted")));
  return sheet(title, keys, html("div", { class: "scroll", tabindex: 0, dir: directions.source }, ...drawings));
}

/**
 * @param {string} name @param {string[]} tokens @param {PhrasePair[]} phrases @param {Directions} directions
 * @param {(phrase: PhrasePair) => boolean} isChanged
 */
function derivationDrawing(name, tokens, phrases, directions, isChanged) {
  const unit = rem();
  const inSourceOrder = phrases.toSorted((a, b) => a.span[0] - b.span[0]);
  /** @type {PhraseBox[]} */
  const sources = inSourceOrder.map((phrase) => {
    const covered = tokens.slice(...phrase.span);
    const words = covered.flatMap((token, i) => [
      i ? " " : "",
      phrase.omitted?.includes(phrase.span[0] + i) ? svg("tspan", { class: "omitted" }, token) : token,
    ]);
    const tag = phrase.omitted?.length ? "omitted" : "";
    return { phrase, words, text: covered.join(" "), tag, style: isChanged(phrase) ? "changed" : "" };
  });
  /** @type {PhraseBox[]} */
  const targets = phrases.map((phrase) => {
    const tag = unusualOrigin(phrase);
    return {
      phrase,
      words: [phrase.words],
      text: phrase.words,
      tag,
      style: `${tag} ${isChanged(phrase) ? "changed" : ""}`,
    };
  });

  const gap = 0.3 * unit;
  const boxWidth = (/** @type {PhraseBox} */ { text, tag }) =>
    Math.max(textWidth(text, 1, "serif") + 0.9 * unit, textWidth(tag, 0.7));
  const rowWidth = (/** @type {PhraseBox[]} */ row) => row.reduce((sum, box) => sum + boxWidth(box) + gap, 0);
  const width = Math.ceil(Math.max(rowWidth(sources), rowWidth(targets), textWidth(name, 0.9)));
  const heading = label(
    [directions.source === "rtl" ? width : 0, 0.7 * unit],
    name,
    "halo",
    directions.source === "rtl" ? "end" : "start",
  );
  const root = drawing(`${name}: source phrases above, their translations below`, width, 10.4 * unit, heading);

  /**
   * Draws a row of boxes, and returns the left and right end of each one's band.
   * @param {PhraseBox[]} row @param {Direction} direction @param {number} y @param {number} tagY
   */
  const drawRow = (row, direction, y, tagY) => {
    let used = gap / 2;
    return row.map((box) => {
      const length = boxWidth(box);
      const left = direction === "rtl" ? width - used - length : used;
      const middle = left + length / 2;
      used += length + gap;
      root.append(
        svg("rect", {
          x: left,
          y: y - 0.9 * unit,
          width: length,
          height: 1.8 * unit,
          rx: 4,
          class: `box ${box.style}`,
        }),
        corpusLabel([middle, y], direction, "token", ...box.words),
        label([middle, tagY], box.tag, "small orange"),
      );
      return { left: left + 4, right: left + length - 4 };
    });
  };
  const above = drawRow(sources, directions.source, 3.1 * unit, 1.7 * unit);
  const below = drawRow(targets, directions.target, 8 * unit, 9.5 * unit);

  const top = 4 * unit;
  const bottom = 7.1 * unit;
  const middle = (top + bottom) / 2;
  phrases.forEach((phrase, i) => {
    const position = inSourceOrder.indexOf(phrase);
    const from = above[position];
    const to = below[i];
    const down = `M${from.left},${top}C${from.left},${middle} ${to.left},${middle} ${to.left},${bottom}`;
    const up = `H${to.right}C${to.right},${middle} ${from.right},${middle} ${from.right},${top}z`;
    root.prepend(svg("path", { d: down + up, class: position === i ? "band blue" : "band orange moved" }));
  });
  return root;
}
