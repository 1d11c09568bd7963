// Connects the controls, and draws the page for the first time.

updateElement(control("iteration"), { max: rounds.length - 1 }).oninput = () =>
  choose({ round: control("iteration").valueAsNumber });

fill(
  "sentence",
  ...sentences.map((sentence, i) => html("option", { value: i }, `${sentence.line}. ${sentence.source.slice(0, 120)}`)),
);
control("sentence").onchange = () => choose({ sentence: Number(control("sentence").value) });
control("sentence").disabled = sentences.length === 0;

const titleOf = (/** @type {string} */ id) => byId(id).querySelector("h2")?.textContent ?? id;
fill("contents", ...views.map(({ id }) => html("a", { href: `#${id}` }, titleOf(id))));

// A phone's window changes its height as the reader scrolls, so only a change of width redraws the page.
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== drawnWidth) choose({});
  drawnWidth = innerWidth;
});
choose({});
