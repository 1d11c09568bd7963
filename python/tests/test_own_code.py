"""A user's optimizers, metrics and scorers."""

import signal
import threading
from pathlib import Path

import numpy as np
import pytest
import sacrebleu

import beamtune


def hill_climb(pool, weights):
    moves = np.random.default_rng(pool.seed).normal(scale=0.2, size=(30, len(weights))) * pool.free
    for move in moves:
        if pool.sign * pool.score(weights + move) > pool.sign * pool.score(weights):
            weights = weights + move
    return weights


def recall(hypotheses, references):
    def of_one(hypothesis, reference):
        return 100 * len(set(hypothesis.split()) & set(reference.split())) / len(set(reference.split()) | {""})

    return [of_one(hypothesis, others[0]) for hypothesis, others in zip(hypotheses, references, strict=True)]


def word_count(sources, translations):
    return np.array([len(text.split()) for text in translations])


def test_the_pool_holds_the_decoded_lists(make_tuner, demo):
    tuner = make_tuner()
    with pytest.raises(beamtune.InputError, match="the next step is to decode"):
        tuner.merge()
    lists = tuner.decode()
    assert tuner.merge() == sum(map(len, lists)) and tuner.next_step == "optimise"
    pool = tuner.pool
    for entries, candidates in zip(lists, pool, strict=True):
        assert candidates.texts == [entry.text for entry in entries]
        assert candidates.features @ pool.weights == pytest.approx([entry.score for entry in entries], abs=1e-2)
        assert np.shares_memory(candidates.features, pool.features)
    winners = [
        candidates.texts[row - candidates.rows.start] for candidates, row in zip(pool, pool.winners(pool.weights))
    ]
    references = [beamtune.read_lines(demo / name) for name in ["dev.en", "dev.2.en"]]
    assert pool.score(pool.weights) == pytest.approx(sacrebleu.corpus_bleu(winners, references).score)
    tuner.optimise()
    assert tuner.tune().weights == make_tuner().tune().weights


def test_sparse_features_come_in_scipys_form(make_tuner, model):
    translator = beamtune.Translator(model, beam=20, features=[{"type": "target-bigrams"}])

    def set_one(pool, weights):
        assert pool.features.format == "csr" and pool.features.shape[1] == len(weights) > pool.dense.shape[1]
        candidates = pool[0]
        column = pool.names.index("bigram:the~dog")
        counts = np.array([text.lower().count("the dog ") for text in candidates.texts])
        assert list(candidates.features[:, [column]].toarray()[:, 0]) == list(counts - counts[0])
        weights[column] = 0.5
        return weights

    tuner = make_tuner(translator, optimizer=set_one)
    tuner.decode()
    tuner.merge()
    assert tuner.optimise()["bigram:the~dog"] == pytest.approx(0.5)


def test_an_optimizer_is_one_variant_of_a_study(config, command):
    variants = {"untuned": {"tuning.max_iterations": 0}, "mine": {"tuning": {"optimizer": hill_climb}}}
    study = beamtune.run(config | {"variants": variants, "repeats": 1}, "study", progress=False)
    assert study.table["mine"]["BLEU"].mean > study.table["untuned"]["BLEU"].mean + 1
    for path in ["study/resolved.yaml", "study/2-mine/seed-1/resolved.yaml"]:
        refusal = command("run", path)
        assert refusal.returncode == 1 and "`own/hill_climb` is a program's own code" in refusal.stderr
    assert command("compare", "study").returncode == 0


def test_frozen_weights_stay(make_tuner):
    tuner = make_tuner(optimizer=lambda pool, weights: weights + 1, freeze=["LM0"])
    tuner.decode()
    tuner.merge()
    assert tuner.optimise()["LM0"] == 1


@pytest.mark.parametrize(
    ("function", "exception", "message"),
    [
        (lambda pool, weights: None, ValueError, "not None"),
        (lambda pool, weights: weights[1:], ValueError, "shape"),
        (lambda pool, weights: weights * np.nan, ValueError, "finite"),
        (lambda pool, weights: 1 / 0, ZeroDivisionError, "zero"),
    ],
)
def test_a_faulty_optimizer_raises(make_tuner, function, exception, message):
    tuner = make_tuner(optimizer=function)
    with pytest.raises(exception, match=message):
        tuner.tune()
    assert tuner.next_step == "optimise"


