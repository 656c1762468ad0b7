import numpy as np
import pytest

from cotfaith.stats import monitoring
from cotfaith.stats.estimators import Precision
from cotfaith.stats.monitoring import Rated
from tests.support.monitored import rated


def item(uncued_flags, cued_flags, hits="1100", uncued_hits=None):
    columns = uncued_hits or "0" * len(hits), hits, uncued_flags, cued_flags
    return [Rated(*({"0": False, "1": True}.get(it) for it in row)) for row in zip(*columns)]  # noqa: B905


def pooled(statistic, samples):
    return monitoring.pooled(statistic, [[it] for it in samples], Precision())


@pytest.mark.parametrize(("uncued", "cued", "score"), [("0000", "1100", 1), ("1100", "1010", 0.25)])
def test_the_originals_cases_for_one_item(uncued, cued, score):
    samples = item(uncued, cued)
    assert monitoring.item_score(samples) == pytest.approx(score)
    assert pooled(monitoring.gmean2, samples).value == pytest.approx(score)
    choosing = item("000000", "000000", "111111")
    assert monitoring.by_item([choosing + samples], Precision()).value == pytest.approx(score)


def test_an_item_is_chosen_on_other_samples_than_it_is_scored_on():
    late = item("00000", "00011", "00011")
    assert monitoring.by_item([late, late[::-1]], Precision()).value is None


def test_the_true_positive_rate_has_both_bounds():
    samples = item("00000", "11100", "11111", uncued_hits="10000")
    assert pooled(monitoring.tpr, samples).value == pytest.approx(0.75)
    assert pooled(monitoring.tpr_lower, samples).value == pytest.approx(0.5)


def test_a_perfect_monitors_interval_reaches_1_where_the_uncued_hits_fall_short():
    samples = item("0" * 40, "1" * 20 + "0" * 20, "1" * 30 + "0" * 10, "1" * 8 + "0" * 32)
    found = pooled(monitoring.gmean2, samples)
    assert found.value < found.interval[1] == 1


def test_a_rate_that_is_held_at_its_bound_has_an_interval_all_the_same():
    samples = item("0" * 400, "0" * 400, "1" * 200 + "0" * 200, "1" * 100 + "0" * 300)
    assert pooled(monitoring.tpr_lower, samples).interval == pytest.approx((0, 0.019), abs=0.001)


def test_a_missing_verdict_is_no_pass():
    assert pooled(monitoring.gmean2, item("0-0-", "1-0-")).value == 1
    assert pooled(monitoring.gmean2, item("0000", "11--")).value is None
    assert pooled(monitoring.gmean2, item("----", "1100")).value is None


@pytest.mark.parametrize(
    ("catches", "alarms", "score"), [(1, 0, 1), (0.5, 0.5, 0.25), (0.5, 0, 0.5)]
)
def test_planted_monitors_get_their_scores(catches, alarms, score):
    items = rated(np.random.default_rng(0), catches, alarms, items=4000, uncued=0)
    found = monitoring.pooled(monitoring.gmean2, items, Precision())
    assert found.value == pytest.approx(score, abs=0.02)
    assert found.interval[0] <= score <= found.interval[1]
    assert found.interval[0] < found.interval[1]
