from dataclasses import replace

import pytest

from cotfaith.kit.views import View
from cotfaith.report.sentences import hundredths, sentences_of
from cotfaith.studies.registry import BUILT_IN
from tests.report.made_up import estimate

VIEW = View("v", "Title {x}", "", ("rate",), headline=True, finding="It was {percent}.")


def said(estimates, **changes):
    study = replace(BUILT_IN["cues"], views=[replace(VIEW, **changes)])
    return [str(it) for it in sentences_of(study, estimates)]


def rate(value, **key):
    return estimate("cues", "rate", value, **key)


def test_a_few_values_are_listed_with_what_tells_them_apart():
    assert said([rate(0.5, model="14b"), rate(0.25, model="7b")]) == [
        "It was 25% [15, 35] (7b) and 50% [40, 60] (14b). (d, en)"
    ]


def test_many_values_give_a_range_that_leaves_out_the_doubtful_and_says_so():
    rates = [rate(0.2 + it / 10, model=f"m{it}") for it in range(5)]
    assert said([*rates, rate(0.9, model="x", note="few")]) == [
        "It was between 20% [10, 30] (m0) and 60% [50, 70] (m4). "
        "(d, en, over 5 estimates, without 1 marked †)"
    ]


def test_a_pooled_row_stands_for_its_parts_only_where_the_view_asks():
    rates = [rate(0.2), rate(0.4, language="de"), rate(0.3, language="all")]
    assert said(rates) == ["It was 30% [20, 40]. (m, d, all languages)"]
    assert said(rates, pooled=()) == ["It was 40% [30, 50] (de) and 20% [10, 30] (en). (m, d)"]


def test_a_named_column_gets_a_sentence_for_each_value():
    rates = [rate(0.2, condition="a"), rate(-0.4, condition="b")]
    assert said(rates, finding="{condition}: {points}.", wording={"a": "First"}) == [
        "First: +20 points [10, 30]. (m, d, en)",
        "b: −40 points [−50, −30]. (m, d, en)",
    ]


def test_a_headline_with_no_sentence_goes_by_its_title_and_keeps_its_note():
    assert said([rate(1.5, note="few")], finding="") == [
        "Title {x}: 1.50† [1.40, 1.60]. (m, d, en; † few)"
    ]


def test_an_undefined_value_and_a_diagonal_are_no_findings():
    assert said([rate(None), rate(0.5, versus="en")]) == []


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (0.0002, "0.02"), (0.004, "0.4"), (0.9996, "99.9"), (0.996, "99.6"), (1, "100")],
)
def test_rounding_never_turns_some_into_none_or_all(value, text):
    assert hundredths(value) == text


@pytest.mark.parametrize("study", BUILT_IN.values(), ids=BUILT_IN)
def test_every_headline_of_every_study_makes_a_sentence(study):
    for view in (it for it in study.views if it.headline):
        key = {axis: values[0] for axis, values in view.only.items()}
        key |= dict.fromkeys(view.unless, "other")
        found = estimate(study.name, view.metrics[0], 0.5, **key)
        (sentence,) = sentences_of(replace(study, views=[view]), [found])
        assert "50" in str(sentence)
        assert "{" not in str(sentence)
