# What is each feature worth? Starts from the noisy channel, in which every weight but those of the
# language model and p(f|e) is 0, and frees one more feature in each row.
model:
  train: {source: ../corpora/demo/train.de, target: ../corpora/demo/train.en, recipe: standard}
dev: {source: ../corpora/demo/dev.de, references: [../corpora/demo/dev.en, ../corpora/demo/dev.2.en]}
test: {source: ../corpora/demo/test.de, references: [../corpora/demo/test.en, ../corpora/demo/test.2.en]}
tuning: {start: noisy-channel}

repeats: 3
variants:
  noisy channel:
    tuning.max_iterations: 0
  + word count:
    tuning.freeze: [Distortion0, "TranslationModel0[2]", "TranslationModel0[1]", "TranslationModel0[3]", PhrasePenalty0, LexicalReordering0]
  + distortion:
    tuning.freeze: ["TranslationModel0[2]", "TranslationModel0[1]", "TranslationModel0[3]", PhrasePenalty0, LexicalReordering0]
  + p(e|f):
    tuning.freeze: ["TranslationModel0[1]", "TranslationModel0[3]", PhrasePenalty0, LexicalReordering0]
  + lexical weights:
    tuning.freeze: [PhrasePenalty0, LexicalReordering0]
  + phrase count:
    tuning.freeze: [LexicalReordering0]
  + reordering model:
    tuning.freeze: []
