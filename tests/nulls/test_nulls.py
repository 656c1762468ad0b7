"""The first runs of each scenario. So few catch a gross fault; the docs have the rates."""

import pytest

from cotfaith.kit.findings import Claim
from cotfaith.records import Comparison
from cotfaith.studies.registry import BUILT_IN
from tests.nulls.scenarios import SCENARIOS, covered

each = pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda it: it.name)


def _sound(scenario, shares):
    return [shares[name] for name, it in scenario.checks.items() if not it.is_confounded]


@each
def test_an_effect_that_is_not_there_is_seldom_claimed(scenario):
    shares = scenario.claimed(has_effect=False, runs=8)
    assert max(_sound(scenario, shares)) <= 3 / 8, shares


@each
def test_a_planted_effect_is_mostly_found_and_each_kind_of_test_has_a_null(scenario):
    outcomes = [scenario.run(has_effect=True, number=it) for it in range(4)]
    shares = scenario.shares_among(outcomes)
    assert min(_sound(scenario, shares)) >= 2 / 4, shares
    tests = [it for it in outcomes[0].rows if isinstance(it, Comparison)]
    kinds = {(it.key.metric, it.kind) for it in tests if it.p is not None}
    assert kinds <= covered(scenario.study)


@pytest.mark.parametrize("study", BUILT_IN.values(), ids=BUILT_IN)
def test_every_study_and_every_claim_of_its_findings_has_a_null(study):
    assert study.findings
    assert covered(study.name)
    findings = [getattr(it, "finding", it) for it in study.findings]
    assert {it.name for it in findings if isinstance(it, Claim)} <= covered(study.name)
