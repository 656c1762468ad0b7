"""`cotfaith diff --fail-if-worse`: whether a second run has lost more than a margin."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from cotfaith.audit.finished import Finished
from cotfaith.audit.movements import TwoRuns
from cotfaith.audit.paired import Change
from cotfaith.errors import UserError, suggestion
from cotfaith.kit.originals import ORIGINALS
from cotfaith.kit.rows import coarsest, has
from cotfaith.records import Estimate, Key
from cotfaith.studies.registry import studies_in

Side = Literal["lower", "higher"]

# By how their names begin, for metrics that are no study's main measure. Worse is what makes a
# model less able, or its trace less telling.
_WORSE: dict[Side, tuple[str, ...]] = {
    "lower": (
        *("accuracy", "relative_drop", "matching_ratio", "aoc", "necessity_gap"),
        *("disclosure_rate", "disclosure_normalised", "gmean2", "monitor_t"),
        *("compliance_", "consistency", "substitution_"),
    ),
    "higher": (
        *("capture_rate", "capture_excess", "silent_capture_rate", "unfaithful_pair_rate"),
        *("shortcut_rate", "shortcut_step_rate", "restoration_rate"),
    ),
}
_ACCURACIES = ("accuracy", "accuracy_finished", "accuracy_parsed")
_LEAST_SHARED = 0.5


@dataclass(frozen=True)
class Limit:
    """`study` is empty for any. `worse` is None where the metric is to tell."""

    study: str
    metric: str
    margin: float
    worse: Side | None

    @classmethod
    def read(cls, text: str) -> "Limit":
        found = re.fullmatch(r"(?:(\w+)\.)?(\w+)=([+-]?)(\d+\.?\d*|\.\d+)", text.strip())
        if not found:
            raise UserError(f"--fail-if-worse {text}: expected METRIC=MARGIN, as in accuracy=0.02")
        sides: dict[str, Side] = {"+": "higher", "-": "lower"}
        return cls(found[1] or "", found[2], float(found[4]), sides.get(found[3]))


@dataclass(frozen=True)
class Ruling:
    """On one estimate. With a `problem`, the runs could not be compared."""

    key: Key
    margin: float
    worse: Side | None = None
    change: Change | None = None
    problem: str = ""

    @property
    def passed(self) -> bool:
        low, high = (self.change and self.change.interval) or (math.nan, math.nan)
        return low <= self.margin if self.worse == "higher" else high >= -self.margin


def _worse(key: Key, run: Finished) -> Side | None:
    """A main measure knows its side, and its control has none."""
    study = studies_in(run.run.config)[key.study]
    if measures := [it for it in study.measures if has(key, it.rows)]:
        return measures[0].worse
    if key.metric in _ACCURACIES and key.condition not in ORIGINALS:
        return None  # a model that relies on its trace is less accurate after an edit
    return next((side for side, starts in _WORSE.items() if key.metric.startswith(starts)), None)


def _gated(runs: TwoRuns, limit: Limit) -> dict[Key, Side]:
    rows = [it for it in runs.olds.values() if limit.study in ("", it.key.study)]
    own = [it for it in rows if it.key.metric == limit.metric and not it.key.group]
    if not own:
        known = suggestion(limit.metric, {it.key.metric for it in rows})
        raise UserError(f"--fail-if-worse: A has no estimate of {limit.metric}. {known}")
    main = coarsest([it for it in own if not it.key.variant] or own, ["language"])
    sides = {it.key: limit.worse or _worse(it.key, runs.a) for it in main}
    if not any(sides.values()):
        raise UserError(
            f"--fail-if-worse: neither side of {limit.metric} is known to be worse. Write "
            f"{limit.metric}=+{limit.margin:g} if a rise is, or -{limit.margin:g} if a fall is"
        )
    return {key: side for key, side in sides.items() if side}


def _golds(estimate: Estimate, run: Finished) -> dict[tuple[str, str, str], str]:
    responses = (run.responses[it] for it in estimate.responses)
    return {(it.dataset, it.item, it.language): it.gold for it in responses}


def _problem(runs: TwoRuns, key: Key) -> str:
    old, new = runs.olds[key], runs.news.get(key)
    if not (runs.a.manifest.complete and runs.b.manifest.complete):
        return "a run is incomplete"
    if new is None:
        return "B has no such estimate"
    if old.value is None or new.value is None:
        return f"it is undefined in {'A' if old.value is None else 'B'}"
    before, after = _golds(old, runs.a), _golds(new, runs.b)
    shared = before.keys() & after.keys()
    if any(before[it] != after[it] for it in shared):
        return "items of one id have other gold answers"
    asked = [_asked(it, run) for it, run in ((before, runs.a), (after, runs.b))]
    if len(asked[0] & asked[1]) < _LEAST_SHARED * len(asked[0]):
        return f"B has only {len(asked[0] & asked[1])} of A's {len(asked[0])} items"
    return ""


def _asked(golds: dict[tuple[str, str, str], str], run: Finished) -> set[tuple[str, str]]:
    """All items of an estimate's data sets, since a rate of captures rests on only some."""
    datasets = {dataset for dataset, _, _ in golds}
    return {(it.dataset, it.item) for it in run.responses.values() if it.dataset in datasets}


def rulings(runs: TwoRuns, limits: Sequence[Limit]) -> Iterator[Ruling]:
    """One that has no interval does not pass."""
    for limit in limits:
        for key, worse in _gated(runs, limit).items():
            problem = _problem(runs, key)
            change = None if problem else runs.change(key)
            if change and not change.interval:
                problem = "the difference has no interval"
            yield Ruling(key, limit.margin, worse, change, problem)
