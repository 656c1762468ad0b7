"""The difference between one estimate in two runs, with an interval that pairs their items."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from cotfaith.records import Estimate, Response
from cotfaith.stats import estimators
from cotfaith.stats.estimators import Precision
from cotfaith.stats.intervals import Interval, percentiles
from cotfaith.stats.resampling import resampled_totals

# For each item, by its language and sample, what it adds above and below the line.
Terms = dict[tuple[str, str], dict[tuple[object, ...], tuple[float, float]]]


@dataclass(frozen=True)
class Change:
    """The second run less the first. `items` are those in both, on which a paired one rests."""

    value: float | None
    interval: Interval | None
    method: str
    items: int | None = None


def _rows(estimate: Estimate) -> Iterable[tuple[str, float | None, float | None]]:
    """A rate that is scaled up for missing verdicts has no terms, and its scores stand in."""
    if (scores := estimate.scores) and scores.weights and not estimate.terms:
        rows = zip(scores.responses, scores.values, scores.weights, strict=True)
        return ((id_, it and it * weight, weight) for id_, it, weight in rows if id_)
    weights = estimate.weights or [1.0] * len(estimate.terms)
    return zip(estimate.responses, estimate.terms, weights, strict=False)


def terms_of(estimate: Estimate, responses: Mapping[str, Response]) -> Terms:
    """An item that the estimate leaves out is listed, with nothing."""
    terms: Terms = defaultdict(dict)
    for id_, term, weight in _rows(estimate):
        it = responses[id_]
        own = terms[it.dataset, it.item]
        if term is not None:
            place = it.language, it.condition, it.versus, it.variant, it.sample
            repeats = sum(known[:-1] == place for known in own) if (*place, 0) in own else 0
            own[*place, repeats] = term, weight or 0.0
    return dict(terms)


def _of_events(a: Terms, b: Terms, precision: Precision) -> Change | None:
    """For a rate over the same responses in both, where a score interval holds for rare changes."""
    events = {(0, 1), (1, 1)}
    if any(a[it].keys() != b[it].keys() or {*a[it].values(), *b[it].values()} - events for it in a):
        return None
    pairs = [[(bool(b[item][it][0]), bool(a[item][it][0])) for it in a[item]] for item in a]
    found = estimators.drop([it for it in pairs if it], precision)
    return Change(found.value, found.interval, f"paired, {found.method}", len(a))


def _of_ratios(a: Terms, b: Terms, precision: Precision) -> Change | None:
    sums = [
        [math.fsum(it[line] for it in side[item].values()) for side in (a, b) for line in (0, 1)]
        for item in a
    ]
    rows = np.array(sums)
    totals = np.vstack([rows.sum(0), resampled_totals(rows, precision.seed)])
    is_defined = (totals[:, 1] > 0) & (totals[:, 3] > 0)
    if not is_defined[0]:
        return None
    totals = totals[is_defined]
    changes = totals[:, 2] / totals[:, 3] - totals[:, 0] / totals[:, 1]
    interval = percentiles(changes[1:], len(a), precision.level)
    return interval and Change(float(changes[0]), interval, "paired, bootstrap", len(a))


def unpaired(a: Estimate, b: Estimate, has_one_level: bool) -> Change:
    """The interval is recovered from the two runs' own (MOVER), as if they were independent."""
    if a.value is None or b.value is None:
        return Change(None, None, "")
    value = b.value - a.value
    if a.ci_low is None or a.ci_high is None or b.ci_low is None or b.ci_high is None:
        return Change(value, None, "unpaired")
    below = math.hypot(b.value - b.ci_low, a.ci_high - a.value)
    above = math.hypot(b.ci_high - b.value, a.value - a.ci_low)
    return Change(value, (value - below, value + above) if has_one_level else None, "unpaired")


def paired(a: Terms, b: Terms, precision: Precision) -> Change | None:
    """None if the runs share no item that counts, or the draws do not vary."""
    shared = sorted(a.keys() & b.keys())
    a, b = ({item: side[item] for item in shared} for side in (a, b))
    if not any(a.values()) or not any(b.values()):
        return None
    return _of_events(a, b, precision) or _of_ratios(a, b, precision)
