"""The module gives what the command and sacreBLEU give."""

import io
import json
import multiprocessing
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import sacrebleu

import beamtune


def test_importing_needs_no_numpy():
    code = "import sys, beamtune; beamtune.score(['a'], [['a']], 'chrf'); print({'numpy', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_command_has_its_exit_statuses(command):
    assert command("--version").stdout == f"beamtune {beamtune.__version__}\n"
    assert command("decode", "--model", "missing").returncode == 1
    assert command("nonsense").returncode == 2


def test_ctrl_c_ends_the_command_at_once(command, model, ctrl_c):
    arguments = [command.program, "decode", "--model", model]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"Der Hund.\n")
        process.stdin.flush()
        assert process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT


def test_ctrl_c_stops_a_run_that_can_go_on(config, ctrl_c, monkeypatch):
    class Interrupter(io.StringIO):
        def write(self, text):
            if text.startswith("iteration"):
                signal.raise_signal(signal.SIGINT)
            return super().write(text)

    config["tuning"]["max_iterations"] = 8
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(sys, "stderr", Interrupter())
        beamtune.run(config, "broken")
    assert not Path("broken/summary.json").exists()
    assert beamtune.run(config, "broken").weights == beamtune.run(config, "whole").weights


def test_cluster_jobs_run_the_installed_command(config, command, monkeypatch):
    # This Slurm has no jobs, accepts a trial submission, and refuses a real one.
    sbatch = 'case "$*" in *job.sh*) echo "sbatch: error: Invalid account: $*" >&2; exit 1;; esac'
    for name, script in {"sbatch": sbatch, "squeue": "", "scancel": ""}.items():
        Path(name).write_text(f"#!/bin/sh\n{script}\n")
        Path(name).chmod(0o755)
    monkeypatch.setenv("PATH", str(Path.cwd()))
    with pytest.raises(beamtune.InputError, match=f"job.sh {re.escape(str(command.program))} "):
        beamtune.run(config | {"cluster": {"shards": 2}}, progress=False)


def test_a_dict_runs_as_the_command_runs_its_file(config, command):
    result = beamtune.run(config, "python", progress=False)
    Path("same.yaml").write_text(json.dumps(config, default=str))
    assert command("run", "same.yaml", "--out", "command").returncode == 0
    for name in ["weights.yaml", "test.out"]:
        assert (result.folder / name).read_text() == Path("command", name).read_text()
    assert result.weights == beamtune.Translator(result).weights
    assert result.test.score == beamtune.score(result.folder / "test.out", config["test"]["references"]).score
    assert "<iframe" in result._repr_html_()


def test_lines_batches_and_threads_agree_with_the_command(model, demo, command):
    translator = beamtune.Translator(model)
    lines = beamtune.read_lines(demo / "test.de")
    expected = command("decode", "--model", model, "--input", demo / "test.de").stdout.splitlines()
    assert [translation.text for translation in translator.translate_batch(iter(lines))] == expected
    with ThreadPoolExecutor(2) as threads:
        assert [translation.text for translation in threads.map(translator.translate, lines)] == expected


def test_a_translation_knows_its_source_and_stays_text_in_html(model):
    line = "Der Hund schläft <script>."
    translation = beamtune.Translator(model, confidence=True).translate(line)
    dog = next(word for word in translation.words if word.text == "dog")
    assert [line[start:end] for start, end in dog.source] == ["Hund"]
    assert dog.origin == "table" and 0 < dog.confidence <= 1
    assert any("Hund" in phrase.source and "dog" in phrase.target for phrase in translation.phrases)
    assert "<script>" in translation.text and "<script>" not in translation._repr_html_()


def test_lists_lattices_and_explanations_agree(model):
    translator = beamtune.Translator(model)
    line = "Er isst einen Apfel."
    entries = translator.k_best(line, 5)
    for entry in entries:
        total = sum(translator.weights[name] * value for name, value in entry.features.items())
        assert entry.score == pytest.approx(total, abs=1e-3)
    assert entries[0].text == translator.translate(line).text == translator.explain(line).best.text
    assert translator.explain(line, entries[1].text).verdict == "model_error"
    assert beamtune.rerank([entries[::-1]], translator.weights) == [entries[0].text]
    lattice = translator.lattice(line)
    assert sum(arc.posterior for arc in lattice.arcs if arc.start == 0) == pytest.approx(1)
    assert len(lattice.pruned(0.1).arcs) < len(lattice.arcs) and lattice.dot().startswith("digraph")


def test_a_k_best_file_is_reranked():
    Path("lists").write_text("0 ||| a dog ||| F0= -1 ||| -1\n0 ||| the dog ||| F0= -2 ||| -2\n")
    Path("weights.yaml").write_text("F0: -1\n")
    assert beamtune.rerank("lists") == ["a dog"]
    assert beamtune.rerank("lists", "weights.yaml") == ["the dog"]


