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

/** Wraps text from a corpus, which may be written from right to left. @param {Child[]} children */
const corpusText = (...children) => html("div", { class: "text", dir: "auto" }, ...children);

/** Shows a line of corpus text between a label and a remark. @param {Child} label @param {Child[]} words */
const labelled = (label, words, remark = "") =>
  html("div", { class: "line" }, html("span", {}, label), corpusText(...words), html("span", {}, remark));

/**
 * @param {string[]} headings
 * @param {Child[][]} rows
 * @param {{words?: number[], chosen?: number}} options The columns that hold text, and the row to highlight.
 */
function table(headings, rows, { words = [], chosen = -1 } = {}) {
  /** @param {string} tag @param {Child[]} cells */
  const cellsOf = (tag, cells) => cells.map((cell, i) => html(tag, words.includes(i) ? { class: "words" } : {}, cell));
  const body = rows.map((row, i) => html("tr", i === chosen ? { class: "chosen" } : {}, ...cellsOf("td", row)));
  return html("table", {}, html("thead", {}, html("tr", {}, ...cellsOf("th", headings))), html("tbody", {}, ...body));
}

/**
 * Makes the three cells of a row of `.bars`.
 * @param {Child} name
 * @param {number} share From 0 to 1.
 * @param {string} figure
 */
const barRow = (name, share, figure) => [
  html("div", {}, name),
  html("div", { class: "bar", style: `width: ${100 * share}%` }),
  html("span", {}, figure),
];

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

byId("theme").onclick = () => {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
};
