// Draws axes and marks. Plots are drawn at the size at which they are shown, so their text is never scaled.

/** The size of the page's type in pixels, which is the unit of all layout. */
const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);

/**
 * The width available for a drawing in an element. It stays positive while the window has no size.
 * @param {Element} element
 */
const widthOf = (element) => Math.max(element.clientWidth, 8 * rem());

/**
 * Returns the range of some values with a margin added. The range is never empty.
 * @param {number[]} values
 * @returns {Point}
 */
function extent(values, margin = 0.06) {
  const [low, high] = values.length ? [Math.min(...values), Math.max(...values)] : [0, 0];
  const room = high - low > 1e-9 ? (high - low) * margin : Math.abs(high) * 0.1 || 1;
  return [low - room, high + room];
}

/** Maps one range onto another. @param {Point} from @param {Point} to @returns {(value: number) => number} */
function scale([a, b], [c, d]) {
  return (value) => c + ((value - a) / (b - a)) * (d - c);
}

/** Returns up to about `count` round numbers in a range. @param {Point} range @param {number} count */
function ticks([low, high], count, least = 0) {
  const rough = Math.max((high - low) / Math.max(count, 3), least);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough * 0.8) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

/** @param {number} value */
const tickLabel = (value) =>
  value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 5 }).replace("-", "−");

/** @param {Point[]} points @param {string} style */
const polyline = (points, style) => svg("polyline", { points: points.join(" "), class: `stroke ${style}` });

/** @param {Point} at @param {string} words */
const label = ([x, y], words, style = "", anchor = "middle") =>
  svg("text", { x, y, dy: "0.35em", class: style, "text-anchor": anchor }, words);

/** @typedef {"circle" | "square" | "diamond" | "plus" | "minus"} Shape */

/** @param {Shape} shape @param {Point} at @param {number} r @param {string} style */
function marker(shape, [x, y], r, style) {
  const d = {
    circle: `m${-r},0a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`,
    square: `m${-r},${-r}h${2 * r}v${2 * r}h${-2 * r}z`,
    diamond: `m${-r},0l${r},${-r}l${r},${r}l${-r},${r}z`,
    plus: `m${-r},0h${2 * r}m${-r},${-r}v${2 * r}`,
    minus: `m${-r},0h${2 * r}`,
  }[shape];
  return svg("path", { d: `M${x},${y}${d}`, class: style });
}

/** @param {Point} from @param {Point} to @param {string} colour */
function arrow(from, to, colour) {
  const degrees = (Math.atan2(to[1] - from[1], to[0] - from[0]) * 180) / Math.PI;
  const head = svg("path", { d: "M4,0l-13,-6v12z", class: "solid", transform: `translate(${to}) rotate(${degrees})` });
  return svg("g", { class: `${colour} untouchable` }, polyline([from, to], ""), head);
}

/**
 * Returns the ends of a long line through a point, at right angles to a vector.
 * @param {Point} at
 * @param {Point} normal
 * @returns {Point[]}
 */
function perpendicular([x, y], [dx, dy]) {
  const far = 4000 / (Math.hypot(dx, dy) || 1);
  return [-far, far].map((length) => [x - dy * length, y + dx * length]);
}

/**
 * Makes an entry of a legend. Its marks are drawn around the origin.
 * @param {string} words
 * @param {SVGElement[]} marks
 */
const key = (words, ...marks) =>
  html(
    "span",
    {},
    svg("svg", { width: 26, height: 18, viewBox: "-13 -9 26 18", "aria-hidden": "true" }, ...marks),
    words,
  );

/** Makes a short sample line for a legend. @param {string} style */
const swatch = (style) => svg("path", { d: "M-13,0H13", class: `stroke ${style}` });

/** A pair of axes with a grid, appended to an element and as wide as it. */
class Plot {
  /**
   * @param {HTMLElement} parent
   * @param {{title: string, height: number, x: Point, y: Point, across?: string, up?: string, whole?: boolean, bare?: boolean}} options
   * The height is in rem. `across` and `up` name the x and the y axis. With `whole`, the ticks of the x axis are
   * whole numbers. With `bare`, the y axis has no ticks.
   */
  constructor(parent, { title, height, x, y, across = "", up = "", whole = false, bare = false }) {
    const unit = rem();
    const size = { width: widthOf(parent), height: height * unit };
    this.left = (bare ? 0.5 : 2.8) * unit;
    this.right = size.width - unit;
    this.top = (up ? 1.7 : 0.5) * unit;
    this.bottom = size.height - (across ? 2.7 : 1.5) * unit;
    this.x = scale(x, [this.left, this.right]);
    this.y = scale(y, [this.bottom, this.top]);
    this.root = svg("svg", { ...size, role: "group", "aria-label": title });

    for (const tick of bare ? [] : ticks(y, (this.bottom - this.top) / (2.6 * unit))) {
      this.add(svg("path", { d: `M${this.left},${this.y(tick)}H${this.right}`, class: "grid" }));
      this.add(label([this.left - 6, this.y(tick)], tickLabel(tick), "grey", "end"));
    }
    for (const tick of ticks(x, (this.right - this.left) / ((whole ? 2.4 : 4.5) * unit), whole ? 1 : 0)) {
      this.add(svg("path", { d: `M${this.x(tick)},${this.bottom}v4`, class: "stroke thin faint" }));
      this.add(label([this.x(tick), this.bottom + 0.85 * unit], tickLabel(tick), "grey"));
    }
    this.add(svg("path", { d: `M${this.left},${this.bottom}H${this.right}`, class: "stroke thin faint" }));
    this.add(label([(this.left + this.right) / 2, size.height - 0.6 * unit], across, "grey"));
    this.add(label([0, 0.6 * unit], up, "", "start"));

    const box = { x: this.left, y: this.top, width: this.right - this.left, height: this.bottom - this.top };
    /** What is appended here is cut off at the axes. */
    this.clipped = svg("svg", { ...box, viewBox: Object.values(box).join(" ") });
    this.add(this.clipped);
    parent.append(this.root);
  }

  /** @param {SVGElement[]} marks */
  add(...marks) {
    this.root.append(...marks);
  }

  /** Converts a data point to its position in pixels. @param {Point} point @returns {Point} */
  at([x, y]) {
    return [this.x(x), this.y(y)];
  }

  /** Draws a vertical line. @param {number} x @param {string} style */
  rule(x, style) {
    this.add(svg("path", { d: `M${this.x(x)},${this.top}V${this.bottom}`, class: `stroke ${style}` }));
  }

  /**
   * Converts two weights to a vector on the screen. The axes are stretched unequally, so the weights are stretched the
   * other way, and lines of equal score stay at right angles to them.
   * @param {Point} weights @returns {Point}
   */
  normal([across, up]) {
    return [across / (this.x(1) - this.x(0)), up / (this.y(1) - this.y(0))];
  }
}
