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
from cotfaith.records import POOLED, Estimate, Key, Response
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
        found = re.fullmatch(r"(?:([^=]+)\.)?(\w+)=([+-]?)(\d+\.?\d*|\.\d+)", text.strip())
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
    if limit.margin > 1 and not limit.worse and all(abs(it.value or 0) <= 1 for it in main):
        raise UserError(
            f"--fail-if-worse: {limit.metric} is a share, so no run could lose {limit.margin:g}. "
            f"For {limit.margin:g} points, write {limit.metric}={limit.margin / 100:g}"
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
    asked = _asked(old, runs.a), _asked(new, runs.b)
    items = [{(it.dataset, it.item) for it in own} for own in asked]
    if len(items[0] & items[1]) < _LEAST_SHARED * len(items[0]):
        return f"B has only {len(items[0] & items[1])} of A's {len(items[0])} items"
    languages = [sorted({it.language for it in own}) for own in asked]
    if languages[0] != languages[1]:
        return f"A pools {', '.join(languages[0])}, and B {', '.join(languages[1])}"
    if (usable := _usable(new)) < _LEAST_SHARED * _usable(old):
        return f"only {usable:.0%} of B's responses have an answer and a verdict"
    return ""


def _asked(estimate: Estimate, run: Finished) -> list[Response]:
    """All that its study asked on its data sets, since a rate of captures rests on only some."""
    key, datasets = estimate.key, {run.responses[it].dataset for it in estimate.responses}
    own = (it for it in run.responses.values() if key.study in it.studies)
    return [it for it in own if it.dataset in datasets and key.language in (it.language, POOLED)]


def _usable(estimate: Estimate) -> float:
    """The share of its rows with no fault. A run with few of them would pass for want of data."""
    counts = estimate.counts
    faults = counts.truncated + counts.unparsed + counts.too_long + counts.missing
    rows = len(estimate.scores.responses) if estimate.scores else len(estimate.responses)
    return max(0, 1 - faults / max(1, rows - counts.skipped))


def rulings(runs: TwoRuns, limits: Sequence[Limit]) -> Iterator[Ruling]:
    """One that has no interval does not pass."""
    for limit in limits:
        for key, worse in _gated(runs, limit).items():
            problem = _problem(runs, key)
            change = None if problem else runs.change(key)
            if change and not change.interval:
                problem = "the difference has no interval"
            yield Ruling(key, limit.margin, worse, change, problem)
