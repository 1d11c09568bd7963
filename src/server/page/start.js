// Asks for the model, starts the three parts, and shows the one that the address names.

showingErrors(byId("start-error"), async () => {
  /** @type {Model} */
  const model = await request("model");
  const lab = new Lab(model, () => parts[openPart()].show());
  /** @type {Record<string, Part>} */
  const parts = { decode: decodePart(lab), tune: tunePart(lab), translate: translatePart(lab) };
  const openPart = () => Object.keys(parts).find((name) => name === address.get("part")) ?? "decode";

  const show = () => {
    const open = openPart();
    for (const name of Object.keys(parts)) {
      byId(name).hidden = name !== open;
      byId(`open-${name}`).ariaCurrent = name === open ? "page" : null;
    }
    // Decode and Tune share one set of sliders.
    const place = byId(open).querySelector(".weights-place");
    if (place && !place.contains(byId("weights"))) place.append(byId("weights"));
    parts[open].show();
  };
  for (const name of Object.keys(parts)) {
    byId(`open-${name}`).onclick = () => {
      remember({ part: name });
      show();
    };
  }

  // A phone's window changes its height as the visitor scrolls, so only a change of width redraws the page.
  let drawnWidth = innerWidth;
  addEventListener("resize", () => {
    if (innerWidth !== drawnWidth) show();
    drawnWidth = innerWidth;
  });
  addEventListener("hashchange", show);
  fill("model-name", `${model.name}: ${model.source} to ${model.target}`);
  byId("parts").hidden = false;
  show();
});
