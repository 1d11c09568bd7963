// Each feature's share of a model score.

/**
 * Lists weight × value for each feature of the `best` derivation, and of an `other` one if there is one.
 * @param {{best: Derivation, other?: Derivation, otherName: string}} options
 */
function sharesTable({ best, other, otherName }) {
  const labels = Object.keys({ ...best.features, ...other?.features });
  /** @param {Derivation} derivation @param {string} name */
  const share = ({ features }, name) =>
    Object.hasOwn(features, name) ? features[name].value * features[name].weight : 0;
  const meanings = plainLabels(labels);
  const rows = labels.flatMap((name, i) => {
    const own = share(best, name);
    if (!other)
      return own
        ? [[meanings[i], fixed(best.features[name].value), fixed(best.features[name].weight, 3), fixed(own)]]
        : [];
    const others = share(other, name);
    return own || others ? [[meanings[i], fixed(own), fixed(others), signed(others - own)]] : [];
  });
  const total = other
    ? [fixed(best.score), fixed(other.score), signed(other.score - best.score)]
    : ["", "", fixed(best.score)];
  const headings = other ? ["number 1", otherName, "difference"] : ["value", "weight", "share"];
  return table(["feature", ...headings], [...rows, ["model score", ...total]], { words: [0], chosen: rows.length });
}
