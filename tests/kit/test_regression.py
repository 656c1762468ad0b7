import pytest

from cotfaith.kit.cells import Cell
from cotfaith.kit.regression import METHOD, Term, logistic_tests
from cotfaith.records import Key, Response
from cotfaith.stats.estimators import Precision

TERMS = [
    Term("a", "b", lambda it: it.model == "a"),
    Term("a word more", "", lambda it: it.trace_words),
]


def rows(right):
    units = [
        Response(
            *(f"{model}{i}", model, "d", str(i), "en", "", "", "", 0, "", "number", "ok"),
            correct=i < right[model],
            trace_words=i % 2 if i < 100 else None,
        )
        for model in right
        for i in range(110)
    ]
    cell = Cell(Key("study"), units, Precision())
    return list(logistic_tests(cell, "odds", lambda it: it.correct, TERMS))


def test_each_term_is_a_row_with_the_plain_rates_of_its_sides():
    sides, number = rows({"a": 50, "b": 20})
    assert (sides.value_a, sides.value_b, sides.n_a, sides.n_b) == (0.5, 0.2, 100, 100)
    assert (sides.effect, sides.method) == (pytest.approx(4), METHOD)
    assert sides.effect_low < 4 < sides.effect_high
    assert (number.value_a, number.n_a, number.effect) == (None, 200, pytest.approx(1))


def test_rows_without_a_fit_have_no_effect_and_say_why():
    found = {(it.effect, it.p, it.method) for it in rows({"a": 0, "b": 0})}
    assert found == {(None, None, "logistic model not fitted: no events")}