def test_weights_can_be_changed_and_saved(model):
    changed = beamtune.Translator(model).with_weights({"LM0": 0.25, "TranslationModel0": [1, 2, 3, 4]})
    changed.save_weights("weights.yaml")
    assert beamtune.Translator(model, weights=Path("weights.yaml")).weights == changed.weights
    assert changed.weights["TranslationModel0[2]"] == 3


@pytest.mark.parametrize("metric", ["bleu", "chrf", "ter"])
def test_scores_equal_sacrebleu(demo, metric):
    hypotheses = beamtune.read_lines(demo / "test.2.en")
    references = [beamtune.read_lines(demo / "test.en")]
    expected = getattr(sacrebleu, f"corpus_{metric}")(hypotheses, references).score
    assert beamtune.score(hypotheses, references, metric=metric).score == pytest.approx(expected, abs=1e-9)


def test_settings_have_sacrebleus_names():
    hypotheses, references = ["The dog, it sleeps here."], [["the dog sleeps here."]]
    expected = sacrebleu.corpus_bleu(hypotheses, references, lowercase=True, tokenize="char").score
    assert beamtune.score(hypotheses, references, lowercase=True, tokenize="char").score == pytest.approx(expected)


def test_minimum_risk_equals_brute_force(demo):
    lines = beamtune.read_lines(demo / "test.en")
    lists = [lines[start : start + 12] + [lines[start + 3]] for start in range(0, 48, 12)]
    # So many unrelated texts are compared in another way than a few.
    lists.append(beamtune.read_lines(demo / "train.de")[::10][:70])
    chrf = sacrebleu.CHRF()

    def expected(texts):
        return max(texts, key=lambda text: sum(chrf.sentence_score(text, [other]).score for other in texts))

    assert beamtune.minimum_risk(lists, metric="chrf") == [expected(texts) for texts in lists]
    assert beamtune.minimum_risk([["a b", "c d", "c d e"]], [[0, -9, -9]], "chrf") == ["a b"]


def test_minimum_risk_looks_at_every_sample():
    samples = [str(number) * 3 for number in range(300)] + [f"the dog sleeps {number}" for number in range(200)]
    assert beamtune.minimum_risk([samples], metric="chrf")[0].startswith("the dog")


def test_lines_can_be_compared_and_combined(demo):
    first, second = beamtune.read_lines(demo / "test.en"), beamtune.read_lines(demo / "test.2.en")
    table = beamtune.compare({"<b>": second, "same": first, "runs": [first, second]}, [first], "bleu")
    assert table["same"]["BLEU"].mean == pytest.approx(100) and len(table["runs"]["BLEU"].runs) == 2
    assert "<b>" in str(table) and "<b>" not in table._repr_html_()
    systems = [["a dog sleeps there"], ["the dog sleeps here"], ["the cat sleeps there"]]
    assert beamtune.combine(systems, text="tokenized").translations == ["the dog sleeps there"]


def test_mistakes_raise_the_usual_exceptions(model, config):
    translator = beamtune.Translator(model)
    cases = [
        (FileNotFoundError, "missing", lambda: beamtune.Translator("missing")),
        (FileNotFoundError, "missing", lambda: beamtune.run("missing.yaml")),
        (ValueError, "k_best", lambda: beamtune.run(config, set={"tuning.kbest": 3})),
        (beamtune.InputError, "nearest is `bleu`", lambda: beamtune.score(["a"], [["a"]], "blue")),
        (beamtune.InputError, "2", lambda: beamtune.score(["a", "b"], [["a"]])),
        (beamtune.InputError, "LM0", lambda: translator.with_weights({"LM": 1})),
        (TypeError, r"\[lines\]", lambda: beamtune.score(["a dog"], ["a dog"])),
        (TypeError, "not one string", lambda: translator.translate_batch("Der Hund")),
        (TypeError, "not one string", lambda: beamtune.minimum_risk(["a dog", "the dog"])),
        (TypeError, "lower_case", lambda: beamtune.score(["a"], [["a"]], lower_case=True)),
        (TypeError, "seed", lambda: beamtune.run(config | {"seed": len})),
    ]
    for exception, message, call in cases:
        with pytest.raises(exception, match=message):
            call()


def test_a_forked_process_can_work_too():
    arguments = (["a b c", "d e f"], [["a b c", "d e x"]], "chrf")
    expected = beamtune.score(*arguments)
    with multiprocessing.get_context("fork").Pool(1) as processes:
        assert processes.apply_async(beamtune.score, arguments).get(60) == expected
