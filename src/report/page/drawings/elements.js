// Helpers that make elements. Strings always become text nodes, so nothing from a corpus is ever read as markup.

/** @typedef {Record<string, string | number>} Attributes */
/** @typedef {Node | string} Child */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const control = (id) => /** @type {HTMLInputElement} */ (byId(id));
/** @param {string} id @param {Child[]} children */
const fill = (id, ...children) => byId(id).replaceChildren(...children);

/**
 * Sets attributes on an element, appends children to it, and returns it.
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function updateElement(element, attributes, ...children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
const html = (tag, attributes = {}, ...children) => updateElement(document.createElement(tag), attributes, ...children);

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
const svg = (tag, attributes = {}, ...children) =>
  updateElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, ...children);

/** @param {string} words @param {() => void} onClick @param {Attributes} attributes */
function button(words, onClick, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, words);
  element.onclick = onClick;
  return element;
}

/** @typedef {"ltr" | "rtl"} Direction */
/** @typedef {{source: Direction, target: Direction}} Directions */

/**
 * The direction in which one side of a corpus is written. Single lines cannot tell, as they may start with a name
 * in another script.
 * @param {string[]} lines
 * @returns {Direction}
 */
function directionOf(lines) {
  const letters = lines.join("").match(/\p{L}/gu) ?? [];
  const rightToLeft =
    /[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}\p{sc=Mandaic}\p{sc=Samaritan}\p{sc=Hanifi_Rohingya}]/u;
  return 3 * letters.filter((letter) => rightToLeft.test(letter)).length > letters.length ? "rtl" : "ltr";
}

/** Wraps text from a corpus. @param {Direction} direction @param {Child[]} children */
const corpusText = (direction, ...children) => html("div", { class: "text", dir: direction }, ...children);

/** Shows a line of text between a label and a remark. @param {Child} label @param {Child} text */
const labelled = (label, text, remark = "") =>
  html("div", { class: "line" }, html("span", {}, label), text, html("span", {}, remark));

/**
 * @param {string[]} headings
 * @param {Child[][]} rows
 * @param {{words?: number[], chosen?: number}} options The columns that hold text, and the row to highlight.
 */
function table(headings, rows, { words = [], chosen = -1 } = {}) {
  /** @param {string} tag @param {Child[]} cells */
  const cellsOf = (tag, cells) =>
    cells.map((cell, i) => html(tag, { class: words.includes(i) ? "words" : "", "data-heading": headings[i] }, cell));
  const body = rows.map((row, i) => html("tr", i === chosen ? { class: "chosen" } : {}, ...cellsOf("td", row)));
  return html("table", {}, html("thead", {}, html("tr", {}, ...cellsOf("th", headings))), html("tbody", {}, ...body));
}

/** Formats a number with a typographic minus sign. @param {number} value */
const fixed = (value, digits = 2) =>
  value
    .toFixed(digits)
    .replace(/^-(?=[0.]*$)/, "")
    .replace("-", "−");
/** @param {number} value */
const signed = (value, digits = 2) => (Number(value.toFixed(digits)) > 0 ? "+" : "") + fixed(value, digits);
/** @param {number} count @param {string} noun */
const counted = (count, noun, plural = `${noun}s`) => `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
