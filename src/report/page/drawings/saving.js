// Gives drawings a legend, and a button that saves both as an SVG file.

/**
 * Puts a legend and a button above some drawings.
 * @param {string} title Heads the saved file, and names it.
 * @param {HTMLElement[]} keys The entries of the legend.
 * @param {Child[]} content
 */
function sheet(title, keys, ...content) {
  const save = () => download(`${title.replace(/[^\p{L}\p{N}]+/gu, "-").toLowerCase()}.svg`, svgFile(title, root));
  const saveButton = button("Save SVG", save, { class: "save", "aria-label": `Save as SVG: ${title}` });
  const head = html("div", { class: "sheet-head" }, html("div", { class: "legend" }, ...keys), saveButton);
  const root = html("div", { class: "sheet" }, head, ...content);
  return root;
}

/** @param {string} name @param {Blob} content */
function download(name, content) {
  const href = URL.createObjectURL(content);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Makes a file of the title, the drawings and the legend of a sheet that is on the page.
 * @param {string} title
 * @param {HTMLElement} source
 */
function svgFile(title, source) {
  const unit = rem();
  const drawings = [...source.querySelectorAll(".drawing")];
  const width = Math.max(textWidth(title, 1), ...drawings.map((part) => Number(part.getAttribute("width"))));
  const page = getComputedStyle(document.documentElement);
  const ink = { fill: plainColour(page.color), "font-family": page.fontFamily };
  const parts = [svg("text", { y: unit, "font-size": unit, ...ink }, title)];
  let y = 1.8 * unit;
  for (const part of drawings) {
    parts.push(updateElement(styledCopy(part), { y }));
    y += Number(part.getAttribute("height")) + 0.3 * unit;
  }

  let x = 0;
  for (const entry of source.querySelectorAll(".sheet-head .legend > span")) {
    const marks = entry.querySelector("svg");
    const indent = marks ? 32 : 0;
    const words = entry.textContent ?? "";
    const length = indent + textWidth(words, 0.8);
    if (x > 0 && x + length > width) {
      x = 0;
      y += 1.4 * unit;
    }
    if (marks) parts.push(updateElement(styledCopy(marks), { x, y }));
    parts.push(svg("text", { x: x + indent, y: y + 9, dy: "0.35em", "font-size": 0.8 * unit, ...ink }, words));
    x += length + unit;
  }

  const size = { width: Math.ceil(width + 2 * unit), height: Math.ceil(y + 3 * unit) };
  const paper = svg("rect", { ...size, fill: plainColour(page.backgroundColor) });
  const body = svg("g", { transform: `translate(${unit},${unit})` }, ...parts);
  const root = svg("svg", { ...size, viewBox: `0 0 ${size.width} ${size.height}` }, paper, body);
  // A corpus may hold control characters, which XML forbids.
  const text = new XMLSerializer().serializeToString(root).replace(/[\p{Cc}\uFFFE\uFFFF]/gu, " ");
  return new Blob([text], { type: "image/svg+xml" });
}

/**
 * Copies a part of a drawing, and writes its styles as the attributes that other programs understand.
 * @param {Element} original
 * @returns {SVGElement}
 */
function styledCopy(original) {
  const copy = /** @type {SVGElement} */ (original.cloneNode());
  for (const name of ["class", "style", "tabindex", "id"]) copy.removeAttribute(name);
  const style = getComputedStyle(original);
  // Text loses its halo, which other programs would paint over it.
  const isText = original instanceof SVGTextContentElement;
  const properties = isText
    ? ["font-family", "font-size", "font-weight", "font-style", "text-decoration", "unicode-bidi"]
    : ["stroke-width", "stroke-dasharray", "stroke-linejoin", "opacity", "fill-opacity"];
  if (isText || original instanceof SVGGeometryElement) {
    for (const name of properties) copy.setAttribute(name, style.getPropertyValue(name));
    updateElement(copy, { fill: plainColour(style.fill), stroke: isText ? "none" : plainColour(style.stroke) });
  }
  for (const child of original.childNodes)
    copy.append(child instanceof Element ? styledCopy(child) : child.cloneNode());
  return copy;
}

/** Writes any colour of CSS in the oldest notation, by painting a pixel with it. @param {string} colour */
function plainColour(colour) {
  if (colour === "none" || colour.startsWith("rgb(")) return colour;
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));
  context.fillStyle = colour;
  context.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = context.getImageData(0, 0, 1, 1).data;
  return alpha ? `rgb(${red}, ${green}, ${blue})` : "none";
}
