"""Word alignment from Python."""

import beamtune


def test_align_gives_words_links_and_a_score():
    source = ["Anna, Berlin", "", "Berlin Anna"]
    target = ["Anna, Berlin", "nothing", "Anna Berlin"]
    aligned = beamtune.align(source, target, text="raw", gold=["1-1 2-2 3-3", "", "1-2 2p1"])
    assert aligned.pairs[0].source == ["Anna", ",", "Berlin"]
    assert [str(pair) for pair in aligned.pairs] == ["0-0 1-1 2-2", "", "0-1 1-0"]
    assert aligned.score == beamtune.AlignmentScore(error_rate=0, precision=100, recall=100, pairs=3, gold_base=1)
