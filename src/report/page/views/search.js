// The search for the chosen sentence's translation.
{
  const draw = () => {
    const { stacks } = attempt();
    if (!stacks.length)
      return showOrExplain(
        "search",
        false,
        "This search is not drawn: the sentence is empty, too long or translated word by word, or the page had no room for it.",
      );
    const [kept, recombined, pruned] = COUNTED_FATES.map((fate) => stacks.reduce((sum, stack) => sum + stack[fate], 0));
    const bestPath = stacks.flatMap((stack) => stack.shown).filter((hypothesis) => hypothesis.fate === "best");
    const lowest = Math.max(1, ...bestPath.map((hypothesis) => hypothesis.rank ?? 1));
    showOrExplain(
      "search",
      true,
      `With a beam of ${recording.beam}, this search made ${counted(kept + recombined + pruned, "hypothesis", "hypotheses")}:`,
      `it kept ${kept.toLocaleString("en")}, recombined ${recombined.toLocaleString("en")} and pruned ${pruned.toLocaleString("en")}.`,
      `The best path ${lowest > 1 ? `fell as low as number ${lowest} of a stack` : "led every stack that it passed"}.`,
      "A few of each kind are drawn; choose one to read it.",
    );
    drawInto("search-body", (width) => stacksDrawing({ stacks, tokens: sentence().tokens, directions, width }));
  };

  view("search", sentences.length > 0, draw);
}
