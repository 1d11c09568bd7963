// Marks the words of a draft that deserve a second look, and the source words that they come from.

/** A word with less confidence than this is doubtful. */
const DOUBTFUL_BELOW = 0.5;

/** Returns why a word is marked, or "". @param {Word} word */
function markOf({ origin, confidence }) {
  if (origin === "copied" || origin === "guessed") return origin;
  return confidence !== null && confidence < DOUBTFUL_BELOW ? "doubtful" : "";
}

/**
 * Returns a source line with the omitted words and those of the chosen word marked.
 * @param {string} line @param {Point[]} omitted @param {Point[]} chosen Both hold ranges of characters.
 */
function markedSource(line, omitted, chosen) {
  const characters = [...line];
  const cuts = [...new Set([0, ...omitted.flat(), ...chosen.flat(), characters.length])].sort((a, b) => a - b);
  return cuts.slice(0, -1).map((start, i) => {
    const text = characters.slice(start, cuts[i + 1]).join("");
    const holds = (/** @type {Point} */ [from, to]) => from <= start && start < to;
    if (chosen.some(holds)) return html("ins", {}, text);
    return omitted.some(holds) ? html("del", { title: "omitted" }, text) : text;
  });
}

/**
 * Returns a draft in which each word is a button. The arrow keys move between them.
 * @param {Translation} draft
 * @param {(word: Word) => void} onChoose
 */
function markedDraft({ translation, words }, onChoose) {
  /** @type {Child[]} */
  const pieces = [];
  /** @type {HTMLElement[]} */
  const buttons = [];
  let end = 0;
  for (const word of words) {
    const start = translation.indexOf(word.text, end);
    if (start < 0 || !word.text) continue;
    const position = buttons.length;
    const mark = markOf(word);
    const choose = () => {
      for (const other of buttons)
        updateElement(other, { tabindex: other === element ? 0 : -1, "aria-pressed": String(other === element) });
      onChoose(word);
    };
    const element = button(word.text, choose, { class: `word ${mark}`, title: mark, tabindex: position ? -1 : 0 });
    element.onkeydown = ({ key: pressed }) => {
      const forwards = getComputedStyle(element).direction === "rtl" ? -1 : 1;
      if (pressed === "ArrowRight") buttons[position + forwards]?.focus();
      if (pressed === "ArrowLeft") buttons[position - forwards]?.focus();
    };
    buttons.push(element);
    pieces.push(translation.slice(end, start), element);
    end = start + word.text.length;
  }
  return [...pieces, translation.slice(end)];
}
