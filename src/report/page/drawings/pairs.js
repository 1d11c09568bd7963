// PRO: sampled pairs as difference vectors, and the boundary that was fitted to them.

/**
 * Draws each difference vector and its opposite. A click chooses the nearest of them.
 * @param {{points: Point[], weights: Point, across: string, up: string, chosen: number, onChoose: (index: number) => void, width: number}} options
 * `weights` are those of the two axes.
 */
function pairsDrawing({ points, weights, across, up, chosen, onChoose, width }) {
  const title = "Pairs as difference vectors";
  const [x, y] = [0, 1].map((axis) => extent(points.flatMap((point) => [point[axis], -point[axis]])));
  const plot = new Plot({ title, width, height: width < 30 * rem() ? 21 : 25, x, y, across, up });
  const origin = plot.at([0, 0]);
  const normal = plot.normal(weights);
  /** @param {Point} from @param {number} length @returns {Point} */
  const along = (from, length) => {
    const factor = length / (Math.hypot(...normal) || 1);
    return [from[0] + factor * normal[0], from[1] + factor * normal[1]];
  };
  const boundary = perpendicular(origin, normal);
  const betterSide = [...boundary, ...boundary.map((end) => along(end, 4000)).reverse()];
  plot.clipped.append(svg("polygon", { points: betterSide.join(" "), class: "wash blue" }), polyline(boundary, "thin"));

  const places = points.map(([dx, dy]) => ({ better: plot.at([dx, dy]), worse: plot.at([-dx, -dy]) }));
  for (const { better, worse } of places)
    plot.add(marker("plus", better, 4.5, "stroke blue better"), marker("minus", worse, 4.5, "stroke orange"));
  plot.add(
    ...Object.values(places[chosen]).map((at) => marker("circle", at, 9, "stroke")),
    arrow(origin, along(origin, 6 * rem()), ""),
    label(along(origin, 7.4 * rem()), "weights", "halo"),
  );
  plot.root.classList.add("clickable");
  // A click's position is rounded to whole pixels, so the exact one is taken from the pointer before it.
  /** @type {Point} */
  let pointer = origin;
  plot.root.onpointerdown = (event) => (pointer = pointerIn(plot.root, event));
  plot.root.onclick = () => {
    const distanceTo = (/** @type {Point} */ at) => Math.hypot(at[0] - pointer[0], at[1] - pointer[1]);
    const distances = places.map(({ better, worse }) => Math.min(distanceTo(better), distanceTo(worse)));
    onChoose(distances.indexOf(Math.min(...distances)));
  };

  const keys = [
    key("better minus worse", marker("plus", [0, 0], 4.5, "stroke blue")),
    key("worse minus better", marker("minus", [0, 0], 4.5, "stroke orange")),
    key("judged better", marker("square", [0, 0], 8, "wash blue")),
    key("the pair shown", marker("circle", [0, 0], 7, "stroke")),
  ];
  return sheet(title, keys, plot.root);
}
