version: 1
text:
  source: raw
  target: raw
truecaser: truecaser.stage-975877505cc8bb8f.bin
word_forms: word-forms.stage-9ed7f2dc7b527294.bin
distortion_limit: 6
beam: 30
features:
- type: reordering
  start:
  - 0.05
  - 0.0
  - 0.1
  - 0.1
  - -0.05
  - 0.1
- type: distortion
  start:
  - 0.2
- type: language-model
  path: language-model.stage-5fef0d6a511ccf4f.bin
  start:
  - 0.4
- type: word-count
  start:
  - -0.5
- type: phrase-count
  start:
  - 0.25
- type: phrase-table
  path: phrase-table.stage-84d5bfd8859fa851.bin
  start:
  - 0.45
  - 0.2
  - 0.3
  - 0.4
- type: unknown-words
  start:
  - 1.0
- type: rare-pairs
- type: class-model
  path: class-model.stage-5b0ec34c3226425b.bin
- type: operation-model
  path: operation-model.stage-5364162b2ab72ee2.bin
- type: network
  path: network.stage-910adace6567b8a8.bin
- type: reordering-rules
  path: reordering-rules.stage-5bd37d048c4b231f.bin
- type: memory
  path: memory.stage-261ba0c27dbd01e7.bin
- type: language-model
  path: language-model.stage-5fef0d6a511ccf4f.bin
