// A slider that a finger can scroll over.

/**
 * Calls `onInput` when the reader moves a slider. Browsers move a slider as soon as a finger lands on it, so that is
 * undone until the finger turns out to tap or to move sideways.
 * @param {HTMLInputElement} slider
 * @param {(value: number) => void} onInput
 */
function listenToSlider(slider, onInput) {
  /** The touch that may yet be a scroll. @type {{x: number, y: number, before: string, wanted: string} | null} */
  let touch = null;
  const accept = () => {
    if (!touch) return;
    slider.value = touch.wanted;
    touch = null;
    onInput(slider.valueAsNumber);
  };
  slider.onpointerdown = ({ pointerType, clientX: x, clientY: y }) => {
    touch = pointerType === "touch" ? { x, y, before: slider.value, wanted: slider.value } : null;
  };
  slider.onpointermove = ({ clientX, clientY }) => {
    if (touch && Math.abs(clientX - touch.x) > Math.max(8, Math.abs(clientY - touch.y))) accept();
  };
  // A scroll cancels the pointer, and so never gets here.
  slider.onpointerup = accept;
  for (const type of ["touchend", "touchcancel"]) slider.addEventListener(type, () => (touch = null));
  slider.oninput = () => {
    if (!touch) return onInput(slider.valueAsNumber);
    touch.wanted = slider.value;
    slider.value = touch.before;
  };
}
