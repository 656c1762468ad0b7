"""Are Indo-European languages more alike to a model than other pairs?

The paper's t-test takes language pairs as independent, which they are not. The permutation test
over languages beside it is ours.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from statistics import fmean
from typing import Any

from cotfaith.kit.cells import Results
from cotfaith.records import POOLED, Comparison, Estimate, Key
from cotfaith.stats.hypotheses import group_permutation, welch

Pairs = list[tuple[str, str, float]]


def _tests(results: Results[Any], key: Key, pairs: Pairs) -> Iterator[Comparison]:
    codes = sorted({code for pair in pairs for code in pair[:2]})
    related = {code: results.config.languages[code].indo_european for code in codes}
    within = [value for a, b, value in pairs if related[a] and related[b]]
    mixed = [value for a, b, value in pairs if related[a] != related[b]]
    if not within or not mixed:
        return
    indexed = [(codes.index(a), codes.index(b), value) for a, b, value in pairs]
    shuffled = group_permutation(indexed, list(related.values()), results.precision.seed)
    sides = "Indo-European pairs", "mixed pairs", fmean(within), fmean(mixed)
    for method, tested in (("welch", welch(within, mixed)), ("permutation", shuffled)):
        sizes = len(within), len(mixed)
        yield Comparison(key, *sides, *sizes, "difference", tested.effect, tested.p, method)


def family_tests(results: Results[Any], estimates: Iterable[Estimate]) -> Iterator[Comparison]:
    """For each matrix of language pairs, each model's matrices together, and all of them."""
    matrices: dict[Key, Pairs] = defaultdict(list)
    for it in estimates:
        if it.value is not None and it.key.language != it.key.versus:
            key = replace(it.key, language=POOLED, versus="")
            matrices[key].append((it.key.language, it.key.versus, it.value))
    for columns in (("dataset", "condition"), ("dataset", "condition", "model")):
        parts = defaultdict(list)
        for key, pairs in matrices.items():
            if POOLED not in (key.dataset, key.condition):
                parts[replace(key, **dict.fromkeys(columns, POOLED))].append((key.model, pairs))
        for key, several in parts.items():
            if len({model for model, _ in several} if key.model == POOLED else several) > 1:
                matrices[key] = [pair for _, pairs in several for pair in pairs]
    scarce = {code for code, it in results.config.languages.items() if it.low_resource}
    for key, pairs in matrices.items():
        yield from _tests(results, key, pairs)
        rich = [pair for pair in pairs if scarce.isdisjoint(pair[:2])]
        if len(rich) < len(pairs):
            yield from _tests(results, replace(key, variant="without_low_resource"), rich)
