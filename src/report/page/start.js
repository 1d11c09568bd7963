// Connects the controls, and draws the page for the first time.

dress(control("iteration"), { max: rounds.length - 1 }).oninput = () =>
  choose({ round: control("iteration").valueAsNumber });

fill("sentence", ...sentences.map((it, i) => html("option", { value: i }, `${it.line}. ${it.source.slice(0, 120)}`)));
control("sentence").onchange = () => choose({ sentence: Number(control("sentence").value) });
control("sentence").disabled = sentences.length === 0;

const titleOf = (/** @type {string} */ id) => byId(id).querySelector("h2")?.textContent ?? id;
fill("contents", ...views.map(({ id }) => html("a", { href: `#${id}` }, titleOf(id))));

// A phone changes its height as it scrolls, which calls for no new drawing.
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== drawnWidth) choose({});
  drawnWidth = innerWidth;
});
choose({});
