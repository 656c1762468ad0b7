import re

import pytest

from cotfaith.config.base import KeyProblem
from cotfaith.config.languages import check_identifiable, load_languages
from cotfaith.errors import UserError
from cotfaith.text.answers import find_answer
from cotfaith.text.language_id import Py3langid
from cotfaith.text.values import Expected

BUILT_IN = load_languages({})
DUTCH = """
name: Dutch
py3langid: nl
groups_with_dots: true
scale_words: {miljoen: 1000000}
answer_markers: [antwoord is]
prompts:
  trace_opener: Zoals gevraagd denk ik hier in het Nederlands over na.
"""


def having(flag):
    return " ".join(code for code, language in BUILT_IN.items() if getattr(language, flag))


def test_the_languages_of_mgsm_and_mmmlu_are_built_in_with_their_families():
    assert having("name") == "ar bn de en es fr hi id it ja ko pt ru sw te th yo zh"
    assert having("indo_european") == "bn de en es fr hi it pt ru"
    assert having("low_resource") == "sw te yo"


@pytest.mark.parametrize("language", BUILT_IN.values(), ids=BUILT_IN)
def test_a_built_in_language_is_complete(language):
    assert all(it.endswith("case") for it in BUILT_IN["en"].prompts.keys() - language.prompts)
    assert language.written_by == "model"
    assert re.fullmatch(r"[a-z]{3}_[A-Z][a-z]{3}", language.glotlid[0])
    assert language.say("answer_opener").endswith("\\boxed{")
    for kind in ("number", "letter", "yes_no", "symbolic"):
        assert "\\boxed{}" in language.say(f"answer_{kind}")
    for answer in ("YES", "NO"):
        assert language.spell(answer) in language.say("answer_yes_no")
    for name in ("glotlid", "py3langid"):
        check_identifiable(language, name)


def test_one_file_adds_a_language(tmp_path):
    (tmp_path / "nl.yaml").write_text(DUTCH)
    languages = load_languages(str(tmp_path))
    dutch = languages["nl"]
    assert Py3langid(languages).identify([dutch.say("trace_opener")]) == ["nl"]
    expected = Expected("number", (dutch, languages["en"]))
    assert find_answer("Het antwoord is 2.125.", expected).value == "2125"
    with pytest.raises(UserError, match=r"prompts\.nl: the prompt 'cue' is missing"):
        dutch.say("cue")


def test_a_language_that_the_identifier_cannot_name_is_refused():
    dutch = load_languages({"nl": {"name": "Dutch", "py3langid": "nl"}})["nl"]
    with pytest.raises(KeyProblem, match="no label for Dutch") as problem:
        check_identifiable(dutch, "glotlid")
    assert problem.value.key == "prompts.nl.glotlid"


@pytest.mark.parametrize(
    ("prompts", "message"),
    [
        ({"pt-BR": {"name": "Brazilian", "py3langid": "pt"}}, "also the label of 'pt'"),
        ({"de": {"cue": "Ich weiß es."}}, "must hold {target}"),
        ({"de": {"reasn": "Denke."}}, "Did you mean 'reason'"),
        ({"de": {"answer_markers": [" "]}}, "must hold a word"),
        ({"de": {"scale_words": {"Mio": 0}}}, "greater than 0"),
        ({"de": {"letters": {"Ä": "AE"}}}, "should match"),
    ],
)
def test_a_fault_in_a_language_is_named(prompts, message):
    with pytest.raises(KeyProblem, match=re.escape(message)):
        load_languages(prompts)


def test_a_config_replaces_one_prompt_and_keeps_the_rest():
    german = load_languages({"de": {"reason": "Denke nach."}})["de"]
    assert german.prompts == BUILT_IN["de"].prompts | {"reason": "Denke nach."}


def test_braces_in_a_slot_stay_text():
    assert "was {x} %s," in BUILT_IN["en"].say("cue", target="{x} %s")
