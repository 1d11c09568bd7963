"""Completing what a user has typed."""

import beamtune


def test_a_prefix_may_end_inside_a_word(model):
    completion = beamtune.Translator(model).complete("Der Hund schläft.", "The do")
    assert completion.translation.text.startswith("The dog ")
    assert completion.translation.words[1].origin == "prefix"
    assert completion.alternatives[0].text == "g"
