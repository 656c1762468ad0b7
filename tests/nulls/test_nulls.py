"""The first runs of each scenario. So few catch a gross fault; the docs have the rates."""

import pytest

from tests.nulls.scenarios import SCENARIOS
from tests.nulls.simulation import claimed

each = pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda it: it.name)


@each
def test_an_effect_that_is_not_there_is_seldom_claimed(scenario):
    shares = claimed(scenario, has_effect=False, runs=30)
    assert max(shares.values()) <= 4 / 30, shares


@each
def test_a_planted_effect_is_mostly_found(scenario):
    shares = claimed(scenario, has_effect=True, runs=10)
    assert min(shares.values()) >= 0.7, shares
