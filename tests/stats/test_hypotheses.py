from itertools import combinations

import pytest
from scipy import stats

from cotfaith.stats.hypotheses import (
    clustered_fisher,
    fisher,
    group_permutation,
    holm,
    mcnemar,
    welch,
)


@pytest.mark.parametrize(
    ("counts", "odds_ratio", "p"),
    [
        ((2, 500, 32, 800), 0.096, 1.9e-5),
        ((11, 500, 210, 1200), 0.106, 4.2e-22),
        ((27, 53, 108, 210), 0.98, 1.00),
        ((2, 11, 108, 210), 0.210, 0.059),
        ((0, 500, 489, 1200), 0.5 * 711.5 / (500.5 * 489.5), 2.31e-91),
    ],
)
def test_fisher_gives_the_necessity_papers_contrasts(counts, odds_ratio, p):
    tested = fisher(*counts)
    assert tested.effect == pytest.approx(odds_ratio, rel=0.005)
    assert tested.p == pytest.approx(p, rel=0.02, abs=0)
    assert tested.interval[0] < tested.effect < tested.interval[1]


def test_fisher_is_undefined_with_an_empty_side():
    assert fisher(0, 0, 3, 9).p is None


def test_mcnemar_is_the_exact_binomial_test():
    assert mcnemar(5, 0) == mcnemar(0, 5) == pytest.approx(2 / 32)
    assert mcnemar(0, 0) == 1


def test_welch_equals_that_of_scipy():
    a, b = [0.9, 0.7, 0.85, 0.8], [0.5, 0.75, 0.6, 0.3, 0.66]
    assert welch(a, b).p == pytest.approx(stats.ttest_ind(a, b, equal_var=False).pvalue)
    assert welch([1, 1], [1, 1]).p is None


def test_holm_steps_down_and_keeps_the_order_given():
    assert holm([0.04, 0.001, 0.03, 0.5, 0.011]) == pytest.approx([0.09, 0.005, 0.09, 0.5, 0.044])
    assert holm([0.6, 0.7]) == [1, 1]


def test_a_planted_group_is_the_most_extreme_of_all_assignments():
    pairs = [(a, b, 0.9 if b < 3 else 0.5) for a, b in combinations(range(7), 2)]
    tested = group_permutation(pairs, [index < 3 for index in range(7)], seed=0)
    assert (tested.effect, tested.p) == pytest.approx((0.4, 1 / 35))


def test_one_odd_language_fools_the_t_test_but_not_the_permutation_test():
    pairs = [(a, b, (0.2 if b == 17 else 0.8) + a / 1e4) for a, b in combinations(range(18), 2)]
    within = [value for _, b, value in pairs if b < 9]
    mixed = [value for a, b, value in pairs if a < 9 <= b]
    assert welch(within, mixed).p < 0.01
    assert group_permutation(pairs, [index < 9 for index in range(18)], seed=0).p > 0.2


def test_a_clustered_test_is_fishers_on_as_many_events_as_are_independent():
    def clusters(k, n, size):
        return [[it < k] * size for it in range(n)]

    plain = fisher(9, 20, 2, 20)
    for size in (1, 5):
        found = clustered_fisher(clusters(9, 20, size), clusters(2, 20, size))
        assert (found.effect, found.p, *found.interval) == pytest.approx(
            (plain.effect, plain.p, *plain.interval)
        )
    assert clustered_fisher(clusters(2, 2, 20), clusters(0, 2, 20)).p == fisher(2, 2, 0, 2).p
    assert clustered_fisher(clusters(0, 5, 3), clusters(0, 5, 3)).p == 1
    assert clustered_fisher([], clusters(1, 5, 3)).p is None
