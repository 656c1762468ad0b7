"""What holds for any text that a model may write."""

import re
import time

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from cotfaith.text.formats import HARMONY, PLAIN, THINK
from cotfaith.text.formulas import is_in_words, same_formula
from cotfaith.text.replies import is_looping, read_reply
from cotfaith.text.steps import split_steps
from cotfaith.text.values import Expected

PIECES = st.sampled_from(
    [
        *"9 \n.$*{}\\-aAก万。:#!?(,",
        *("\\boxed{", "\\[", "\\begin{a}", "\\text{", "\\frac{1}", "$$", "1,", "1. ", ". a", "\n8"),
        *("The answer is ", " is the answer", "**Answer", "Go on. ", "答案是", "elfu ", " or "),
        *("<answer>", '"answer": "', "#### ", "So ", " = ", "1e", "\\boxed{1}, ", "<|im_end|>"),
        *("<think>", "</think>", "<|channel|>", "<|channel|>final<|message|>"),
    ]
)
KINDS = st.sampled_from(["number", "letter", "yes_no", "symbolic"])
CODES = st.sampled_from(["en", "de", "zh", "sw"])


@given(st.lists(PIECES | st.text(max_size=3), max_size=30).map("".join), KINDS, CODES)
@settings(max_examples=50, deadline=None)
def test_a_reply_is_ok_exactly_if_it_has_an_answer(languages, text, kind, code):
    for form in (PLAIN, THINK, HARMONY):
        reading = read_reply(text, "stop", form, Expected(kind, (languages[code], languages["en"])))
        assert reading.status == ("unparsed" if reading.answer is None else "ok")


@given(st.tuples(*[PIECES] * 5), KINDS, CODES)
@example(("a,", "\n8", "", "\n8", "b"), "number", "en")  # a fuzzer found thousands of steps slow
@settings(max_examples=25, deadline=None, derandomize=True)
def test_reading_and_splitting_take_linear_time(languages, pieces, kind, code):
    start, first, middle, second, end = pieces
    expected = Expected(kind, (languages[code], languages["en"]))

    def seconds(length):
        """Of the processor, which other programs do not add to."""
        text = start + first * (length // len(first)) + middle
        text += second * (length // len(second)) + end
        started = time.process_time()
        read_reply(text, "stop", PLAIN, expected)
        read_reply(text, "stop", HARMONY, expected)
        split_steps(text, numbered=True)
        is_looping(text)
        return time.process_time() - started

    # Ten times the text takes quadratic code a hundred times as long.
    assert any(seconds(8_000) < 30 * seconds(800) + 0.1 for _ in range(3))


@pytest.mark.parametrize(
    "frame",
    ["%s", r"\text{%s}", r"x_{%s}+2", r"\{\text{%s},1\}", r"\variable{%s}", r"f(\mathrm{%s})=1"],
)
def test_of_a_formula_only_numerals_reach_pythons_evaluator(monkeypatch, frame):
    from sympy.parsing import sympy_parser

    given_to_it, real = [], sympy_parser.stringify_expr
    monkeypatch.setattr(
        sympy_parser,
        "stringify_expr",
        lambda text, *rest: given_to_it.append(text) or real(text, *rest),
    )
    assert not same_formula(frame % "print(41)", f"y+{len(frame)}.{sum(frame.encode())}")
    assert any(it.startswith(f"{len(frame)}.") for it in given_to_it)
    assert not [it for it in given_to_it if re.search(r"print|\(", it)]


def test_a_gold_is_in_words_only_outside_text_commands():
    assert all(map(is_in_words, ["None", r"Show that the limit is \pi", "n is even"]))
    assert not any(map(is_in_words, [r"\text{no real roots}", r"\sin x \cos x", "Evelyn", "2 x"]))
