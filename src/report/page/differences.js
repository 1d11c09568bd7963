// Marks the words in which two translations differ.

/**
 * Returns both texts with every word marked that lies outside a longest common subsequence.
 * Texts of a single word are compared letter by letter.
 * @param {string} first @param {string} second @param {string[]} tags The HTML tag that marks a difference in each text.
 * @returns {Child[][]}
 */
function markedDifferences(first, second, tags = ["del", "ins"]) {
  const hasWords = /\s/.test(first + second);
  const [a, b] = [first, second].map(
    (text) => text.match(hasWords ? /[\p{L}\p{M}\p{N}]+|\s+|./gsu : /\P{M}\p{M}*|./gsu) ?? [],
  );
  // A shared space counts for little, so that it never wins against a shared word.
  const matchValue = (/** @type {string} */ piece) => (piece.trim() ? 100 : 1);
  const common = Array.from({ length: a.length + 1 }, () => new Uint32Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      common[i][j] =
        a[i] === b[j] ? common[i + 1][j + 1] + matchValue(a[i]) : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }

  /** @type {Child[][]} */
  const [left, right] = [[], []];
  /** @param {string} tag @param {string} piece */
  const mark = (tag, piece) => (piece.trim() ? html(tag, {}, piece) : piece);
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    if (a[i] === b[j]) {
      left.push(a[i++]);
      right.push(b[j++]);
    } else if (j === b.length || (i < a.length && common[i + 1][j] >= common[i][j + 1])) {
      left.push(mark(tags[0], a[i++]));
    } else {
      right.push(mark(tags[1], b[j++]));
    }
  }
  return [left, right];
}
