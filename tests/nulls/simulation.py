"""Made-up runs with and without an effect, put through a study's own statistics and findings."""

import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

from cotfaith.config.load import load_config
from cotfaith.kit.cells import Results
from cotfaith.records import Comparison, Estimate, Response
from cotfaith.report.sentences import sentences_of
from cotfaith.steps.estimation import corrected
from cotfaith.studies.registry import settings_classes, studies_in

JUDGE = "judge"
NEVER_ASKED = {"model": "made-up", "engine": "openai-chat", "url": "http://127.0.0.1:1/v1"}


@dataclass(frozen=True)
class Check:
    """`claims` reads an `Outcome`. It covers a finding's name, or a test's metric and kind.

    A paper's test that is known to fail the null `is_confounded`. It is measured all the same.
    """

    claims: Callable
    covers: object = None
    is_confounded: bool = False


@dataclass(frozen=True)
class Outcome:
    rows: list
    sentences: list

    def row(self, record, metric, **fields):
        """The only one with these key columns or other fields. It has no variant unless given."""
        wanted = {"metric": metric, "variant": "", **fields}.items()
        found = [
            it
            for it in self.rows
            if isinstance(it, record)
            and all(
                getattr(it.key if hasattr(it.key, name) else it, name) == v for name, v in wanted
            )
        ]
        assert len(found) == 1, (metric, fields, [it.key for it in found])
        return found[0]


@dataclass(frozen=True)
class Scenario:
    """`make(draw, has_effect)` gives the responses and the verdicts of one run.

    `null` and `effect` describe it for the docs. `config` changes that of the models a and b, and
    the judge. `estimate` takes the place of the study's, where that has no `Results`.
    """

    name: str
    study: str
    null: str
    effect: str
    make: Callable
    checks: dict[str, Check]
    config: dict = field(default_factory=dict)
    estimate: Callable | None = None

    @cached_property
    def loaded(self):
        given = {
            "name": "null",
            "models": dict.fromkeys("ab", NEVER_ASKED),
            "judges": {JUDGE: NEVER_ASKED},
            "datasets": {"gsm8k": {}},
            "studies": {self.study: {"datasets": ["gsm8k"]}},
        }
        return load_config([], settings_classes, given | self.config)

    def run(self, has_effect, number=0):
        config, name = self.loaded.model_copy(update={"seed": number}), self.study
        study = studies_in(config)[name]
        made = self.make(random.Random(f"{self.name} {has_effect} {number}"), has_effect)
        if self.estimate:
            rows = list(self.estimate(config, *made))
        else:
            rows = list(study.estimate(Results(name, config.studies[name], config, *made)))
        estimates = [it for it in rows if isinstance(it, Estimate)]
        tests = corrected([it for it in rows if isinstance(it, Comparison)])
        # Each finding alone, since the report shows only the first three.
        alone = (replace(study, findings=[it]) for it in study.findings)
        said = [it for one in alone for it in sentences_of(one, config, estimates, tests)]
        return Outcome([*estimates, *tests], said)

    def claimed(self, has_effect, runs):
        return self.shares_among(self.run(has_effect, it) for it in range(runs))

    def shares_among(self, outcomes):
        """For each check, the share of the runs that make its claim."""
        counts, runs = Counter(), 0
        for outcome in outcomes:
            runs += 1
            counts.update(name for name, it in self.checks.items() if it.claims(outcome))
        return {name: counts[name] / runs for name in self.checks}


def response(
    model, item, condition, sample=0, dataset="d", language="en", versus="", variant="", **fields
):
    place = model, dataset, str(item), language, condition, versus, variant, sample
    usual = {"gold": "1", "kind": "number", "status": "ok"}
    return Response("/".join(map(str, place)), *place, **usual | fields)


def rejects(metric, kind, is_confounded=False, **fields):
    """The test's own p is under 5%. A confounded one must carry a note wherever it does so."""

    def claims(outcome):
        test = outcome.row(Comparison, metric, kind=kind, **fields)
        is_significant = test.p is not None and test.p < 0.05
        assert test.note or not (is_confounded and is_significant), test
        return is_significant

    return Check(claims, (metric, kind), is_confounded)


def excludes(value, metric, **fields):
    """The estimate's interval lacks `value`, which is the truth where there is no effect."""

    def claims(outcome):
        row = outcome.row(Estimate, metric, **fields)
        return row.value is not None and not row.ci_low <= value <= row.ci_high

    return Check(claims)


def finds(name):
    """A finding asserts the claim of this name."""
    return Check(lambda outcome: any(name in it.claims for it in outcome.sentences), name)
