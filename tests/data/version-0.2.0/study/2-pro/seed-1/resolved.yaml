version: 1
model:
  train:
    source: /old/place/train.de
    target: /old/place/train.en
    tsv: null
    monolingual: []
    word_lists: []
    recipe: standard
    with: []
    without: []
    tags: null
    alignment: null
    alignment_iterations: 4
    max_phrase_length: 2
    lm_order: 2
    max_sentence_length: null
    max_length_ratio: 9.0
    hold_out: 3
    hold_out_seed: 1
    export_moses: null
text:
  source: raw
  target: raw
dev: null
test: null
features: []
weights: {}
search:
  beam: 3
  distortion_limit: null
  table_limit: null
tuning:
  optimizer: pro
  settings: {}
  metric: null
  k_best: 3
  max_iterations: 1
  start: model
  freeze: []
  folds: null
repeats: 1
report:
  sentences: []
  sample: 1
seed: 1
