version: 1
text:
  source: raw
  target: raw
truecaser: model/truecaser.stage-44757d36ac9111a3.bin
distortion_limit: 6
features:
- type: reordering
- type: distortion
- type: language-model
  path: model/lm.stage-bdacffbdb461762f.bin
- type: word-count
- type: phrase-count
- type: phrase-table
  path: model/phrase-table.stage-3600df03b2a0e23d.bin
- type: unknown-words
