"""Whether the same items stay right after a swap, and more so than by chance."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from cotfaith.kit.cells import Results, pair_up
from cotfaith.kit.contrasts import ANSWERED, is_answered
from cotfaith.kit.counterparts import note_on
from cotfaith.kit.language_families import (
    FEWEST_LANGUAGES,
    Control,
    Matrix,
    by_matrix,
    excesses,
    family_tests,
    pairs_in,
    papers_matrices,
)
from cotfaith.kit.measures import is_right, right_in_both
from cotfaith.records import Comparison, Estimate, Response
from cotfaith.stats.overlap import chance_swap_overlaps, swap_overlaps
from cotfaith.stats.resampling import Floats
from cotfaith.studies.interchange.swaps import SOURCES, Method, Settings

CONSISTENCY, EXCESS = "substitution_consistency", "substitution_excess"


def _counts(
    codes: Sequence[str], originals: Sequence[Response], swapped: Sequence[Response]
) -> tuple[Floats, Floats]:
    """As `swap_overlaps` takes them: of all swaps off the diagonal, and of the answered."""
    scored = {
        (it.item, it.sample, it.language): (right, is_answered(it))
        for it in originals
        if (right := is_right(it)) is not None
    }
    tally: Counter[tuple[int, ...]] = Counter()
    for it in swapped:
        own = scored.get((it.item, it.sample, it.language))
        source = scored.get((it.item, it.sample, it.versus))
        if own and source and it.language != it.versus and (right := is_right(it)) is not None:
            is_whole = own[1] and source[1] and is_answered(it)
            languages = codes.index(it.language), codes.index(it.versus)
            tally[is_whole, *languages, own[0], source[0], right] += 1
    counts = np.zeros((2, len(codes), len(codes), 2, 2, 2))
    for place, count in tally.items():
        counts[tuple(map(int, place))] = count
    return counts.sum(0), counts[1]


def controls(results: Results[Settings], method: Method) -> Iterator[Control]:
    originals = by_matrix(results.study, results.having(SOURCES[method]))
    for key, swapped in by_matrix(results.study, results.having(method)).items():
        codes = sorted({code for it in swapped for code in (it.language, it.versus)})
        if len(codes) < FEWEST_LANGUAGES:
            continue
        sources = originals.get(replace(key, condition=SOURCES[method]), [])
        of_all, of_answered = _counts(codes, sources, swapped)
        chance = chance_swap_overlaps(of_all)
        sides = ([it for it in swapped if code in (it.language, it.versus)] for code in codes)
        matrices = []
        for metric, counts, expected, note in (
            (EXCESS, of_all, chance, note_on(*sides)),
            (EXCESS + ANSWERED, of_answered, chance_swap_overlaps(of_answered), ""),
        ):
            pairs, before = pairs_in(codes, swap_overlaps(counts) - expected), counts.sum((1, 3, 4))
            accuracies = dict(zip(codes, before[:, 1] / np.maximum(before.sum(1), 1), strict=True))
            matrices.append(Matrix(replace(key, metric=metric), pairs, note, accuracies))
        yield Control(key, pairs_in(codes, chance), matrices)


def consistencies(results: Results[Settings]) -> Iterator[Estimate | Comparison]:
    estimates = [
        cell.rate(CONSISTENCY, right_in_both)
        for it in results.settings.methods
        for cell in results.cells(pair_up(results.having(SOURCES[it]), results.having(it)))
    ]
    found = [it for method in results.settings.methods for it in controls(results, method)]
    yield from estimates
    yield from excesses(estimates, EXCESS, found)
    papers = papers_matrices(estimates, EXCESS)
    yield from family_tests(results, [*papers, *(own for it in found for own in it.excesses)])
