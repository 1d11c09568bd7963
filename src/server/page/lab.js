// What the parts of the page share: the model, and the visitor's weights with their sliders.

/** A part of the page. `show` is called when it is opened, and when the weights or the window's width change. @typedef {{show: () => void}} Part */

class Lab {
  /** @param {Model} model @param {() => void} onWeights Is called after the weights change. */
  constructor(model, onWeights) {
    this.model = model;
    this.onWeights = onWeights;
    this.meanings = plainLabels(model.labels);
    /** Weights are kept for this model only. */
    this.storageName = `weights ${model.name} ${model.labels}`;
    this.weights = stored(this.storageName, model.weights);
    /** @type {Directions} */
    this.directions = {
      source: directionOf(model.examples.map((example) => example.source)),
      target: directionOf(model.examples.map((example) => example.reference)),
    };

    const { weights, noisy_channel: noisyChannel } = model;
    byId("own-weights").onclick = () => this.setWeights(weights);
    byId("noisy-channel").hidden = !noisyChannel;
    if (noisyChannel) byId("noisy-channel").onclick = () => this.setWeights(noisyChannel);
    this.drawSliders();
  }

  /** @param {number[]} weights */
  setWeights(weights) {
    this.keepWeights(weights);
    this.drawSliders();
  }

  /** @param {number[]} weights */
  keepWeights(weights) {
    this.weights = weights;
    store(this.storageName, weights);
    this.onWeights();
  }

  drawSliders() {
    const { labels, frozen } = this.model;
    const largest = Math.max(0, ...this.weights.filter((_, column) => !frozen[column]).map(Math.abs));
    // The weights whose effect is easiest to see come first.
    const leading = ["LM", "WordPenalty", "Distortion", "TranslationModel"].flatMap((kind) =>
      [...labels.keys()].filter((column) => labels[column].startsWith(kind)),
    );
    const columns = [...new Set([...leading, ...labels.keys()])];
    const { element } = weightControls({
      labels: columns.map((column) => labels[column]),
      weights: columns.map((column) => this.weights[column]),
      reach: Math.max(1, Math.ceil(1.5 * largest)),
      onInput: (row, weight) => this.keepWeights(this.weights.with(columns[row], weight)),
    });
    fill("sliders", element);
  }
}

/** @param {string} name @param {string} text */
const downloadText = (name, text) => download(name, new Blob([text], { type: "text/plain;charset=utf-8" }));
