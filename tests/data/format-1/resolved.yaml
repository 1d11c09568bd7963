version: 1
model:
  train:
    source: null
    target: null
    tsv: c.tsv
    monolingual: []
    alignment: null
    alignment_iterations: 4
    max_phrase_length: 7
    lm_order: null
    max_sentence_length: null
    max_length_ratio: 9.0
    hold_out: null
    hold_out_seed: null
    export_moses: null
text:
  source: raw
  target: raw
dev:
  source: null
  references: []
  tsv: d.tsv
test:
  source: null
  references: []
  tsv: t.tsv
features: []
weights: {}
search:
  beam: 3
  distortion_limit: null
  table_limit: null
tuning:
  optimizer: mert
  settings: {}
  metric: null
  k_best: 5
  max_iterations: 25
  start: model
  freeze: []
  folds: null
repeats: 1
report:
  sentences: []
  sample: 10
seed: 1
