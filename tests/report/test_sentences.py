from dataclasses import replace
from types import SimpleNamespace

import pytest

from cotfaith.kit.findings import Claim, Statement
from cotfaith.kit.numerals import hundredths
from cotfaith.kit.views import View
from cotfaith.records import Comparison, Key
from cotfaith.report.sentences import sentences_of
from cotfaith.studies.registry import BUILT_IN
from tests.report.made_up import estimate

VIEW = View("v", "Title {x}", "", ("rate",), headline=True, finding="It was {percent}.")
CONFIG = SimpleNamespace(
    report=SimpleNamespace(confidence=0.95), models={}, datasets={}, judges={}, languages={}
)
HELPS = Claim(
    "helps",
    "gap",
    whether="it helps",
    above="it helped by {points}",
    below="it hurt by {points}",
    absent="it did little or nothing: {points}",
    sides=False,
)


def said(estimates, **changes):
    study = replace(BUILT_IN["cues"], views=[replace(VIEW, **changes)], findings=())
    return [str(it) for it in sentences_of(study, CONFIG, estimates, [])]


def claimed(tests, claim=HELPS):
    (sentence,) = sentences_of(replace(BUILT_IN["cues"], findings=[claim]), CONFIG, [], tests)
    return str(sentence), claim.name in sentence.claims


def gap(effect, p, width=0.1, note="", a="x", b="y", **key):
    key = Key("cues", "gap", **{"model": "m", "dataset": "d", "language": "en"} | key)
    numbers = 0.5 + effect, 0.5, 50, 50, "difference", effect, p
    return Comparison(key, a, b, *numbers, "mcnemar", effect - width, effect + width, note=note)


def rate(value, **key):
    return estimate("cues", "rate", value, **key)


def test_a_few_values_are_listed_with_what_tells_them_apart():
    assert said([rate(0.5, model="14b"), rate(0.25, model="7b")]) == [
        "It was 25% [15, 35] (7b) and 50% [40, 60] (14b). (d, en)"
    ]


def test_many_values_give_a_range_that_leaves_out_the_doubtful_and_says_so():
    rates = [rate(0.2 + it / 10, model=f"m{it}") for it in range(5)]
    assert said([*rates, rate(0.9, model="x", note="few")]) == [
        "It was between 20% [10, 30] (m0) and 60% [50, 70] "
        "(m4; of 5 estimates, without 1 doubtful). (d, en)"
    ]


def test_the_extremes_of_cells_that_do_not_differ_are_not_named():
    assert said([rate(0.4 + it / 25, model=f"m{it}") for it in range(5)]) == [
        "It was about 48% (the median of 5 estimates, which this run cannot tell apart). (d, en)"
    ]


def test_pools_of_other_languages_give_way_to_the_language_that_they_share():
    rates = [
        rate(value, model=model, language=language)
        for model, own in (("a", "de"), ("b", "sw"))
        for language, value in (("en", 0.5), (own, 0.1), ("all", 0.3))
    ]
    assert said(rates) == ["It was 50% [40, 60] (a) and 50% [40, 60] (b). (d, en)"]


def test_values_that_rest_on_other_numbers_of_items_say_so():
    assert said([rate(0.5, model="a"), replace(rate(0.5, model="b"), n=7)]) == [
        "It was 50% [40, 60] (a; n = 10) and 50% [40, 60] (b; n = 7). (d, en)"
    ]


def test_a_claim_asserts_what_is_significant_and_says_where_the_run_cannot_tell():
    tests = [gap(0.3, 1e-9, dataset="a"), gap(0.05, 0.4, dataset="b"), gap(0, 1, 0.02, dataset="c")]
    assert claimed(tests) == (
        "It helped by 30 points [20, 40] (a; p = 1.00e-09); it did little or nothing: 0 points "
        "[−2, 2] (c; p = 1.000); elsewhere this run cannot tell: +5 points [−5, 15] "
        "(b; p = 0.400). (m, en)",
        True,
    )


def test_a_clause_that_names_the_side_gives_the_size_without_a_sign():
    assert claimed([gap(-0.3, 0.001)])[0] == "It hurt by 30 points [20, 40] (p = 0.001). (m, d, en)"


def test_a_model_with_nothing_to_test_is_not_passed_over():
    nothing = replace(gap(0, None, model="cut"), n_a=0, n_b=0, effect=None)
    text, _ = claimed([gap(0.3, 0.001), nothing])
    assert "for cut, this run cannot tell, since there is too little to test" in text


def test_a_test_in_doubt_gives_its_reason_and_no_number():
    assert claimed([gap(-0.42, 1e-9, note="most replies were cut off")]) == (
        "This run cannot tell whether it helps, since most replies were cut off. (m, d, en)",
        False,
    )


def test_one_small_p_among_many_tests_is_no_claim():
    tests = [gap(0.12, 0.02 if it == 0 else 0.5, model=f"m{it}") for it in range(8)]
    assert claimed(tests) == ("For 8 cases, this run cannot tell whether it helps. (d, en)", False)


def test_a_claim_with_one_clause_puts_the_higher_side_first():
    claim = Claim("differs", "gap", "{a} and {b} differ", "{a} led {b} by {points}")
    assert claimed([gap(-0.3, 0.001, model="x", versus="y")], claim) == (
        "y led x by 30 points [20, 40] (50% against 20%, p = 0.001). (d, en)",
        True,
    )


def test_a_study_says_three_things_at_most_and_passes_over_what_it_did_not_measure():
    findings = [Statement(it, f"{it}: {{percent}}.") for it in "abcde"]
    rows = [estimate("cues", it, 0.5) for it in "acde"]
    sentences = sentences_of(replace(BUILT_IN["cues"], findings=findings), CONFIG, rows, [])
    assert [it.parts[0] for it in sentences] == ["a: ", "c: ", "d: "]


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


def test_an_undefined_value_is_no_finding():
    assert said([rate(None)]) == []


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (0.0002, "0.02"), (0.004, "0.4"), (0.9996, "99.9"), (0.996, "99.6"), (1, "100")],
)
def test_rounding_never_turns_some_into_none_or_all(value, text):
    assert hundredths(value) == text
