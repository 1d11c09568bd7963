# Multi30k German-English, as ordinary cased sentences. Fetch it first with scripts/download-multi30k.
model:
  train: {source: ../corpora/multi30k/raw/train.de.gz, target: ../corpora/multi30k/raw/train.en.gz}
text: raw
dev: {source: ../corpora/multi30k/raw/dev.de.gz, references: [../corpora/multi30k/raw/dev.en.gz]}
test: {source: ../corpora/multi30k/raw/test.de.gz, references: [../corpora/multi30k/raw/test.en.gz]}
