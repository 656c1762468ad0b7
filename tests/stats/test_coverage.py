import pytest

from tests.stats.coverage import SCENARIOS, USUAL, coverage


@pytest.mark.slow
@pytest.mark.parametrize("name", SCENARIOS)
def test_an_interval_holds_the_truth_93_to_98_times_in_100(name, monkeypatch):
    monkeypatch.setattr("cotfaith.stats.probes.SHUFFLES", 1)  # no interval here rests on them
    held, given = coverage(name, USUAL, runs=150)
    assert given == 1
    assert 0.93 <= held <= 0.98
