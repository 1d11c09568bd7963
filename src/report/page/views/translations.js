// Translations before and after tuning. The chosen sentence also shows their derivations.
{
  /** Lists the words that a translation copied, guessed or omitted. @param {string[]} tokens @param {PhrasePair[]} phrases */
  const doubtfulWords = (tokens, phrases) => {
    const notes = phrases.flatMap((phrase) => [
      ...(unusualOrigin(phrase)
        ? [{ kind: unusualOrigin(phrase), words: tokens.slice(...phrase.span).join(" ") }]
        : []),
      ...(phrase.omitted ?? []).map((position) => ({ kind: "omitted", words: tokens[position] })),
    ]);
    const groups = [...new Set(notes.map(({ kind }) => kind))].map((kind) => {
      const words = notes.filter((note) => note.kind === kind).map((note) => note.words);
      return html(
        "span",
        {},
        html("strong", {}, `${kind}:`),
        html("bdi", { dir: directions.source }, words.join(", ")),
      );
    });
    return groups.length ? [labelled("", html("div", { class: "legend doubts" }, ...groups))] : [];
  };

  /** Chooses a line, and keeps it where it is on the screen while the one above closes. @param {number} line */
  const open = (line) => {
    const top = () => byId(`line-${line}`).getBoundingClientRect().top;
    const before = top();
    chooseSentence(line);
    scrollBy(0, top() - before);
    byId(`line-${line}`).scrollIntoView({ block: "nearest" });
    byId(`line-${line}`).querySelector("button")?.focus({ preventScroll: true });
  };

  /** @param {Sentence} sentence @param {number} index */
  const comparison = (sentence, index) => {
    const { line, source, tokens, attempts } = sentence;
    const first = attempts[0];
    const tuned = attempts[summary.best_after];
    const now = attempts[chosen.round];
    const [before, after] = markedDifferences(first.text, tuned.text);
    const versions =
      first.text === tuned.text
        ? [{ name: summary.iterations.length ? "Unchanged" : "Output", words: after, search: tuned }]
        : [
            { name: "Before", words: before, search: first },
            { name: "After", words: after, search: tuned },
          ];
    if (now.text !== first.text && now.text !== tuned.text)
      versions.push({
        name: capitalised(roundName(chosen.round).replace("the ", "")),
        words: markedDifferences(first.text, now.text)[1],
        search: now,
      });

    const isChosen = index === chosen.sentence;
    const opener = html(
      "button",
      {
        type: "button",
        "aria-expanded": String(isChosen),
        "aria-label": `Line ${line}: show its phrases, and follow it in every view`,
      },
      `Line ${line}`,
    );
    const root = html(
      "div",
      { id: `line-${line}`, class: isChosen ? "comparison chosen" : "comparison clickable" },
      labelled(opener, sourceText(source), metric),
      ...versions.flatMap(({ name, words, search }) => [
        labelled(name, targetText(...words), fixed(search.score, 1)),
        ...doubtfulWords(tokens, search.phrases),
      ]),
      ...referenceLines(sentence),
    );
    if (isChosen) {
      const derivations = versions.map(({ name, search }) => ({ name, phrases: search.phrases }));
      if (tuned.phrases.length)
        root.append(alignmentDrawing({ title: `The phrases of sentence ${line}`, tokens, derivations, directions }));
    } else {
      // A drag that selects text is no click on the line.
      root.onclick = (event) => (event.target === opener || getSelection()?.isCollapsed) && open(line);
    }
    return root;
  };

  view("translations", sentences.length > 0, () => fill("comparisons", ...sentences.map(comparison)));
}
