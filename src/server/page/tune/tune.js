// Tune: the visitor steps through one loop or races two, and tries to beat them by hand.

/** The server's names for a visitor's two loops. */
const LOOP_NAMES = ["first", "second"];

/** @param {Lab} lab @returns {Part} */
function tunePart(lab) {
  const { model } = lab;
  byId("no-dev-set").hidden = model.dev_sentences > 0;
  byId("tuning").hidden = model.dev_sentences === 0;
  if (model.dev_sentences === 0) return { show: () => {} };

  /** The loops that have started. @type {Loop[]} */
  let loops = [];
  /** The score of the visitor's weights. @type {DevScore | null} */
  let byHand = null;
  /** Cancels the steps that are under way. @type {AbortController | null} */
  let stepping = null;
  let isRunning = false;

  const searchLine = lineSearchView(lab, () => loops[0]);
  const scoreByHand = following(byId("score-error"), byId("your-score"), async (signal) => {
    byHand = await request("score", { weights: lab.weights, metric: control("metric").value }, signal);
    drawContest();
  });

  const drawContest = () => {
    if (!byHand) return;
    const { score, metric } = byHand;
    const rivals = loops.flatMap((loop) => {
      const best = bestFrame(loop);
      if (!best || loop.metric.name !== metric.name) return [];
      const lead = Number(fixed(Math.abs(score - best.score))) * Math.sign(metric.sign * (score - best.score));
      const standing = lead === 0 ? "level with" : `${fixed(Math.abs(lead))} ${lead > 0 ? "ahead of" : "behind"}`;
      return [` That is ${standing} ${loop.learner}.`];
    });
    fill(
      "your-score",
      "Your weights score ",
      html("b", {}, fixed(score)),
      ` ${metric.name} on the dev set.`,
      ...rivals,
    );
  };

  const nextStep = () => (loops.length ? (loops.find((loop) => loop.next_step)?.next_step ?? null) : "decode");

  const draw = () => {
    const next = nextStep();
    fill("step", next ? `Next step: ${next}` : "Finished");
    fill("run", isRunning ? "Pause" : "Let it run");
    // A button that is really disabled would lose the keyboard's focus.
    byId("step").ariaDisabled = String(!next || stepping !== null);
    byId("run").ariaDisabled = String(!next);
    byId("loop-now").ariaBusy = String(stepping !== null);
    drawProgress(loops);
    drawContest();
  };

  const drawResults = () => {
    const rows = loops.flatMap((loop) => {
      const best = bestFrame(loop);
      if (!best) return [];
      const buttons = [
        button("Put its best weights on the sliders", () => lab.setWeights(best.weights)),
        button("Download weights", () => downloadText(`${loop.learner}-weights.yaml`, loop.weights_file)),
        button("Download experiment", () => downloadText(`${loop.learner}-experiment.yaml`, loop.experiment)),
      ];
      return [
        html(
          "div",
          { class: "row", role: "group", "aria-label": loop.learner },
          html("b", {}, loop.learner),
          ...buttons,
        ),
      ];
    });
    fill("loop-results", ...rows);
  };

  /** @param {Loop[]} changed */
  const setLoops = (changed) => {
    const hasOtherPool = changed[0]?.pool_size !== loops[0]?.pool_size;
    loops = changed;
    store("loops", loops.length);
    draw();
    drawResults();
    if (hasOtherPool) searchLine();
  };

  /** @param {AbortSignal} signal */
  const startLoops = async (signal) => {
    const origins = { noisy: model.noisy_channel, own: model.weights, sliders: lab.weights };
    const weights = origins[/** @type {keyof typeof origins} */ (control("origin").value)];
    const metric = control("metric").value;
    /** @type {Loop[]} */
    const started = [];
    for (const learner of [control("learner").value, control("rival").value].filter(Boolean))
      started.push(await request(`loops/${LOOP_NAMES[started.length]}`, { learner, metric, weights }, signal));
    setLoops(started);
  };

  /** Takes a step of each loop, and goes on while they are left to run. */
  const advance = async () => {
    if (stepping || !nextStep()) return;
    stepping = new AbortController();
    const { signal } = stepping;
    draw();
    const work = async () => {
      if (!loops.length) await startLoops(signal);
      do {
        for (const [i, loop] of loops.entries())
          if (loop.next_step) setLoops(loops.with(i, await request(`loops/${LOOP_NAMES[i]}/step`, {}, signal)));
      } while (isRunning && nextStep());
    };
    await showingErrors(byId("loop-error"), work, signal, advance);
    stepping = null;
    isRunning = false;
    draw();
  };

  const startAgain = () => {
    stepping?.abort();
    fill("loop-error");
    setLoops([]);
  };

  const named = (/** @type {string[]} */ names) => names.map((name) => ({ value: name, name }));
  const untuned = model.noisy_channel ? [{ value: "noisy", name: "the noisy channel" }] : [];
  fillMenu("learner", named(model.learners));
  fillMenu("rival", [{ value: "", name: "nobody" }, ...named(model.learners)]);
  fillMenu("metric", named(model.metrics));
  fillMenu("origin", [
    ...untuned,
    { value: "own", name: "the model's weights" },
    { value: "sliders", name: "your weights" },
  ]);
  keepField("learner", model.learner, startAgain);
  keepField("rival", "", startAgain);
  keepField("origin", untuned[0]?.value ?? "own", startAgain);
  keepField("metric", model.metric, () => {
    startAgain();
    scoreByHand();
  });
  byId("step").onclick = advance;
  byId("run").onclick = () => {
    isRunning = !isRunning && nextStep() !== null;
    draw();
    if (isRunning) advance();
  };
  byId("start-again").onclick = startAgain;

  // After a reload the server still has the loops, unless it has been restarted or has forgotten this visitor.
  showingErrors(byId("loop-error"), async () => {
    try {
      const names = LOOP_NAMES.slice(0, stored("loops", 0));
      setLoops(await Promise.all(names.map((name) => request(`loops/${name}`))));
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 404)) throw error;
      setLoops([]);
    }
  });

  return {
    show: () => {
      draw();
      scoreByHand();
      searchLine();
    },
  };
}
