// Connects the controls, and draws the page for the first time.

listenToSlider(updateElement(control("iteration"), { max: rounds.length }), chooseIteration);
control("iteration").disabled = rounds.length === 1;

// The marks of direction keep the line's number apart from a sentence that runs from right to left.
const isolate = directions.source === "rtl" ? "\u2067" : "\u2066";
fill(
  "sentence",
  ...sentences.map(({ line, source }) =>
    html("option", { value: line }, `${line}. ${isolate}${[...source].slice(0, 120).join("")}\u2069`),
  ),
);
control("sentence").onchange = () => chooseSentence(Number(control("sentence").value));
control("sentence").disabled = sentences.length === 0;

const titleOf = (/** @type {string} */ id) => byId(id).querySelector("h2")?.textContent ?? id;
fill("contents", ...views.map(({ id }) => html("a", { href: `#${id}` }, titleOf(id))));

// A phone's window changes its height as the reader scrolls, so only a change of width redraws the page.
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== drawnWidth) drawPage();
  drawnWidth = innerWidth;
});
addEventListener("hashchange", drawPage);
drawPage();
