// One line of a translator's text: its source, its draft, and the field in which it is corrected.

/** The visitor's own text for a source line. @typedef {{target: string, isConfirmed: boolean}} Correction */

/** Tells where a word of a draft comes from, and how sure the decoder is of it. @param {Word} word @param {string} source */
function wordInWords(word, source) {
  const from = word.source.map((range) => [...source].slice(...range).join("")).join(" ");
  const notes = [
    from ? `“${word.text}” comes from “${from}”.` : `“${word.text}” has no source word.`,
    ORIGIN_NAMES[word.origin] ? `It is ${ORIGIN_NAMES[word.origin]}.` : "",
    word.confidence === null ? "" : `Its confidence is ${fixed(100 * word.confidence, 0)}%.`,
  ];
  return notes.filter(Boolean).join(" ");
}

/**
 * @param {object} line
 * @param {number} line.number From 1.
 * @param {string} line.source
 * @param {Translation} line.draft
 * @param {Correction | undefined} line.correction
 * @param {Directions} line.directions
 * @param {(correction: Correction) => void} line.onChange
 */
function lineEditor({ number, source, draft, correction, directions, onChange }) {
  const sourceText = corpusText(directions.source, ...markedSource(source, draft.omitted, []));
  const wordNote = html("div", { class: "legend", "aria-live": "polite" });
  /** @param {Word} word */
  const chooseWord = (word) => {
    sourceText.replaceChildren(...markedSource(source, draft.omitted, word.source));
    wordNote.textContent = wordInWords(word, source);
  };

  const field = /** @type {HTMLTextAreaElement} */ (
    html("textarea", { rows: 1, dir: directions.target, "aria-label": `Your translation of line ${number}` })
  );
  field.value = correction?.target ?? draft.translation;
  /** @param {boolean} isConfirmed */
  const showConfirmed = (isConfirmed) => {
    root.classList.toggle("confirmed", isConfirmed);
    confirmButton.textContent = isConfirmed ? "Confirmed" : "Confirm";
  };
  /** @param {boolean} isConfirmed */
  const change = (isConfirmed) => {
    showConfirmed(isConfirmed);
    // Pasted text must stay one line, or the downloads would lose their alignment.
    onChange({ target: field.value.replaceAll("\n", " "), isConfirmed });
  };
  const confirmButton = button("Confirm", () => change(true), { class: "confirm" });
  field.oninput = () => change(false);
  field.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    change(true);
    root.nextElementSibling?.querySelector("textarea")?.focus();
  };

  const root = html(
    "div",
    { class: "editor", role: "group", "aria-label": `Line ${number}` },
    labelled(`Line ${number}`, sourceText),
    labelled("Draft", corpusText(directions.target, ...markedDraft(draft, chooseWord))),
    wordNote,
    html("div", { class: "row" }, field, confirmButton),
  );
  showConfirmed(correction?.isConfirmed ?? false);
  return root;
}
