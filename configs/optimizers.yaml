# MERT against PRO against MIRA on the demo corpus, with three seeds each. The model is trained once.
model:
  train: {source: ../corpora/demo/train.de, target: ../corpora/demo/train.en, recipe: standard}
dev: {source: ../corpora/demo/dev.de, references: [../corpora/demo/dev.en, ../corpora/demo/dev.2.en]}
test: {source: ../corpora/demo/test.de, references: [../corpora/demo/test.en, ../corpora/demo/test.2.en]}
tuning: {start: noisy-channel}

repeats: 3
variants:
  MERT: {tuning.optimizer: mert}
  PRO: {tuning.optimizer: pro}
  MIRA: {tuning.optimizer: mira}
