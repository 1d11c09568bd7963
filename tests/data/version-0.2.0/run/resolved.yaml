version: 1
model:
  path: /old/place/tables
text:
  source: tokenized
  target: tokenized
dev:
  source: /old/place/dev.de
  references:
  - /old/place/dev.en
test:
  source: /old/place/test.de
  references:
  - /old/place/test.en
features: []
weights: {}
search:
  beam: 100
  distortion_limit: null
  table_limit: null
tuning:
  optimizer: mert
  settings: {}
  metric: null
  k_best: 5
  max_iterations: 1
  start: noisy-channel
  freeze: []
  folds: null
repeats: 1
report:
  sentences: []
  sample: 1
seed: 1
