# Tunes the ten-phrase model of corpora/tiny, starting from the plain noisy channel.
model:
  path: ../corpora/tiny/model.yaml
text: tokenized
dev: {source: ../corpora/tiny/dev.de, references: [../corpora/tiny/dev.en]}
test: {source: ../corpora/tiny/test.de, references: [../corpora/tiny/test.en]}
tuning: {optimizer: mert, metric: bleu, k_best: 10, start: noisy-channel}
