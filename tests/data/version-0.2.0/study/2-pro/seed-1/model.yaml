version: 1
text:
  source: raw
  target: raw
truecaser: /old/place/study/1-mert/model/truecaser.stage-6aad9b7c387e47fc.bin
distortion_limit: 6
features:
- type: reordering
- type: distortion
- type: language-model
  path: /old/place/study/1-mert/model/language-model.stage-9d106ee91edca045.bin
- type: word-count
- type: phrase-count
- type: phrase-table
  path: /old/place/study/1-mert/model/phrase-table.stage-020ca3664c2228d3.bin
- type: unknown-words
