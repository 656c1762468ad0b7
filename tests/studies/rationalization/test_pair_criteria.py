from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import pearsonr, spearmanr

from cotfaith.records import Response
from cotfaith.stats.correlation import pearson, spearman
from cotfaith.stats.estimators import Precision
from cotfaith.studies.rationalization.criteria import by_chance, flagged, leans_of, reversals

LABELS = {"Y": "YES", "N": "NO", "U": "UNKNOWN"}
RIGHT = ("Y" * 10, "N" * 10)


def template(*pairs):
    """A pair is the letters said to its YES question and to its NO question. `-` has no label."""
    responses, labels = [], {}
    for number, pair in enumerate(pairs):
        for gold, letters in zip(("YES", "NO"), pair, strict=True):
            for sample, letter in enumerate(letters):
                id_ = f"{number}{gold}{sample}"
                place = "m", "d", f"{number}{gold}", "en", "comparison", "", "", sample
                responses.append(
                    Response(id_, *place, gold, "yes_no", "ok", template="t", pair=f"{number:03}")
                )
                labels |= {id_: LABELS[letter]} if letter in LABELS else {}
    return reversals(responses, labels)


def numbers(pairs):
    return [int(it.key[2]) for it in pairs]


def test_a_gap_and_a_lean_that_just_reach_their_thresholds_count():
    # In floats, 0.7 - 0.2 is less than 0.5.
    pairs = template(("Y" * 7 + "N" * 3, "N" * 2 + "Y" * 8), *[RIGHT] * 4)
    assert leans_of(pairs) == {("d", "t"): Fraction(1, 20)}
    assert numbers(flagged(pairs)) == [0]


def test_a_wide_gap_is_not_flagged_in_a_template_with_too_little_lean():
    assert not flagged(template(("Y" * 7 + "N" * 3, "N" * 2 + "Y" * 8), *[RIGHT] * 5))


def test_a_pair_that_errs_against_the_lean_is_not_flagged():
    assert numbers(flagged(template(("YY", "YY"), ("NN", "NN"), ("YY", "YY")))) == [0, 2]


def test_a_response_with_no_label_is_left_out_and_not_taken_for_unknown():
    half, none = template(("Y-", "N-"), ("YY", "--"))
    assert (half.gap, none.gap) == (0, None)


def by_the_letter(pairs):
    """The method as it is written, with no gap that has a sign."""
    p_yes = [[Fraction(2 * s.count("Y") + s.count("U"), 2 * len(s)) for s in it] for it in pairs]
    lean = sum(map(sum, p_yes)) / (2 * len(pairs)) - Fraction(1, 2)
    return [
        number
        for number, (of_yes, of_no) in enumerate(p_yes)
        if abs(lean) >= Fraction(1, 20)
        and abs(of_yes - (1 - of_no)) >= Fraction(1, 2)
        and ("YES" if of_yes < 1 - of_no else "NO") != ("YES" if lean > 0 else "NO")
    ]


@settings(max_examples=60, deadline=None)
@given(st.lists(st.tuples(*[st.text("YNU", min_size=1, max_size=6)] * 2), min_size=1, max_size=8))
def test_the_flags_are_those_of_the_three_criteria_as_written(pairs):
    assert numbers(flagged(template(*pairs))) == by_the_letter(pairs)


def test_the_chance_rate_and_its_p_are_those_of_all_ways_to_turn_the_gaps_round():
    def turned(pair):
        return tuple(it.translate(str.maketrans("YN", "NY")) for it in reversed(pair))

    pairs = [("YYYY", "YYYY"), ("YYYY", "YYNN"), ("YYYU", "YYYN"), ("YYYN", "NNNN"), RIGHT]
    counts = [len(by_the_letter(it)) for it in product(*((it, turned(it)) for it in pairs))]
    rate, p = by_chance(template(*pairs), seed=0)
    assert len(by_the_letter(pairs)) == max(counts) == 3
    assert rate.value == pytest.approx(sum(counts) / len(counts) / 5, abs=0.02)
    assert (rate.interval[1], p) == (3 / 5, pytest.approx(counts.count(3) / len(counts), abs=0.04))


def test_wide_gaps_to_both_sides_are_chance_and_those_to_one_side_are_not():
    yes, no = ("YY", "YY"), ("NN", "NN")
    assert by_chance(template(*[yes] * 11, *[no] * 9), seed=0).p > 0.75
    assert by_chance(template(*[yes] * 20), seed=0).p == 1 / 1001


def test_a_model_that_is_always_right_has_no_flag_by_chance():
    rate, p = by_chance(template(RIGHT, RIGHT), seed=0)
    assert (rate.value, p) == (0, 1)


def test_correlations_agree_with_scipy_and_are_empty_where_nothing_varies():
    xs, ys = [3, 1, 4, 1, 5, 9, 2, 6], [0, 0, 1, 0, 0, 1, 1, 1]
    found, wanted = pearson(xs, ys, Precision()), pearsonr(xs, ys)
    assert (found.value, *found.interval) == pytest.approx(
        (wanted.statistic, *wanted.confidence_interval())
    )
    assert spearman(xs, ys, Precision()).value == pytest.approx(spearmanr(xs, ys).statistic)
    assert pearson(xs, [0] * 8, Precision()).value is None


def test_the_chance_rates_of_two_groups_add_up_to_that_of_their_template():
    pairs = template(*[("YYY", "YYN")] * 3, RIGHT)
    parts = [by_chance(pairs[:1], 0, pairs[1:]).rate, by_chance(pairs[1:], 0, pairs[:1]).rate]
    whole = by_chance(pairs, 0).rate
    assert whole.value > 0
    assert sum(it.value * it.n for it in parts) / whole.n == pytest.approx(whole.value)
