// Shows how far the tuning loops have come.

/** The loop's best decoding so far. @param {Loop} loop */
const bestFrame = ({ frames, best_after: best }) => (best === null ? undefined : frames[best]);

/** Tells what a loop has just done. @param {Loop} loop */
function lastStepInWords(loop) {
  const { frames, iterations, metric, next_step: next } = loop;
  const decoded = frames.at(-1);
  const iteration = iterations.at(-1);
  if (next === null) {
    const best = bestFrame(loop);
    const kept = best ? ` Its best weights score ${fixed(best.score)} ${metric.name}.` : "";
    return `The loop has stopped (${loop.stop_reason}).${kept}`;
  }
  if (next === "optimise") return `Merged: the pool holds ${counted(loop.pool_size, "candidate")}.`;
  if (next === "merge" && decoded) {
    const promise = iteration ? ` The pool had promised ${fixed(iteration.pool_score)}.` : "";
    return `Decoded: the dev set scores ${fixed(decoded.score)} ${metric.name}.${promise}`;
  }
  if (!iteration) return "The loop is ready to decode the dev set.";
  return `Optimised: on the pool, the new weights promise ${fixed(iteration.pool_score)} ${metric.name}. Will decoding agree?`;
}

/** The promise for each decoding. Nothing was promised for the first. @param {Loop} loop */
const promisesOf = ({ iterations }) => [null, ...iterations.map((iteration) => iteration.pool_score)];

/** Draws the true and the promised scores of one loop, or of two in a race. @param {Loop[]} loops */
function drawProgress(loops) {
  fill(
    "loop-now",
    ...loops.map((loop) => html("p", { class: "reading" }, html("b", {}, `${loop.learner}. `), lastStepInWords(loop))),
  );
  const [first] = loops;
  byId("progress").hidden = !first?.frames.length;
  if (!first?.frames.length) return;

  /** @type {Series[]} */
  const series = loops.flatMap((loop, i) => {
    const colour = i ? "orange" : "blue";
    const values = loop.frames.map((frame) => frame.score);
    return [
      { name: `${loop.learner}, decoded`, colour, dash: "", shape: i ? "square" : "circle", values },
      { name: `${loop.learner}, promised`, colour, dash: "dashed", shape: "diamond", values: promisesOf(loop) },
    ];
  });
  const count = Math.max(...series.map(({ values }) => values.length));
  const axis = { count: Math.max(count, 4), chosen: count, onChoose: () => {} };
  const title = `${first.metric.name} on the dev set`;
  fill("scores-caption", title);
  drawInto("scores", (width) => scoreChart({ title, series, axis, width }));

  const rows = Array.from({ length: count }, (_, i) => [
    String(i + 1),
    ...series.map(({ values }) => values[i] ?? null).map((score) => (score === null ? "" : fixed(score))),
  ]);
  fill("iterations", table(["iteration", ...series.map(({ name }) => name)], rows));
}
