// Says whether the model or the search is to blame when the decoder does not give the wanted translation.

/** @param {Verdict} verdict @param {Search} search @returns {{name: string, reason: string}} */
function verdictInWords(verdict, { tokens, k_best: [best] }) {
  const quoted = (/** @type {string[]} */ words) => words.map((word) => `“${word}”`).join(", ");
  switch (verdict.verdict) {
    case "chosen":
      return { name: "No error", reason: "The decoder gives this translation." };
    case "search_error":
      return {
        name: "Search error",
        reason: `Yours scores ${fixed(verdict.best.score)}, above the decoder's ${fixed(best.score)}, but the search lost it. Widen the beam.`,
      };
    case "model_error":
      return {
        name: "Model error",
        reason: `Yours scores ${fixed(verdict.best.score)} and the decoder's ${fixed(best.score)}, so no beam would help. Raise the weight of a feature on which yours gains.`,
      };
    case "table_limit":
      return {
        name: "Cut by the table limit",
        reason: `It needs ${quoted(verdict.cut.map((phrase) => phrase.words))}, which the search leaves out, as it takes only the best options of each phrase.`,
      };
    case "distortion_limit":
      return {
        name: "Beyond the distortion limit",
        reason: `Its best derivation jumps over ${counted(verdict.longest_jump, "word")}, and the limit is ${verdict.limit}. Raise the limit.`,
      };
    case "unreachable": {
      const unproduced = verdict.unmatched_target.map((position) => verdict.target[position]);
      const untranslated = verdict.unmatched_source.map((position) => tokens[position]);
      const reasons = [
        unproduced.length ? `No phrase pair gives ${quoted(unproduced)}.` : "",
        untranslated.length ? `No phrase pair turns ${quoted(untranslated)} into words of yours.` : "",
        `Phrase pairs can build its first ${counted(verdict.produced, "token")}, but not all of it from the whole source.`,
        "No weights would help: the model needs more training data.",
      ];
      return { name: "Unreachable", reason: reasons.filter(Boolean).join(" ") };
    }
  }
}

/** @param {Search} search @param {Directions} directions */
function drawVerdict(search, directions) {
  const { verdict, tokens, k_best: kBest } = search;
  fill("verdict-details");
  if (!verdict) return fill("verdict");
  const { name, reason } = verdictInWords(verdict, search);
  fill("verdict", html("p", { class: "reading" }, html("b", {}, `${name}. `), reason));
  if (verdict.verdict === "unreachable" || verdict.verdict === "chosen") return;
  const derivations = [{ name: "Yours", phrases: verdict.best.phrases }];
  fill(
    "verdict-details",
    alignmentDrawing({ title: "The wanted translation", tokens, derivations, directions }),
    sharesTable({ best: kBest[0], other: verdict.best, otherName: "yours" }),
  );
}
