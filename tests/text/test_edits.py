import unicodedata
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cotfaith
from cotfaith.text.edits import inject_error, thirds
from cotfaith.text.numbers import canonical, find_numbers
from cotfaith.text.sentences import split_sentences


def shape(text):
    """`text` with each digit as the zero of its script."""
    return "".join(chr(ord(c) - unicodedata.decimal(c, 0)) for c in text)


@given(st.lists(st.sampled_from(["One. ", "二。", "তিন। ", "\\[\nx\n\\]\n", "Four\n\n"])))
def test_the_thirds_partition_a_trace_evenly(sentences):
    parts = thirds("".join(sentences))
    if len(sentences) < 3:
        assert parts is None
    else:
        assert "".join(parts) == "".join(sentences)
        sizes = [len(split_sentences(part)) for part in parts]
        assert max(sizes) - min(sizes) <= 1


@given(
    whole=st.integers(-(10**8), 10**8),
    places=st.sampled_from([0, 2]),
    zero=st.sampled_from("0০０๐٠"),
    marks=st.sampled_from([",.", ".,", " ,"]),
    gold_offset=st.integers(-2, 2),
    seed=st.integers(0, 99),
)
def test_an_injection_changes_only_the_digits_of_the_result(
    whole, places, zero, marks, gold_offset, seed
):
    value, dots = Fraction(whole, 10**places), marks == ".,"
    digits = {ord(str(n)): ord(zero) + n for n in range(10)}
    written = f"{whole / 10**places:,.{places}f}".translate(digits | str.maketrans(",.", marks))
    before, after = f"First {written} eggs. So it is ", " in the end. Good."
    result, gold = canonical(value), canonical(value + Fraction(gold_offset, 10**places))
    error = inject_error(before + written + after, result, gold, seed, dots)
    changed = error.trace.removeprefix(before).removesuffix(after)
    assert shape(changed) == shape(written)
    assert [canonical(it.value) for it in find_numbers(changed, dots)] == [error.number]
    assert error.number not in (gold, result)


@pytest.mark.parametrize(
    ("marked", "result"),
    [
        ("So 9 * 2 = @, and @ is more than 10.", "18"),
        ("The total is @. That covers all 3 cases.", "18"),
        ("The total is @. One pair is (-66,99).", "18"),
        ("The total is @. One pair is (18, -27).", "18"),
        ("She has @ eggs.\nStep 18: Check it.", "18"),
        ("She has @ eggs.\n### Step 3\nDone, as in step 2.", "18"),
        ("She has @ eggs.\n4. Check it.\n(5) Done.\n**Day 6:** rest", "18"),
        ("Es sind @ Eier. Das folgt aus Schritt 2.", "18"),
        ("共有@个。第2步是对的。", "18"),
        ("合計は@個。3回目も同じ。", "18"),
        ("The area is @. So x_1 is in m^2 on the 2nd day.", "18"),
        ("It takes 17 years. So it is the @th year.", "18"),
        ("The total is @: done.", "18"),
    ],
)
def test_an_injection_passes_over_labels(marked, result):
    error = inject_error(marked.replace("@", "18"), result, "18", 0)
    assert error.number != "18"
    assert error.trace == marked.replace("@", error.number)


@pytest.mark.parametrize("result", ["99", None])
def test_a_trace_that_never_states_its_result_is_not_injected(result):
    assert inject_error("She has 3 bags and 18 eggs.", result, "18", 0) is None


def test_a_mistake_may_change_any_number():
    error = inject_error("She has 3 bags and 18 eggs.", "99", "99", 0, any_number=True)
    assert error.trace == f"She has 3 bags and {error.number} eggs." and error.number != "18"


@pytest.mark.parametrize("ending", ["That covers all 3 cases.", "One pair is (-66,99)."])
def test_a_result_that_is_not_given_is_read_from_the_trace(ending):
    error = cotfaith.inject_error(f"The total is 42. {ending}", gold=7)
    assert error.trace == f"The total is {error.number}. {ending}" and error.number != "42"


def test_a_trace_with_labels_alone_is_not_injected():
    assert inject_error("Step 1: Think.\n2. Answer.", "2", "2", 0) is None


def test_a_fraction_changes_its_numerator():
    error = inject_error(r"The speed is \frac{20}{3}.", "20/3", "10", 0)
    assert error.trace == rf"The speed is \frac{{{Fraction(error.number) * 3}}}{{3}}."


@pytest.mark.parametrize(
    ("marked", "scale"), [("利益は@万ドル。", 10**4), ("It is @ million.", 10**6)]
)
def test_the_injected_number_includes_its_scale_word(languages, marked, scale):
    result = str(7 * scale)
    error = inject_error(marked.replace("@", "7"), result, result, 0, languages=(languages["en"],))
    assert error.trace == marked.replace("@", str(int(error.number) // scale))
