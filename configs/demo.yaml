# Trains on a small German-English corpus, tunes the weights and scores a test set, in a few seconds.
model:
  train:
    source: ../corpora/demo/train.de
    target: ../corpora/demo/train.en
    recipe: standard   # 14 weights to follow by hand; without this line the model translates better

text: raw   # ordinary sentences in, ordinary sentences out

dev:
  source: ../corpora/demo/dev.de
  references: [../corpora/demo/dev.en, ../corpora/demo/dev.2.en]
test:
  source: ../corpora/demo/test.de
  references: [../corpora/demo/test.en, ../corpora/demo/test.2.en]

tuning:
  optimizer: mert
  metric: bleu
  start: noisy-channel   # the language model and p(f|e) at weight 1, all else at 0

seed: 1
