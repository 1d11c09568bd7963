// One line of a translator's text: its source, its draft, and the field in which it is corrected.

/** The visitor's own text for a source line. @typedef {{target: string, isConfirmed: boolean}} Correction */

/**
 * @param {object} line
 * @param {number} line.number From 1.
 * @param {string} line.source
 * @param {Translation} line.draft
 * @param {Correction | undefined} line.correction
 * @param {Directions} line.directions
 * @param {boolean} line.completes Whether the server completes what is typed. If not, the field starts with the draft.
 * @param {(target: string) => void} line.onEdit
 * @param {(target: string) => Promise<void>} line.onConfirm
 */
function lineEditor({ number, source, draft, correction, directions, completes, onEdit, onConfirm }) {
  const sourceText = corpusText(directions.source);
  const draftText = corpusText(directions.target);
  const wordNote = html("div", { class: "legend", "aria-live": "polite" });
  const alternatives = html("div", { class: "row alternatives" });
  const errorPlace = html("div", { class: "error", role: "alert" });
  const field = /** @type {HTMLTextAreaElement} */ (
    html("textarea", {
      rows: 1,
      dir: directions.target,
      autocomplete: "off",
      "aria-label": `Your translation of line ${number}`,
    })
  );
  field.value = correction?.target ?? (completes ? "" : draft.translation);
  /** The draft that is shown, which continues what the visitor has typed. */
  let shown = draft;
  /** The text before the word whose alternatives are wanted, or `null` for those of the next word. @type {string | null} */
  let beforeChosen = null;

  /** @param {Translation} translation */
  const drawDraft = (translation) => {
    shown = translation;
    sourceText.replaceChildren(...markedSource(source, translation.omitted, []));
    draftText.replaceChildren(...markedDraft(translation, chooseWord));
    wordNote.replaceChildren();
  };

  /** @param {Word} word @param {string} before */
  const chooseWord = (word, before) => {
    sourceText.replaceChildren(...markedSource(source, shown.omitted, word.source));
    const from = word.source.map((range) => [...source].slice(...range).join("")).join(" ");
    const notes = [
      from ? `“${word.text}” comes from “${from}”.` : `“${word.text}” has no source word.`,
      ORIGIN_NAMES[word.origin] ? `It is ${ORIGIN_NAMES[word.origin]}.` : "",
      word.confidence === null ? "" : `Its confidence is ${fixed(100 * word.confidence, 0)}%.`,
    ];
    wordNote.replaceChildren(notes.filter(Boolean).join(" "));
    beforeChosen = before;
    complete();
  };

  const complete = following(errorPlace, draftText, async (signal) => {
    if (!completes) return;
    const isTyping = beforeChosen === null;
    const prefix = beforeChosen ?? field.value;
    /** @type {Completion} */
    const completion = await request("complete", { text: source, prefix }, signal);
    if (isTyping && beforeChosen === null) drawDraft(completion);
    const choices = completion.alternatives.map(({ text, probability }) => {
      const word = (prefix.match(/\S*$/)?.[0] ?? "") + text;
      const choice = button(`${/^\s/.test(text) ? text.trim() : word} `, () => type(`${prefix}${text}`));
      return updateElement(choice, {}, html("small", {}, `${fixed(100 * probability, 0)}%`));
    });
    alternatives.replaceChildren(choices.length ? (isTyping ? "Next word" : "In its place") : "", ...choices);
  });

  /** @param {boolean} isConfirmed */
  const showConfirmed = (isConfirmed) => {
    root.classList.toggle("confirmed", isConfirmed);
    confirmButton.textContent = isConfirmed ? "Confirmed" : "Confirm";
  };
  const edited = () => {
    // Pasted text must stay one line, or the downloads would lose their alignment.
    if (field.value.includes("\n")) field.value = field.value.replaceAll("\n", " ");
    showConfirmed(false);
    onEdit(field.value);
    beforeChosen = null;
    complete();
  };
  /** @param {string} text */
  const type = (text) => {
    field.value = text;
    field.focus();
    edited();
  };
  const takeDraft = () => {
    if (shown.translation.startsWith(field.value)) type(shown.translation);
  };
  /** Confirms exactly what the field holds, or the draft if it is empty. */
  const confirm = () =>
    showingErrors(errorPlace, async () => {
      if (root.classList.contains("confirmed")) return;
      const target = field.value.trim() || draft.translation;
      field.value = target;
      await onConfirm(target);
      showConfirmed(field.value === target);
      alternatives.replaceChildren();
    });

  const confirmButton = button("Confirm", confirm, { class: "confirm" });
  field.oninput = edited;
  field.onkeydown = (event) => {
    if (event.isComposing) return;
    const forwards = directions.target === "rtl" ? "ArrowLeft" : "ArrowRight";
    if (event.key === "Enter") {
      event.preventDefault();
      confirm();
    }
    if (
      completes &&
      event.key === forwards &&
      field.selectionStart === field.value.length &&
      shown.translation !== field.value
    )
      takeDraft();
  };
  const root = html(
    "div",
    { class: "editor", role: "group", "aria-label": `Line ${number}` },
    labelled(`Line ${number}`, sourceText),
    labelled("Draft", draftText),
    wordNote,
    html("div", { class: "row" }, field, completes ? button("Take the draft", takeDraft) : "", confirmButton),
    alternatives,
    errorPlace,
  );
  drawDraft(draft);
  showConfirmed(correction?.isConfirmed ?? false);
  if (field.value && !correction?.isConfirmed) field.addEventListener("focus", complete, { once: true });
  return root;
}
