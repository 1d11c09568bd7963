// Decode: one sentence, searched again whenever its text, a weight or a limit changes.

/** @param {Lab} lab @returns {Part} */
function decodePart(lab) {
  const { model, directions } = lab;
  /** @type {Search | null} */
  let search = null;
  /** The entry of the k-best list that is compared with the best. */
  let chosenEntry = 0;
  /** How many stacks are drawn. */
  let filledStacks = Infinity;

  /** @param {Search} search */
  const drawKBest = ({ tokens, k_best: kBest }) => {
    const [best] = kBest;
    const chosen = chosenEntry < kBest.length ? chosenEntry : 0;
    /** @param {number} entry */
    const choose = (entry) => {
      chosenEntry = entry;
      if (search) drawKBest(search);
      byId("k-best").querySelectorAll("button")[entry].focus();
    };
    const rows = kBest.map(({ text, score }, entry) => [
      button(String(entry + 1), () => choose(entry), {
        "aria-label": `Explain number ${entry + 1}`,
        "aria-pressed": String(entry === chosen),
      }),
      corpusText(directions.target, ...markedDifferences(best.text, text)[1]),
      fixed(score),
    ]);
    fill("k-best", table(["", "translation", "score"], rows, { words: [1], chosen }));
    fill("shares", sharesTable({ best, other: chosen ? kBest[chosen] : undefined, otherName: `number ${chosen + 1}` }));
    const derivations = [...new Set([0, chosen])].map((entry) => ({
      name: `Number ${entry + 1}`,
      phrases: kBest[entry].phrases,
    }));
    fill("alignment", alignmentDrawing({ title: "The phrases", tokens, derivations, directions }));
  };

  /** @param {Search} search */
  const drawStacks = ({ tokens, stacks: all }) => {
    const stacks = all.slice(0, filledStacks);

    updateElement(control("filled"), { max: all.length }).value = String(stacks.length);
    const [kept, recombined, pruned] = COUNTED_FATES.map((fate) =>
      stacks.reduce((sum, stack) => sum + stack[fate], 0).toLocaleString("en"),
    );
    fill(
      "stacks-now",
      `With ${stacks.length} of ${counted(all.length, "stack")} filled, the search has kept ${kept} hypotheses, recombined ${recombined} and pruned ${pruned}.`,
    );
    drawInto("stacks", (width) => stacksDrawing({ stacks, tokens, directions, width }));
  };

  /** @param {Search} search */
  const drawOptions = ({ tokens, options, k_best: [best] }) =>
    fill("options", optionsGrid({ tokens, options, best: best.phrases, directions }));

  /** @param {Search} search */
  const drawLattice = ({ lattice }) => {
    const size = `${counted(lattice.node_count, "node")} and ${counted(lattice.arc_count, "arc")}`;
    fill("lattice-now", `The whole lattice has ${size}. Those that the k-best list uses are drawn.`);
    fill("lattice", latticeDrawing({ lattice, directions }));
  };

  /** Only the open view is drawn, so that the page answers a slider at once. @type {Record<string, (search: Search) => void>} */
  const views = { "k-best": drawKBest, options: drawOptions, stacks: drawStacks, lattice: drawLattice };
  const draw = () => {
    const open = Object.keys(views).find((name) => name === address.get("view")) ?? "k-best";
    for (const name of Object.keys(views)) {
      byId(`${name}-view`).hidden = name !== open || !search;
      byId(`open-${name}`).ariaCurrent = name === open ? "true" : null;
    }
    byId("decode-columns").classList.toggle("wide", open === "stacks");
    if (!search) {
      for (const id of ["verdict", "verdict-details"]) fill(id);
      return fill("answer", html("span", { class: "quiet" }, "The translation appears here."));
    }
    const [best] = search.k_best;
    fill("answer", labelled("Translation", corpusText(directions.target, best.text), fixed(best.score)));
    drawVerdict(search, directions);
    views[open](search);
  };

  const refresh = following(byId("decode-error"), byId("search"), async (signal) => {
    const text = control("source").value;
    try {
      const settings = {
        beam: wholeNumber("beam", "The beam"),
        distortion_limit: wholeNumber("distortion", "The distortion limit"),
      };
      const wanted = control("wanted").value.trim() || undefined;
      search = text.trim()
        ? await request("decode", { text, weights: lab.weights, wanted, ...settings }, signal)
        : null;
    } catch (error) {
      // The last answer would pass for that of the refused input.
      if (error instanceof Refusal && error.status !== 429) search = null;
      draw();
      throw error;
    }
    if (!search?.k_best.length) search = null;
    draw();
  });

  for (const name of Object.keys(views)) {
    byId(`open-${name}`).onclick = () => {
      remember({ view: name });
      draw();
    };
  }
  /** @param {number} count */
  const fillStacks = (count) => {
    if (!search) return;
    filledStacks = count < search.stacks.length ? count : Infinity;
    drawStacks(search);
  };
  listenToSlider(control("filled"), fillStacks);
  byId("next-stack").onclick = () => fillStacks(filledStacks < (search?.stacks.length ?? 0) ? filledStacks + 1 : 1);

  const { examples } = model;
  keepField("source", examples[0]?.source ?? "", refresh);
  keepField("wanted", "", refresh);
  keepField("beam", model.beam, refresh);
  keepField("distortion", model.distortion_limit, refresh);
  control("distortion").max = String(model.limits.distortion_limit);
  control("beam").max = String(model.limits.beam);
  byId("next-example").hidden = !examples.length;
  byId("next-example").onclick = () => {
    const current = examples.findIndex(({ source }) => source === control("source").value);
    const { source, reference } = examples[(current + 1) % examples.length];
    typeInto("source", source);
    typeInto("wanted", reference);
  };
  return { show: refresh };
}

/** Reads a field that must hold a whole number within its limits. @param {string} id @param {string} name */
function wholeNumber(id, name) {
  const { validity, min, max, valueAsNumber } = control(id);
  if (!validity.valid) throw new Error(`${name} must be a whole number from ${min} to ${max}.`);
  return valueAsNumber;
}
