import random

import pytest
from statsmodels.stats.multitest import multipletests

from cotfaith.stats.differences import any_differ, mean_difference, sign_flip
from cotfaith.stats.estimators import Precision
from cotfaith.stats.hypotheses import holm, mcnemar


def test_differences_of_one_size_give_mcnemars_exact_test():
    assert sign_flip([1] * 30 + [-1] * 10 + [0] * 50) == mcnemar(30, 10)


def test_a_few_differences_are_enumerated():
    assert sign_flip([0.5, 1, 2]) == 2 / 8
    assert sign_flip([]) == sign_flip([0, 0]) == 1


def test_items_that_all_agree_still_give_an_interval():
    low, high = mean_difference([[0.0]] * 100, Precision()).interval
    assert -0.05 < low < -0.02
    assert high == pytest.approx(-low)


def test_two_values_that_differ_alone_may_not_among_many():
    two = [(0.3, (0.2, 0.4)), (0.5, (0.4, 0.6))]
    assert any_differ(two, 0.95)
    assert not any_differ(two + [(0.4, (0.3, 0.5))] * 20, 0.95)


def test_holms_correction_equals_that_of_statsmodels():
    draw = random.Random(0)
    p = [round(draw.random() ** 4, 3) for _ in range(30)]
    assert holm(p) == pytest.approx(multipletests(p, method="holm")[1])
    assert holm([]) == []


def test_the_interval_of_a_difference_of_differences_reaches_past_one():
    found = mean_difference([[-2.0]] * 3, Precision())
    assert found.interval[0] == found.value == -2 < found.interval[1]
