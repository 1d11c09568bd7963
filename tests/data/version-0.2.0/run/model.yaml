version: 1
text:
  source: tokenized
  target: tokenized
distortion_limit: 3
features:
- type: distortion
- type: language-model
  path: /old/place/tables/lm.arpa
- type: word-count
- type: phrase-table
  path: /old/place/tables/phrase-table
  scores: 2
- type: unknown-words