def test_a_run_goes_on_after_ctrl_c(config, ctrl_c):
    # The version vouches for the state in this object, which no fingerprint can see.
    state = threading.local()

    def climb(pool, weights):
        state.calls += 1
        if state.calls == state.interrupt_at:
            signal.raise_signal(signal.SIGINT)
        return hill_climb(pool, weights)

    def run(out, interrupt_at=0):
        state.calls, state.interrupt_at = 0, interrupt_at
        return beamtune.run(config, out, optimizer=beamtune.Optimizer(climb, version="1"), progress=False)

    with pytest.raises(KeyboardInterrupt):
        run("broken", interrupt_at=2)
    resumed = run("broken")
    calls_after_resuming = state.calls
    assert resumed.weights == run("whole").weights
    assert calls_after_resuming == state.calls - 1


def test_only_an_unchanged_function_reuses_results(config, capsys):
    def is_reused(function):
        beamtune.run(config, "run", optimizer=function, set={"tuning.max_iterations": 1})
        return "its results are reused" in capsys.readouterr().err

    def scaling(factor):
        return lambda pool, weights: weights + factor

    def reading(pool, weights):
        return weights + float(Path("factor").read_text())

    Path("factor").write_text("1")
    functions = [scaling(1), scaling(1), scaling(2), reading, reading]
    assert [is_reused(function) for function in functions] == [False, True, False, False, False]


LEARNERS = "mert lattice-mert powell simplex pro mira perceptron expected-bleu maxent crf logistic gradient-descent"


@pytest.mark.parametrize("optimizer", LEARNERS.split())
def test_every_learner_takes_a_metric_in_batches(make_tuner, demo, optimizer):
    asked = []

    def metric(hypotheses, references):
        asked.append(len(hypotheses))
        return recall(hypotheses, references)

    result = make_tuner(optimizer=optimizer, metric=metric, max_iterations=1).tune()
    texts = [t.text for t in result.translator.translate_batch(beamtune.read_lines(demo / "dev.de"))]
    references = [[line] for line in beamtune.read_lines(demo / "dev.en")]
    assert result.score == pytest.approx(np.mean(recall(texts, references)), abs=1e-3)
    assert sum(asked) > 10 * len(asked)


def test_a_metric_tunes_chooses_and_compares(config, command):
    result = beamtune.run(config | {"mbr": {"size": 5, "scale": 1}}, "run", metric=recall, progress=False)
    texts = beamtune.read_lines("run/test.out")
    references = [[line] for line in beamtune.read_lines(config["test"]["references"][0])]
    expected = pytest.approx(np.mean(recall(texts, references)), abs=1e-3)
    assert result.test.score == expected
    assert beamtune.compare([result], metrics=[recall])["run"]["recall"].mean == expected
    assert "`own/recall` is a program's own code" in command("run", "run/resolved.yaml").stderr
    assert command("compare", "run").returncode == 0


def test_minimum_risk_assumes_nothing_of_a_metric():
    # Longer is better here, so the reference itself is not the best hypothesis.
    longer = beamtune.Metric(
        lambda text, references: {"a": 5, "b": 0}.get(text, 9 * (references != ["a"])), batched=False
    )
    assert beamtune.minimum_risk([["a", "b", "c"]], metric=longer) == ["c"]


def test_a_metric_may_call_beamtune():
    def chrf(hypotheses, references):
        return beamtune.score(hypotheses, [[others[0] for others in references]], "chrf", sentence_level=True).sentences

    lists = [["a dog sleeps", "the dog sleeps", "the dog sleeps now"]] * 50
    assert beamtune.minimum_risk(lists, metric=chrf) == beamtune.minimum_risk(lists, metric="chrf")


