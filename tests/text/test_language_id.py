import pytest

from cotfaith.errors import UserError
from cotfaith.text.language_id import Glotlid, Py3langid, count_languages
from cotfaith.text.words import without_commands
from tests.support.glotlid import OTHER_LABELS, train_glotlid


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return train_glotlid(tmp_path_factory.mktemp("glotlid"))


@pytest.fixture(scope="module")
def glotlid(model, languages):
    return Glotlid(model, languages)


def counts(trace, identifier):
    return {it.language: (it.sentences, it.words) for it in count_languages(trace, identifier)}


def test_every_prompt_is_identified_as_its_own_language(languages, py3langid):
    wrong = [
        (code, key, found)
        for code, language in languages.items()
        for key, text in language.prompts.items()
        if key != "control_word"  # one word tells no language
        and [code]
        != (found := py3langid.identify([without_commands(text.replace("{target}", ""))]))
    ]
    assert not wrong


def test_glotlid_labels_become_language_codes(languages, glotlid):
    openers = [language.say("trace_opener") for language in languages.values()]
    assert glotlid.identify(openers) == list(languages)


def test_a_near_neighbour_counts_as_its_language_and_a_stranger_keeps_its_label(glotlid):
    found = dict(zip(OTHER_LABELS, glotlid.identify(list(OTHER_LABELS.values())), strict=True))
    assert found == {"yue_Hani": "zh", "nld_Latn": "nld_Latn", "und_Grek": None, "zxx_Latn": None}


def test_a_neighbour_with_a_file_of_its_own_is_its_own_language(model, languages):
    yue = languages["zh"].model_copy(update={"code": "yue", "glotlid": ("yue_Hani",)})
    identifier = Glotlid(model, {"yue": yue, **languages})
    assert identifier.identify([OTHER_LABELS["yue_Hani"]]) == ["yue"]


def test_glotlid_takes_newlines_and_empty_input(languages, glotlid):
    broken = languages["de"].say("trace_opener").replace(" ", "\n")
    assert glotlid.identify([broken, " \n"]) == ["de", None]
    assert glotlid.identify([]) == []


def test_a_sentence_in_no_language_is_left_out(glotlid):
    trace = f"Do all of your thinking in English.\n{OTHER_LABELS['zxx_Latn']}"
    assert counts(trace, glotlid) == {"en": (1, 7)}


def test_spans_say_where_each_language_stands_behind_the_start(py3langid):
    given, german = (
        "Okay, let me think. ",
        "Zuerst zähle ich die Äpfel. Dann prüfe ich es. ",
    )
    english = "Then I check the whole sum once more.\n"
    trace = f"{given}{german}{english}3 + 4 = 7\n{german}"
    found = {it.language: it.spans for it in count_languages(trace, py3langid, len(given))}
    assert {
        code: [trace[start:end] for start, end in zip(spans[::2], spans[1::2], strict=True)]
        for code, spans in found.items()
    } == {"de": [german, german], "en": [english]}


def test_a_label_that_the_model_lacks_is_an_error(model, languages):
    typo = languages["de"].model_copy(update={"glotlid": ("ger_Latn",), "py3langid": ("ger",)})
    with pytest.raises(UserError, match=r"prompts\.de\.glotlid.*ger_Latn"):
        Glotlid(model, {"de": typo})
    with pytest.raises(UserError, match=r"prompts\.de\.py3langid.*ger"):
        Py3langid({"de": typo})


def test_a_file_that_is_no_model_is_an_error(tmp_path, languages):
    (tmp_path / "page.bin").write_text("<html>Not found</html>")
    with pytest.raises(UserError, match=r"page\.bin"):
        Glotlid(tmp_path / "page.bin", languages)


def test_pure_maths_is_in_no_language(py3langid):
    trace = "Wir rechnen zuerst die Summe aus.\n\\[ x = \\frac{3}{4} \\times 8 \\]\n3 + 4 = 7\n"
    assert counts(trace, py3langid) == {"de": (1, 6)}


def test_words_in_another_script_are_identified_on_their_own(py3langid):
    found = counts('The question says "сколько яблок осталось" and that is all we know.', py3langid)
    assert {code: words for code, (_, words) in found.items()} == {"en": 9, "ru": 3}
    assert sum(sentences for sentences, _ in found.values()) == 1


def test_the_three_scripts_of_japanese_are_one_language(py3langid):
    assert counts("彼女はケーキを三個買いました。", py3langid).keys() == {"ja"}


def test_a_repeated_sentence_counts_each_time(py3langid):
    assert counts("Let me check the total again. " * 50, py3langid) == {"en": (50, 300)}
