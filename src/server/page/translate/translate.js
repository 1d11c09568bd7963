// Translate: drafts of a pasted text, which the visitor corrects and confirms line by line.

/** @param {Lab} lab @returns {Part} */
function translatePart({ model }) {
  const storageName = `corrections ${model.source} ${model.target}`;
  /** By source line. @type {Map<string, Correction>} */
  const corrections = new Map(stored(storageName, []));
  /** The lines that are shown, with their drafts. @type {{source: string, draft: Translation}[]} */
  let lines = [];
  const confirmed = () => [...corrections].filter(([, correction]) => correction.isConfirmed);

  const drawCount = () => {
    const count = confirmed().length;
    fill("confirmed-count", `${counted(count, "line")} confirmed.`);
    byId("download-confirmed").hidden = count === 0;
    byId("forget").hidden = corrections.size === 0;
    byId("download-translation").hidden = lines.length === 0;
  };
  /** @param {string} source @param {Correction} correction */
  const keep = (source, correction) => {
    corrections.set(source, correction);
    store(storageName, [...corrections]);
    drawCount();
  };

  const translate = following(byId("translate-error"), byId("drafts"), async (signal) => {
    const text = control("text").value;
    const sources = text.trim() ? text.trimEnd().split("\n") : [];
    /** @type {{translations: Translation[]}} */
    const { translations } = sources.length ? await request("draft", { lines: sources }, signal) : { translations: [] };
    lines = sources.map((source, i) => ({ source, draft: translations[i] }));
    const directions = {
      source: directionOf(sources),
      target: directionOf(translations.map((draft) => draft.translation)),
    };
    const editors = lines.map(({ source, draft }, i) => {
      if (!source.trim()) return "";
      return lineEditor({
        number: i + 1,
        source,
        draft,
        correction: corrections.get(source),
        directions,
        onChange: (correction) => keep(source, correction),
      });
    });
    fill("drafts", ...editors);
    byId("draft-guide").hidden = !lines.length;
    drawCount();
  });

  keepField(
    "text",
    model.examples
      .slice(0, 3)
      .map((example) => example.source)
      .join("\n"),
    () => {},
  );
  byId("draft").onclick = translate;
  byId("text").onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) translate();
  };
  byId("download-translation").onclick = () => {
    const targets = lines.map(({ source, draft }) => corrections.get(source)?.target ?? draft.translation);
    downloadText(`translation.${model.target}.txt`, targets.map((target) => `${target}\n`).join(""));
  };
  byId("download-confirmed").onclick = () => {
    const rows = confirmed().map(([source, { target }]) => [source, target].map((side) => side.replaceAll("\t", " ")));
    downloadText("confirmed.tsv", rows.map((row) => `${row.join("\t")}\n`).join(""));
  };
  byId("forget").onclick = () => {
    if (!confirm("Remove all your corrections from this browser?")) return;
    corrections.clear();
    store(storageName, []);
    translate();
  };
  drawCount();
  return {
    show: () => {
      if (!lines.length) translate();
    },
  };
}
