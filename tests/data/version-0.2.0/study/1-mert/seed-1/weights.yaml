version: 1
LexicalReordering0:
- 0.3
- 0.3
- 0.3
- 0.3
- 0.3
- 0.3
Distortion0: 0.3
LM0: 0.5
WordPenalty0: -1.0
PhrasePenalty0: 0.2
TranslationModel0:
- 0.2
- 0.2
- 0.2
- 0.2
UnknownWordPenalty0: 1.0
