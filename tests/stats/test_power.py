import numpy as np
import pytest
from scipy import stats

from cotfaith.stats.power import items_for_any_rate, items_needed


def power(rng, rate, samples, scored, pilot, difference=0.1, runs=300):
    """The share of runs that find the difference with as many items as their own pilot asks for."""

    def scores(mean, items):
        chances = rng.beta(2 * mean, 2 * (1 - mean), rng.binomial(items, scored))
        return rng.binomial(samples, chances).astype(float)

    found = []
    while len(found) < runs:
        if len(totals := scores(rate, pilot)):
            items = items_needed(totals, [samples] * len(totals), pilot, difference, 0.95)
            a, b = (scores(it, items) / samples for it in (rate, rate + difference))
            error = np.sqrt(a.var(ddof=1) / len(a) + b.var(ddof=1) / len(b))
            found.append(abs(a.mean() - b.mean()) > stats.norm.ppf(0.975) * error)
    return np.mean(found)


@pytest.mark.parametrize(
    ("rate", "samples", "scored", "pilot"),
    [(0.3, 1, 1, 5), (0.02, 1, 1, 100), (0.45, 4, 1, 5), (0.2, 4, 0.5, 40), (0.45, 1, 0.3, 5)],
)
def test_the_items_asked_for_find_the_difference(rate, samples, scored, pilot):
    assert power(np.random.default_rng(0), rate, samples, scored, pilot) > 0.78


def test_a_calm_pilot_lowers_the_number_only_once_it_is_large():
    needed = [items_needed([0] * it, [1] * it, it, 0.05, 0.95) for it in (5, 30, 300)]
    assert needed[0] == items_for_any_rate(0.05, 0.95) == 1570
    assert needed[0] > 3 * needed[1] > 3 * needed[2] > 3 * 150
