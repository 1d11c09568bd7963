model: {train: {source: train.de, target: train.en, recipe: standard, hold_out: 3, max_phrase_length: 2, lm_order: 2}}
search: {beam: 3}
tuning: {k_best: 3, max_iterations: 1}
report: {sample: 1}
variants:
  mert: {}
  pro: {tuning.optimizer: pro}
