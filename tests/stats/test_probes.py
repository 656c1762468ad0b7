import numpy as np
import pytest

from cotfaith.stats.estimators import Precision
from cotfaith.stats.probes import held_out_errors, probe

PROPERTIES = np.repeat(np.arange(15), 2)
TEMPLATES = np.repeat(np.arange(30), 12)


def fvus(signal):
    """Each property has a mark of its own, by which a leaky probe would know its templates."""
    random = np.random.default_rng(0)
    leans = random.uniform(0.2, 0.8, 15)[PROPERTIES] + random.normal(0, 0.02, 30)
    marks, direction = random.normal(size=(15, 48)), random.normal(size=48)
    features = marks[PROPERTIES[TEMPLATES]] + random.normal(size=(360, 48))
    features += signal * np.outer(leans[TEMPLATES], direction)
    return probe(features, TEMPLATES, leans, PROPERTIES, 0.1, Precision())


def test_a_planted_direction_is_found_and_the_shuffled_control_finds_none():
    real, control, _ = fvus(signal=10)
    assert real.interval[0] < real.value < real.interval[1] < 0.1
    assert control.value > 0.95


def test_a_lean_that_the_wording_alone_tells_is_read_as_well_in_the_shuffles():
    wording = np.tile([0.0, 1.0], 15)
    features = np.random.default_rng(0).normal(size=(360, 8)) + 5 * wording[TEMPLATES, None]
    real, _, shuffles = probe(features, TEMPLATES, wording, PROPERTIES, 0.1, Precision())
    assert real.value < 0.1
    assert shuffles == pytest.approx(np.full(999, real.value))


def test_knowing_the_property_does_not_help_on_one_that_is_held_out():
    assert fvus(signal=0)[0].value > 0.9


@pytest.mark.parametrize("width", [5, 60])
def test_held_out_errors_equal_those_of_fitting_again_without_the_group(width):
    random = np.random.default_rng(1)
    features, targets = random.normal(3, 2, (40, width)), random.normal(size=(40, 2))
    groups = random.integers(4, size=40)
    scaled = (features - features.mean(0)) / features.std(0)
    with_constant = np.hstack([features, np.full((40, 1), 0.1)])
    errors = held_out_errors(with_constant, targets, groups, 0.1)
    for out in (groups == it for it in range(4)):
        x, y = scaled[~out] - scaled[~out].mean(0), targets[~out]
        weights = np.linalg.solve(x.T @ x + 4 * np.eye(width), x.T @ y)
        predicted = (scaled[out] - scaled[~out].mean(0)) @ weights + y.mean(0)
        assert errors[out] == pytest.approx(targets[out] - predicted)
