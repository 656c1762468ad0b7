from itertools import product

import numpy as np
import pytest

from cotfaith.stats.overlap import chance_overlaps, overlaps


def test_languages_are_compared_where_both_are_known():
    right, known = np.array([[[1, 1, 0, 1], [1, 0, 0, 0]], [[1, 1, 1, 1], [1, 1, 1, 0]]], bool)
    assert overlaps(right, known)[0, 1] == 0.5


def test_chance_is_the_mean_over_all_tables_with_the_same_totals():
    right, known = np.array([[1, 1, 1, 0], [1, 1, 0, 0], [0, 0, 1, 1]], bool), np.ones((3, 4), bool)
    every = (np.reshape(it, (3, 4)) for it in product((False, True), repeat=12))
    alike = [it for it in every if all((it.sum(axis) == right.sum(axis)).all() for axis in (0, 1))]
    exact = np.mean([overlaps(it, known) for it in alike], 0)
    drawn = np.mean([chance_overlaps(right, known, seed) for seed in range(20)], 0)
    assert drawn == pytest.approx(exact, abs=0.02)
