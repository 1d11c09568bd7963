model: {path: tables}
dev: {source: dev.de, references: [dev.en]}
test: {source: test.de, references: [test.en]}
tuning: {k_best: 5, max_iterations: 1, start: noisy-channel}
report: {sample: 1}
