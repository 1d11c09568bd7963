version: 1
text:
  source: tokenized
  target: tokenized
distortion_limit: 3
features:
- type: distortion
- type: language-model
  path: lm0.bin
- type: word-count
- type: phrase-table
  path: phrase-table.bin
  scores: 2
- type: unknown-words
