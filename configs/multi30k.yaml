# Multi30k German-English, tokenised and lowercased. Fetch it first with scripts/download-multi30k.
model:
  train: {source: ../corpora/multi30k/train.de, target: ../corpora/multi30k/train.en}
text: tokenized
dev: {source: ../corpora/multi30k/dev.de, references: [../corpora/multi30k/dev.en]}
test: {source: ../corpora/multi30k/test.de, references: [../corpora/multi30k/test.en]}
