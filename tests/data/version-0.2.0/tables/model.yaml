version: 1
distortion_limit: 3
features:
  - type: distortion
  - {type: language-model, path: lm.arpa}
  - type: word-count
  - {type: phrase-table, path: phrase-table, scores: 2} # p(f|e) and p(e|f)
  - type: unknown-words
