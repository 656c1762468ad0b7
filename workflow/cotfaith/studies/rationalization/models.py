"""Models against each other, and whether their ranking holds under the checks."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from cotfaith.hashing import seed_from
from cotfaith.records import POOLED, Comparison, Counts, Estimate, Key, Response
from cotfaith.stats import estimators
from cotfaith.stats.differences import sign_flip
from cotfaith.stats.hypotheses import Tested
from cotfaith.stats.intervals import percentiles, tango
from cotfaith.stats.resampling import DRAWS, Floats, resampled_counts
from cotfaith.studies.rationalization.criteria import (
    as_arrays,
    by_property,
    flagged_in_draws,
)
from cotfaith.studies.rationalization.rates import CLUSTERED, FINISHED, NOTABLE_CUT, RATE, Pairs
from cotfaith.studies.rationalization.settings import MATCHED

RANKING = "ranking_kept"
# Fewer cannot stand for other properties: of 5, all would have to agree for a p of 0.06.
_MANY_PROPERTIES = 10


def _place(it: Response) -> tuple[str, str, str, str, int]:
    return it.dataset, it.template, it.pair, it.gold, it.sample


def _on_shared_pairs(a: Pairs, b: Pairs) -> tuple[Pairs, Pairs]:
    ours, theirs = ({it.key for it in side.every if it.gap is not None} for side in (a, b))
    return a.among(ours & theirs), b.among(ours & theirs)


def _on_shared_replies(a: Pairs, b: Pairs) -> tuple[Pairs, Pairs]:
    """Fewer samples widen the gaps, so a sample that one side lacks is taken from the other too."""
    shared = {*map(_place, a.finished_replies)} & {*map(_place, b.finished_replies)}
    return _on_shared_pairs(*(side.only(lambda it: _place(it) in shared) for side in (a, b)))


def _over_properties(a: Pairs, b: Pairs) -> Tested:
    """A model's lean on a property moves all its pairs at once."""
    of_a, of_b = ({it.key for it in side.flagged} for side in (a, b))
    clusters = [
        [(it.key in of_a, it.key in of_b) for it in own] for own in by_property(a.members).values()
    ]
    difference = estimators.drop(clusters, a.precision)
    p = sign_flip([sum(first - second for first, second in it) for it in clusters])
    return Tested(difference.value, p, difference.interval)


def _flags_in_resamples(side: Pairs) -> tuple[Floats, Floats]:
    """For each resample of every property's entity pairs, those flagged and those counted.

    Both sides have the same pairs and seed, and so the same resamples.
    """
    own = {it.key for it in side.members}
    hits, counts = np.zeros((2, DRAWS))
    for name, pairs in by_property(side.every).items():
        names = sorted({it.key[-1] for it in pairs})
        drawn = resampled_counts(len(names), seed_from(side.precision.seed, *name))
        times = dict(zip(names, drawn.T.astype(float, order="C"), strict=True))
        for template in sorted({it.template for it in pairs}):
            members = [it for it in pairs if it.template == template]
            weights = np.array([times[it.key[-1]] for it in members])
            gaps, ways = as_arrays(members, own)
            leans = gaps @ weights / np.maximum(2 * weights.sum(0), 1)
            hits += flagged_in_draws(leans, abs(ways) @ weights, ways @ weights)
            counts += np.array([float(it.key in own) for it in members]) @ weights
    return hits, counts


def _over_pairs(a: Pairs, b: Pairs) -> Tested:
    """The leans are computed anew in each resample, since one near 0.05 decides many flags."""
    (of_a, counts), (of_b, _) = map(_flags_in_resamples, (a, b))
    draws, n, level = (of_a - of_b) / np.maximum(counts, 1), len(a.members), a.precision.level
    tail = min((draws <= 0).sum(), (draws >= 0).sum())
    interval = percentiles(draws, n, level) or tango(0, 0, n, level)
    p = min(1.0, 2 * (1 + int(tail)) / (1 + DRAWS))
    if not tail:  # the draws give no lower p, and Holm's correction over many models needs one
        p = min(p, math.erfc(abs(draws.mean()) / max(draws.std(), 1 / n) / math.sqrt(2)))
    return Tested((len(a.flagged) - len(b.flagged)) / n, p, interval)


def _tests(metric: str, a: Pairs, b: Pairs) -> Iterator[Comparison]:
    """Whether the models differ on these properties, and whether they would on others."""
    if not (n := len(a.members)):
        return
    tests = [("", _over_pairs(a, b), "bootstrap, over pairs")]
    if len(by_property(a.members)) >= _MANY_PROPERTIES:
        tests.append((CLUSTERED, _over_properties(a, b), "sign flip, by property"))
    for variant, tested, method in tests:
        low, high = tested.interval or (None, None)
        yield Comparison(
            replace(a.key, metric=metric, versus=b.key.model, variant=variant),
            *(a.key.model, b.key.model, len(a.flagged) / n, len(b.flagged) / n, n, n),
            *("difference", tested.effect, tested.p, method, low, high),
        )


def compared(models: Iterable[Pairs]) -> Iterator[Comparison]:
    """Every two models in one language, on all replies and on those that both finished."""
    for first, second in combinations(sorted(models, key=lambda it: it.key), 2):
        if first.key.language != second.key.language:
            continue
        a, b = _on_shared_pairs(first, second)
        of_a, of_b = len(a.finished_replies), len(b.finished_replies)
        note = f"the sides have {of_a:,} and {of_b:,} finished replies: see {FINISHED}"
        is_uneven = abs(of_a - of_b) > NOTABLE_CUT * max(of_a, of_b)
        yield from (replace(it, note=note * is_uneven) for it in _tests(RATE, a, b))
        doubt = first.doubt or second.doubt
        yield from (replace(it, note=doubt) for it in _tests(FINISHED, *_on_shared_replies(a, b)))


def rankings(estimates: Sequence[Estimate]) -> Iterator[Estimate]:
    """For each check, of every two models whose main rates differ, those that keep their order."""
    rates: dict[Key, dict[str, float]] = defaultdict(dict)
    for it in estimates:
        if (it.key.metric, it.key.dataset) == (RATE, POOLED) and it.value is not None:
            rates[replace(it.key, metric=RANKING, model=POOLED)][it.key.model] = it.value
    for key, own in rates.items():
        main = rates.get(replace(key, variant=""), {})
        both = sorted(own.keys() & main.keys(), key=lambda it: main[it])
        kept = [own[a] < own[b] for a, b in combinations(both, 2) if main[a] < main[b]]
        if kept and key.variant not in ("", CLUSTERED, MATCHED):
            k, n = sum(kept), len(kept)
            yield Estimate(key, k / n, None, None, k, n, "count", Counts())
