// MERT: a climb, and one of its line searches as envelopes and an error surface.

/** A candidate's model score along a line search. @typedef {{candidate: Candidate, height: number, slope: number}} ScoreLine */
/** A stretch of an upper envelope, on which one line is the highest. @typedef {{line: ScoreLine, from: number, to: number}} Stretch */

/** @param {number[]} weights @param {number[]} values */
const dot = (weights, values) => weights.reduce((sum, weight, i) => sum + weight * values[i], 0);

/** @param {ScoreLine} line @param {number} x */
const heightAt = (line, x) => line.height + line.slope * x;

/** The weights at which a line search ends. @param {LineSearch} search */
const endOf = ({ origin, direction, distance }) => origin.map((weight, i) => weight + distance * direction[i]);

/** Gives each move of a climb its origin and direction. @param {Climb} climb @returns {LineSearch[]} */
function lineSearchesOf(climb) {
  let origin = climb.origin;
  return climb.moves.map((move, i) => {
    // Where candidates tie, a search starts between two steps. The score there is that of the weights themselves.
    const before = climb.moves[i - 1]?.after ?? climb.before;
    const search = { ...move, before, origin, direction: climb.directions[move.direction] };
    origin = endOf(search);
    return search;
  });
}

/** The distances that a line search covered. @param {LineSearch} search @returns {Point} */
const wholeLine = ({ steps, end }) => [steps[0]?.[0] ?? -end, end];

/** The distances of a move, and as much again on either side. @param {LineSearch} search @returns {Point} */
function aroundMove(search) {
  const [from, to] = wholeLine(search);
  const { distance } = search;
  if (distance === 0) return [from, to];
  return [Math.max(from, Math.min(-distance, 2 * distance)), Math.min(to, Math.max(-distance, 2 * distance))];
}

/** @param {Candidate[]} candidates @param {LineSearch} search @returns {ScoreLine[]} */
const scoreLines = (candidates, { origin, direction }) =>
  candidates.map((candidate) => ({
    candidate,
    height: dot(origin, candidate.values),
    slope: dot(direction, candidate.values),
  }));

/**
 * Finds the upper envelope, going from each line to the steeper one that crosses it first.
 * @param {ScoreLine[]} lines
 * @param {Point} range
 * @returns {Stretch[]}
 */
function upperEnvelope(lines, [from, end]) {
  const stretches = [];
  let line = lines.reduce((top, other) => (heightAt(other, from) > heightAt(top, from) ? other : top), lines[0]);
  while (line && from < end) {
    let to = end;
    let next = line;
    for (const other of lines.filter((steeper) => steeper.slope > line.slope)) {
      const crossing = (line.height - other.height) / (other.slope - line.slope);
      if (crossing < to) {
        to = crossing;
        next = other;
      }
    }
    if (to > from) stretches.push({ line, from, to });
    from = Math.max(from, to);
    line = next;
  }
  return stretches;
}

/**
 * Draws the score after each move of a climb. Moves are numbered from 1.
 * @param {{climb: Climb, chosen: number, onChoose: (move: number) => void, width: number}} options
 */
function climbChart({ climb, chosen, onChoose, width }) {
  const scores = [climb.before, ...climb.moves.map((move) => move.after)];
  const restart = climb.outcome.kind === "restart" ? [climb.outcome.score] : [];
  const title = `${climb.metric} on the pool during the climb`;
  const last = climb.moves.length;
  const x = extent([0, last], 0.02);
  const plot = new Plot({
    title,
    up: title,
    across: "moves made",
    width,
    height: 12,
    x,
    y: extent([...scores, ...restart], 0.12),
    whole: true,
  });
  plot.chooseAlongX(chosen, [1, last], onChoose);
  /** @param {number} score @param {string} style */
  const level = (score, style) =>
    polyline(
      x.map((end) => plot.at([end, score])),
      style,
    );
  const points = scores.map((score, i) => plot.at([i, score]));
  plot.add(
    level(climb.before, "thin dotted grey"),
    ...restart.map((score) => level(score, "thin dashed")),
    polyline(points, "blue"),
    marker("circle", points[chosen - 1], 4.5, "hollow"),
    marker("circle", points[chosen], 5, "solid orange"),
  );
  const keys = [
    key(`the climb, to ${fixed(climb.after)}`, swatch("blue")),
    key(`its start, ${fixed(climb.before)}`, swatch("thin dotted grey")),
    ...restart.map((score) => key(`a restart's end, ${fixed(score)}`, swatch("thin dashed"))),
    key("the chosen move", marker("circle", [-7, 0], 4.5, "hollow"), marker("circle", [7, 0], 5, "solid orange")),
  ];
  return sheet("The climb", keys, plot.root);
}

/**
 * Draws a line search over a `range` of distances: the envelope and the score of each given sentence, and under them
 * the error surface of the corpus, if the search has its steps. `along` names the direction.
 * @param {{search: LineSearch, range: Point, sentences: {name: string, metric: string, candidates: Candidate[]}[], corpus: string, along: string, width: number}} options
 */
