// Keeps what the visitor has typed in the browser's storage, so that a reload loses none of it.

/** @template T @param {string} name @param {T} otherwise @returns {T} */
function stored(name, otherwise) {
  try {
    return JSON.parse(localStorage.getItem(`beamtune ${name}`) ?? "null") ?? otherwise;
  } catch {
    return otherwise;
  }
}

/** @param {string} name @param {unknown} value */
function store(name, value) {
  try {
    localStorage.setItem(`beamtune ${name}`, JSON.stringify(value));
  } catch {
    fill("storage-error", "This browser's storage is full or switched off. Copy your text before you reload the page.");
  }
}

/**
 * Gives a field the value that it had before the reload, or else a first one, and calls `onInput` after each change.
 * @param {string} id @param {string | number} first @param {() => void} onInput
 */
function keepField(id, first, onInput) {
  const field = control(id);
  field.value = stored(id, String(first));
  if (field instanceof HTMLSelectElement && field.selectedIndex < 0) field.value = String(first);
  field.addEventListener("input", () => {
    store(id, field.value);
    onInput();
  });
}

/** Changes a field as typing would. @param {string} id @param {string | number} value */
function typeInto(id, value) {
  control(id).value = String(value);
  control(id).dispatchEvent(new Event("input"));
}

/** Sets the choices of a menu. @param {string} id @param {{value: string | number, name: string}[]} choices */
const fillMenu = (id, choices) => fill(id, ...choices.map(({ value, name }) => html("option", { value }, name)));
