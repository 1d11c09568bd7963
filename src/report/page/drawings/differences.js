// Finds and marks the words in which two translations differ.

/**
 * Returns the positions in each list that lie outside a longest common subsequence.
 * @param {string[]} first
 * @param {string[]} second
 */
function differingPositions(first, second) {
  // A shared space counts for little, so that it never wins against a shared word.
  const matchValue = (/** @type {string} */ piece) => (piece.trim() ? 100 : 1);
  const common = Array.from({ length: first.length + 1 }, () => new Uint32Array(second.length + 1));
  for (let i = first.length - 1; i >= 0; i--) {
    for (let j = second.length - 1; j >= 0; j--) {
      const isMatch = first[i] === second[j];
      common[i][j] = isMatch
        ? common[i + 1][j + 1] + matchValue(first[i])
        : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }

  /** @type {{removed: Set<number>, added: Set<number>}} */
  const positions = { removed: new Set(), added: new Set() };
  for (let i = 0, j = 0; i < first.length || j < second.length;) {
    if (first[i] === second[j]) {
      i++;
      j++;
    } else if (j === second.length || (i < first.length && common[i + 1][j] >= common[i][j + 1])) {
      positions.removed.add(i++);
    } else {
      positions.added.add(j++);
    }
  }
  return positions;
}

/**
 * Returns both texts with the words marked in which they differ. Texts of a single word are compared letter by letter.
 * @param {string} first @param {string} second @param {string[]} tags The HTML tag that marks a difference in each text.
 * @returns {Child[][]}
 */
function markedDifferences(first, second, tags = ["del", "ins"]) {
  const hasWords = /\s/.test(first + second);
  const pattern = hasWords ? /[\p{L}\p{M}\p{N}]+|\s+|./gsu : /\P{M}\p{M}*|./gsu;
  const pieces = [first, second].map((text) => [...(text.match(pattern) ?? [])]);
  const { removed, added } = differingPositions(pieces[0], pieces[1]);
  return [removed, added].map((differing, side) =>
    pieces[side].map((piece, i) => (differing.has(i) && piece.trim() ? html(tags[side], {}, piece) : piece)),
  );
}