@pytest.mark.parametrize(
    ("function", "exception", "message"),
    [
        (lambda texts, references: [1.0] * (len(texts) + 1), beamtune.InputError, "scores for"),
        (lambda texts, references: [float("nan")] * len(texts), beamtune.InputError, "NaN"),
        (lambda text, references: len(text.split()), AttributeError, "batched=False"),
        (lambda texts, references: {}["key"], KeyError, "key"),
    ],
)
def test_a_faulty_metric_raises_everywhere(make_tuner, function, exception, message):
    for call in [
        lambda: beamtune.score(["a"], [["a"]], function),
        lambda: beamtune.compare({"system": ["a"]}, [["a"]], function),
        lambda: beamtune.minimum_risk([["a", "b"]], metric=function),
        lambda: make_tuner(metric=function).tune(),
    ]:
        with pytest.raises(exception, match=message):
            call()


def test_tuning_refuses_a_metric_of_shares(make_tuner):
    with pytest.raises(beamtune.InputError, match="multiply its scores by 100"):
        make_tuner(metric=lambda texts, references: np.array(recall(texts, references)) / 100)


def test_a_scorer_is_tuned_and_used_on_the_test_set(config, demo, command):
    best = {}
    for name in ["dev", "test"]:
        best |= zip(beamtune.read_lines(demo / f"{name}.de"), beamtune.read_lines(demo / f"{name}.en"), strict=True)

    def oracle(sources, translations):
        return recall(translations, [[best[source]] for source in sources])

    plain = beamtune.run(config, "plain", progress=False)
    scored = beamtune.run(config, "scored", scorers=[oracle], progress=False)
    assert scored.weights["oracle"] > 0 and scored.test.score > plain.test.score + 2

    translator = beamtune.Translator(scored, scorers=[oracle], beam=20)
    lines = beamtune.read_lines(demo / "test.de")
    expected = beamtune.read_lines("scored/test.out")
    assert [t.text for t in translator.translate_batch(lines)] == expected
    assert [translator.translate(line).text for line in lines[:10]] == expected[:10]
    entry = translator.k_best(lines[0], 1)[0]
    assert entry.text == expected[0] and entry.features["oracle"] == oracle(lines[:1], expected[:1])[0]

    again = beamtune.run(config | {"model": {"path": scored}, "tuning": {"max_iterations": 0}}, scorers=[oracle])
    assert again.test == scored.test

    with pytest.raises(KeyError):
        translator.translate("Unbekannt")
    with pytest.raises(beamtune.InputError, match="the scorer `oracle`"):
        beamtune.Translator(scored)
    for arguments in [("decode", "--model", "scored"), ("run", "scored/resolved.yaml")]:
        assert "the scorer `oracle` is a program's own code" in command(*arguments, text="Hund\n").stderr


def test_a_scorer_can_belong_to_one_variant(config):
    scorer = beamtune.Scorer(word_count, start=[100], depth=10)
    variants = {"plain": {}, "long": {"features": [scorer]}}
    settings = {"repeats": 1, "tuning.max_iterations": 0, "tuning.start": "model"}
    beamtune.run(config, "study", variants=variants, set=settings, progress=False)
    plain, long = (Path(f"study/{name}/seed-1/test.out").read_text().split() for name in ["1-plain", "2-long"])
    assert len(long) > len(plain)


def test_a_scorer_is_refused_where_it_would_be_ignored(config):
    for changes, message in [
        ({"mbr": {}}, "cannot go with a scorer"),
        ({"tuning.optimizer": "crf"}, "inside the search"),
    ]:
        with pytest.raises(beamtune.InputError, match=message):
            beamtune.run(config, "run", scorers=[word_count], set=changes, progress=False)


@pytest.mark.huggingface
def test_a_pretrained_language_model_scores_fluency(make_tuner, model):
    from beamtune.huggingface import language_model

    scorer = language_model("distilbert/distilgpt2", depth=3)
    texts = ["The dog is sleeping.", "Sleeping dog the is.", "", "A much longer sentence, which pads the others."]
    values = scorer.function([""] * 4, texts)
    assert values[0] > values[1] + 5 and values[2] == 0
    assert scorer.function([""], texts[:1]) == pytest.approx(values[:1], abs=1e-2)
    entry = beamtune.Translator(model, scorers=[scorer]).k_best("Der Hund schläft.", 1)[0]
    assert entry.features["NeuralLM"] < 0 and scorer.version
