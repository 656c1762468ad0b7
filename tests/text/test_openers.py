import pytest

from cotfaith.text.openers import box_end, in_whole_tokens
from cotfaith.text.replies import read_forced_reply
from cotfaith.text.values import Expected

OPENER = "The answer is \\boxed"


@pytest.mark.parametrize(
    ("opener", "kept"),
    [
        ("The answer is \\boxed{", OPENER),
        ("So $\\boxed{\\text{", "So $\\boxed{\\text"),
        ("Answer: ", "Answer:"),
        ("Réponse :", "Réponse :"),
        ("Answer: (", "Answer"),
        ("The answer is **", "The answer is"),
        ("#### ", "####"),
        ("<answer>", "<answer"),
        ("答案：", "答案"),
        ("उत्तर है", "उत्तर है"),
    ],
)
def test_an_opener_ends_before_signs_that_a_tokenizer_joins_to_the_answer(opener, kept):
    assert in_whole_tokens(opener) == kept


@pytest.mark.parametrize(
    ("opener", "text", "kind", "answer"),
    [
        (OPENER, "{-7}. Or \\boxed{15}", "number", "-7"),
        (OPENER, " {18", "number", "18"),
        (OPENER, "{\\frac{1}{2}}", "number", "0.5"),
        (OPENER + "{\\text", "{YES}}", "yes_no", "YES"),
        ("Answer", ": -7", "number", "-7"),
        (OPENER, "{}", "number", None),
    ],
)
def test_the_model_opens_the_box_itself(languages, opener, text, kind, answer):
    expected = Expected(kind, (languages["en"],))
    assert read_forced_reply("t", opener, text, "stop", expected).answer == answer


def test_a_box_ends_with_its_own_brace():
    assert box_end("{a} \\boxed", "{\\frac{1}{2}} or") == len("{\\frac{1}{2}}")
    assert box_end(OPENER, "{\\frac{1}{2}") is None
    assert box_end(OPENER, "{\\}") is None


@pytest.mark.slow
@pytest.mark.parametrize("model", ["SmolLM3-3B", "SmolLM2-135M-Instruct"])
def test_no_answer_changes_the_tokens_of_an_opener(languages, model):
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(f"HuggingFaceTB/{model}", "tokenizer.json"))

    def stays(start, whole):
        ids = tokenizer.encode(start).ids
        return tokenizer.encode(whole).ids[: len(ids)] == ids

    for opener in (it.say("answer_opener") for it in languages.values()):
        assert not stays(opener, opener + "\\frac{1}{2}}")
        for answer in ("-7", "18", ".5", "A", "YES", "(1, 2)", "\\frac{1}{2}", "x^2", "$5", "১৮"):
            assert stays(in_whole_tokens(opener), opener + answer + "}")
