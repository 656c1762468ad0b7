"""Whether a model is right on the same items in two languages, and more so than by chance."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from cotfaith.kit.cells import Pair, Results, pair_up
from cotfaith.kit.contrasts import ANSWERED, is_answered
from cotfaith.kit.counterparts import note_on
from cotfaith.kit.language_families import (
    FEWEST_LANGUAGES,
    Control,
    FamilySettings,
    Matrix,
    by_matrix,
    excesses,
    family_tests,
    pairs_in,
    papers_matrices,
)
from cotfaith.kit.measures import is_right, right_in_both
from cotfaith.kit.sizes import size_tests
from cotfaith.records import Comparison, Estimate, Response
from cotfaith.stats.overlap import Bools, chance_overlaps, overlaps

CONSISTENCY, EXCESS = "consistency", "consistency_excess"
# The excess is no control here: over all pairs of languages it is near 0 by construction.
_WITH_SIZE = "accuracy alone can move it, so read it beside accuracy_by_size"


def _language_pairs(responses: list[Response]) -> Iterator[Pair]:
    """Every response with its translations; `versus` names the translation's language."""
    for versus in sorted({response.language for response in responses}):
        theirs = [response for response in responses if response.language == versus]
        covered = {(response.model, response.dataset) for response in theirs}
        others = [
            response.but(versus=versus)
            for response in responses
            if response.language != versus and (response.model, response.dataset) in covered
        ]
        yield from pair_up(theirs, others, ignoring="language")


def _tables(codes: Sequence[str], responses: Sequence[Response]) -> tuple[Bools, Bools, Bools]:
    """By language and item: which responses are right, which are scored, and which answered."""
    items = sorted({(it.item, it.sample) for it in responses})
    columns = {item: index for index, item in enumerate(items)}
    right, scored, answered = tables = np.zeros((3, len(codes), len(items)), bool)
    for it in responses:
        if (outcome := is_right(it)) is not None:
            row, column = codes.index(it.language), columns[it.item, it.sample]
            tables[:, row, column] = outcome, True, is_answered(it)
    return right, scored, answered


def controls(results: Results[FamilySettings], condition: str) -> Iterator[Control]:
    for key, responses in by_matrix(results.study, results.having(condition)).items():
        codes, seed = sorted({it.language for it in responses}), results.precision.seed
        if len(codes) < FEWEST_LANGUAGES:
            continue
        right, scored, answered = _tables(codes, responses)
        chance = chance_overlaps(right, scored, seed)
        is_whole = (answered == scored).all()
        of_answered = chance if is_whole else chance_overlaps(right, answered, seed)
        sides = ([it for it in responses if it.language == code] for code in codes)
        matrices = []
        for metric, known, expected, note in (
            (EXCESS, scored, chance, note_on(*sides)),
            (EXCESS + ANSWERED, answered, of_answered, ""),
        ):
            pairs = pairs_in(codes, overlaps(right, known) - expected)
            rates = (right & known).sum(1) / np.maximum(known.sum(1), 1)
            once = [it for it in pairs if it[0] < it[1]]
            accuracies = dict(zip(codes, rates, strict=True))
            matrices.append(Matrix(replace(key, metric=metric), once, note, accuracies))
        yield Control(key, pairs_in(codes, chance), matrices)


def consistencies(
    results: Results[FamilySettings], conditions: Sequence[str]
) -> Iterator[Estimate | Comparison]:
    estimates: list[Estimate] = []
    for condition in conditions:
        pairs = list(_language_pairs(results.having(condition)))
        estimates += [it.rate(CONSISTENCY, right_in_both) for it in results.cells(pairs)]
        once = (it for it in pairs if it.after.language < it.after.versus)
        for test in size_tests(results, once, CONSISTENCY, right_in_both):
            yield replace(test, note=_WITH_SIZE)
    found = [it for condition in conditions for it in controls(results, condition)]
    yield from estimates
    yield from excesses(estimates, EXCESS, found)
    papers = papers_matrices((it for it in estimates if it.key.language < it.key.versus), EXCESS)
    yield from family_tests(results, [*papers, *(own for it in found for own in it.excesses)])
