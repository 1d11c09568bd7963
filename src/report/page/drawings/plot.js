// Draws axes and marks. Plots are drawn at the size at which they are shown, so their text is never scaled.

/** The size of the page's type in pixels, which is the unit of all layout. */
const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);

/**
 * The width available for a drawing in an element. It stays positive while the window has no size.
 * @param {Element} element
 */
const widthOf = (element) => Math.max(element.clientWidth, 8 * rem());

/** Replaces an element's content with a drawing of its width. @param {string} id @param {(width: number) => Child} draw */
const drawInto = (id, draw) => fill(id, draw(widthOf(byId(id))));

/**
 * The width of a text in pixels.
 * @param {string} words
 * @param {number} size The size of its type in rem.
 * @param {"serif" | "sans"} face
 */
function textWidth(words, size, face = "sans") {
  const family = getComputedStyle(document.documentElement).getPropertyValue(`--${face}`);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));
  context.font = `${size * rem()}px ${family}`;
  return context.measureText(words).width;
}

/**
 * Cuts a text to a width in pixels, between graphemes.
 * @param {string} words @param {number} width @param {number} size @param {"serif" | "sans"} face
 */
function shortened(words, width, size, face = "sans") {
  if (textWidth(words, size, face) <= width) return words;
  let kept = "";
  for (const { segment } of new Intl.Segmenter().segment(words)) {
    if (textWidth(`${kept}${segment}…`, size, face) > width) break;
    kept += segment;
  }
  return `${kept}…`;
}

/** Makes the root of a drawing. @param {string} title @param {number} width @param {number} height @param {Child[]} marks */
const drawing = (title, width, height, ...marks) =>
  svg(
    "svg",
    { class: "drawing", width, height, viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": title },
    ...marks,
  );

/** The position of the pointer in a drawing. @param {Element} root @param {MouseEvent} event @returns {Point} */
function pointerIn(root, event) {
  const box = root.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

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

/** Writes text from a corpus, centred on a point. @param {Point} at @param {Direction} direction @param {string} style @param {Child[]} words */
const corpusLabel = (at, direction, style, ...words) => updateElement(label(at, "", style), { direction }, ...words);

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

/** A pair of axes with a grid. Its `root` is the drawing. */
class Plot {
  /**
   * @param {{title: string, width: number, height: number, x: Point, y: Point, across?: string, up?: string, whole?: boolean, bare?: boolean, nameTick?: (x: number) => string}} options
   * The width is in pixels, and the height in rem. `across` and `up` name the x and the y axis. With `whole`, the ticks of the x axis are
   * whole numbers. With `bare`, the y axis has no ticks. `nameTick` writes those of the x axis.
   */
  constructor({ title, width, height, x, y, across = "", up = "", whole = false, bare = false, nameTick = tickLabel }) {
    const unit = rem();
    const size = { width, height: height * unit };
    this.left = (bare ? 0.5 : 2.8) * unit;
    this.right = size.width - unit;
    this.top = (up ? 1.7 : 0.5) * unit;
    this.bottom = size.height - (across ? 2.7 : 1.5) * unit;
    this.x = scale(x, [this.left, this.right]);
    this.y = scale(y, [this.bottom, this.top]);
    this.root = drawing(title, size.width, size.height);

    for (const tick of bare ? [] : ticks(y, (this.bottom - this.top) / (2.6 * unit))) {
      this.add(svg("path", { d: `M${this.left},${this.y(tick)}H${this.right}`, class: "grid" }));
      this.add(label([this.left - 6, this.y(tick)], tickLabel(tick), "grey", "end"));
    }
    for (const tick of ticks(x, (this.right - this.left) / ((whole ? 2.4 : 4.5) * unit), whole ? 1 : 0)) {
      this.add(svg("path", { d: `M${this.x(tick)},${this.bottom}v4`, class: "stroke thin faint" }));
      this.add(label([this.x(tick), this.bottom + 0.85 * unit], nameTick(tick), "grey"));
    }
    this.add(svg("path", { d: `M${this.left},${this.bottom}H${this.right}`, class: "stroke thin faint" }));
    this.add(
      label(
        [(this.left + this.right) / 2, size.height - 0.6 * unit],
        shortened(across, this.right - this.left, 0.78),
        "grey",
      ),
    );
    this.add(label([0, 0.6 * unit], shortened(up, width, 0.78), "", "start"));

    const box = { x: this.left, y: this.top, width: this.right - this.left, height: this.bottom - this.top };
    /** What is appended here is cut off at the axes. */
    this.clipped = svg("svg", { ...box, viewBox: Object.values(box).join(" ") });
    this.add(this.clipped);
  }

  /** @param {SVGElement[]} marks */
  add(...marks) {
    this.root.append(...marks);
  }

  /** Converts a data point to its position in pixels. @param {Point} point @returns {Point} */
  at([x, y]) {
    return [this.x(x), this.y(y)];
  }

  /**
   * Shades one whole number of the x axis, and lets a click choose another.
   * @param {number} chosen
   * @param {Point} range
   * @param {(x: number) => void} onChoose Receives the nearest whole number in the range.
   */
  chooseAlongX(chosen, [first, last], onChoose) {
    const width = Math.max(this.x(1) - this.x(0), 4);
    const band = { x: this.x(chosen) - width / 2, y: this.top, width, height: this.bottom - this.top };
    this.add(svg("rect", { ...band, class: "wash grey" }));
    this.root.classList.add("clickable");
    this.root.onclick = (event) => {
      const x = scale([this.x(0), this.x(1)], [0, 1])(pointerIn(this.root, event)[0]);
      onChoose(Math.min(Math.max(Math.round(x), first), last));
    };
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
