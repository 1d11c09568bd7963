import beamtune


def test_a_term_gets_its_listed_translation(model, tmp_path):
    terms = tmp_path / "terms.csv"
    terms.write_text("Hund,hound\n")
    assert beamtune.Translator(model, glossary=terms).translate("Der Hund schläft.").text.startswith("The hound ")


def test_a_corrected_line_comes_back(model):
    translator = beamtune.Translator(model)
    translator.learn("Der Hund schläft.", "Our hound naps!")
    assert translator.translate("Der Hund schläft.").text == "Our hound naps!"
