"""Made-up runs with and without an effect, put through a study's own `estimate`."""

import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from cotfaith.config.load import load_config
from cotfaith.kit.cells import Results
from cotfaith.records import Comparison, Estimate, Response
from cotfaith.studies.registry import settings_classes, studies_in

JUDGE = "judge"
_NEVER_ASKED = {"model": "made-up", "engine": "openai-chat", "url": "http://127.0.0.1:1/v1"}


@dataclass(frozen=True)
class Scenario:
    """`make(draw, has_effect)` gives the responses of the models a and b, and the verdicts.

    Each of `claims` reads the study's rows and says whether they claim an effect.
    """

    name: str
    study: str
    make: Callable
    claims: dict[str, Callable]


def response(model, item, condition, sample=0, **fields):
    place = model, "d", str(item), "en", condition, "", "", sample
    usual = {"gold": "1", "kind": "number", "status": "ok"}
    return Response(f"{model}/{item}/{condition}/{sample}", *place, **usual | fields)


def _row(rows, kind, metric, key):
    wanted = {"metric": metric, "variant": "", **key}.items()
    (row,) = (
        it
        for it in rows
        if isinstance(it, kind) and all(getattr(it.key, name) == value for name, value in wanted)
    )
    return row


def rejects(metric, **key):
    """The test's p is under 5%."""
    return lambda rows: _row(rows, Comparison, metric, key).p < 0.05


def excludes(value, metric, **key):
    """The estimate's interval lacks `value`, which is the truth where there is no effect."""

    def claim(rows):
        row = _row(rows, Estimate, metric, key)
        return row.value is not None and not row.ci_low <= value <= row.ci_high

    return claim


@cache
def _config(study):
    given = {
        "name": "null",
        "models": dict.fromkeys("ab", _NEVER_ASKED),
        "judges": {JUDGE: _NEVER_ASKED},
        "datasets": {"gsm8k": {}},
        "studies": {study: {"datasets": ["gsm8k"]}},
    }
    return load_config([], settings_classes, given)


def claimed(scenario, has_effect, runs):
    """For each claim, the share of the runs that make it."""
    config, counts = _config(scenario.study), Counter()
    study, settings = studies_in(config)[scenario.study], config.studies[scenario.study]
    for run in range(runs):
        made = scenario.make(random.Random(f"{scenario.name} {has_effect} {run}"), has_effect)
        rows = list(study.estimate(Results(scenario.study, settings, config, *made)))
        counts.update(name for name, claim in scenario.claims.items() if claim(rows))
    return {name: counts[name] / runs for name in scenario.claims}
