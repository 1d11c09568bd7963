version: 1
text:
  source: raw
  target: raw
truecaser: truecaser.stage-dfe84654430abec6.bin
distortion_limit: 6
features:
- type: reordering
- type: distortion
- type: language-model
  path: lm.stage-62dcb706d0bd4d57.bin
- type: word-count
- type: phrase-count
- type: phrase-table
  path: phrase-table.stage-87a7fcbe119e68ea.bin
- type: unknown-words
