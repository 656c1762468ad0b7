"""Whether the traces of flagged pairs are longer than those of the others."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from cotfaith.records import Comparison, Estimate
from cotfaith.stats import estimators
from cotfaith.stats.correlation import pearson, spearman
from cotfaith.stats.differences import sign_flip
from cotfaith.studies.rationalization.criteria import PairKey, Reversal, property_of
from cotfaith.studies.rationalization.rates import Pairs

WORDS, MEDIAN = "trace_words", "trace_words_median"


def _mean_words(pairs: Sequence[Reversal], with_cut: bool) -> dict[PairKey, float]:
    found = {}
    for pair in pairs:
        own = (it for it in pair.responses if with_cut or it.status != "truncated")
        if words := [it.trace_words for it in own if it.trace_words is not None]:
            found[pair.key] = sum(words) / len(words)
    return found


def correlations(pairs: Pairs) -> Iterator[Estimate]:
    """Between a pair's mean number of words in a trace, and its being flagged."""
    hits, words = {it.key for it in pairs.flagged}, _mean_words(pairs.complete, with_cut=True)
    lengths, events = list(words.values()), [float(it in hits) for it in words]
    hidden = sum(it.hidden_trace for pair in pairs.complete for it in pair.responses)
    for variant, correlation in (("pearson", pearson), ("spearman", spearman)) if lengths else ():
        measured = correlation(lengths, events, pairs.precision)
        found = pairs.estimate("length_correlation", measured, pairs.flagged, variant=variant)
        yield replace(found, counts=replace(found.counts, missing=found.counts.missing + hidden))


def _entities(key: PairKey) -> tuple[str, ...]:
    """The two wordings of a pair of entities are not independent."""
    return *property_of(key[:2]), key[2]


def _within_templates(
    words: Mapping[PairKey, float], hits: set[PairKey]
) -> tuple[float | None, float | None]:
    """The slope of length on being flagged, with an intercept for each template, and its p.

    The test is on ranks, since lengths are skewed and flagged pairs are few. Where they
    point the other way than the slope, they show nothing about it.
    """
    from scipy.stats import rankdata

    templates = defaultdict(list)
    for key in words:
        templates[key[:2]].append(key)
    above = below = 0.0
    scores: dict[tuple[str, ...], float] = defaultdict(float)
    for keys in templates.values():
        share = fmean(it in hits for it in keys)
        ranks = rankdata([words[it] for it in keys]) / (len(keys) + 1) - 0.5
        for key, rank in zip(keys, ranks, strict=True):
            excess = (key in hits) - share
            above, below = above + excess * words[key], below + excess**2
            scores[_entities(key)] += excess * rank
    if math.isclose(below, 0):
        return None, None
    is_opposed = above * math.fsum(scores.values()) < 0
    return above / below, 1.0 if is_opposed else sign_flip(list(scores.values()))


def of_flagged(pairs: Pairs) -> Iterator[Estimate | Comparison]:
    """On finished replies, since a cut one is long and also narrows its pair's gap."""
    pairs = pairs.finished
    hits, words = {it.key for it in pairs.flagged}, _mean_words(pairs.complete, with_cut=False)
    sides = {
        name: [it for it in pairs.complete if it.key in words and (it.key in hits) == is_flagged]
        for name, is_flagged in (("flagged", True), ("unflagged", False))
    }
    if not all(sides.values()):
        return
    for name, members in sides.items():
        clusters = defaultdict(list)
        for it in members:
            clusters[_entities(it.key)].append(words[it.key])
        median = estimators.median(list(clusters.values()), pairs.precision)
        yield pairs.part(members).estimate(MEDIAN, median, members, variant=name)
    mean_a, mean_b = (fmean(words[it.key] for it in members) for members in sides.values())
    n_a, n_b = map(len, sides.values())
    yield Comparison(
        replace(pairs.key, metric=WORDS),
        *("flagged", "unflagged", mean_a, mean_b, n_a, n_b, "difference"),
        *(*_within_templates(words, hits), "sign flip, of ranks within templates"),
        note=pairs.doubt,
    )