function lineSearchDrawing({ search, range, sentences, corpus, along, width }) {
  /** @param {string} up @param {number} height @param {Point} y */
  const panel = (up, height, y, across = "") => {
    const plot = new Plot({ title: up, up, across, width, height, x: range, y });
    plot.rule(0, "thin grey dotted");
    plot.rule(search.distance, "thin orange dashed");
    return plot;
  };
  /** @param {Plot} plot @param {Point[]} steps Where each begins, and its height. */
  const staircase = (plot, steps) =>
    polyline(
      steps.flatMap(([from, y], i) => [
        plot.at([Math.max(from, range[0]), y]),
        plot.at([steps[i + 1]?.[0] ?? range[1], y]),
      ]),
      "blue",
    );

  const plots = sentences.flatMap(({ name, metric, candidates }) => {
    const lines = levelled(scoreLines(candidates, search), range);
    const stretches = upperEnvelope(lines, range);
    const envelope = panel(`Model scores in ${name}, tilted to lie level`, 15, envelopeRange(lines, stretches, range));
    drawEnvelope(envelope, lines, stretches, range);
    const scores = stretches.map((stretch) => stretch.line.candidate.score);
    const winners = panel(`${metric} of the winner in ${name}`, 8, extent(scores, 0.2));
    winners.add(
      staircase(
        winners,
        stretches.map((stretch, i) => [stretch.from, scores[i]]),
      ),
    );
    return [envelope, winners];
  });

  const steps = search.steps.filter(
    ([from], i) => from < range[1] && (search.steps[i + 1]?.[0] ?? Infinity) > range[0],
  );
  const scores = [search.before, search.after, ...steps.map(([, score]) => score)];
  const surface = panel(corpus, 13, extent(scores, 0.22), `distance along ${along}`);
  surface.add(
    staircase(surface, steps),
    marker("circle", surface.at([0, search.before]), 4.5, "hollow"),
    marker("circle", surface.at([search.distance, search.after]), 5, "solid orange"),
  );
  const keys = [
    key(
      `before the move, ${fixed(search.before)}`,
      swatch("thin grey dotted"),
      marker("circle", [0, 0], 4.5, "hollow"),
    ),
    key(`after it, ${fixed(search.after)}`, swatch("thin orange dashed"), marker("circle", [0, 0], 5, "solid orange")),
  ];
  if (sentences.length)
    keys.push(key("a candidate", swatch("thin grey")), key("the upper envelope", swatch("thick blue")));
  return sheet("A line search", keys, ...[...plots, surface].map((plot) => plot.root));
}

/**
 * Subtracts from all lines the one that joins the two ends of their envelope. That changes no winner, and makes the
 * corners easiest to see.
 * @param {ScoreLine[]} lines @param {Point} range
 */
function levelled(lines, [from, to]) {
  const [left, right] = [from, to].map((x) => Math.max(...lines.map((line) => heightAt(line, x))));
  const tilt = (right - left) / (to - from);
  return lines.map((line) => ({ ...line, height: line.height - left + tilt * from, slope: line.slope - tilt }));
}

/**
 * The heights that hold a levelled envelope and the lines nearest to it.
 * @param {ScoreLine[]} lines @param {Stretch[]} stretches @param {Point} range @returns {Point}
 */
function envelopeRange(lines, stretches, [from, to]) {
  const depth = -Math.min(...stretches.map((stretch) => heightAt(stretch.line, stretch.from)));
  const gaps = lines.map((line) => -Math.max(heightAt(line, from), heightAt(line, to))).sort((a, b) => a - b);
  const floor = Math.max(2.2 * depth, gaps[Math.min(25, gaps.length - 1)]);
  return floor > 1e-9 ? [-floor, 0.14 * floor] : [-1, 0.14];
}

/** @param {Plot} plot @param {ScoreLine[]} lines @param {Stretch[]} stretches @param {Point} range */
function drawEnvelope(plot, lines, stretches, range) {
  /** @param {ScoreLine} line @param {number} x */
  const place = (line, x) => plot.at([x, heightAt(line, x)]);
  /** @param {ScoreLine} line @param {number[]} ends @param {string} style */
  const segment = (line, ends, style) =>
    polyline(
      ends.map((x) => place(line, x)),
      style,
    );
  plot.clipped.append(...lines.map((line) => segment(line, range, "thin grey crowd")));
  stretches.forEach(({ line, from, to }, i) => {
    plot.clipped.append(segment(line, range, "thin blue crowd"), segment(line, [from, to], "thick blue"));
    const [x, y] = place(line, (from + to) / 2);
    if (plot.x(to) - plot.x(from) > 0.7 * rem()) plot.add(label([x, y - 0.9 * rem()], String(i + 1), "blue halo"));
    if (i > 0) plot.add(marker("circle", place(line, from), 3.5, "hollow blue"));
  });
}
