"""Capture against chance, and between arms, languages and models."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from cotfaith.kit.cells import Cell, Pair
from cotfaith.kit.contrasts import between_models
from cotfaith.kit.rows import with_notes
from cotfaith.records import Comparison, Estimate, Key
from cotfaith.studies.cues import excess
from cotfaith.studies.cues.arms import whole_arms
from cotfaith.studies.cues.capture import captured
from cotfaith.studies.cues.contrasts import between_arms, between_languages

GUESSES = f"a guess can count as a capture: see {excess.EXCESS}"


def capture_tests(
    cells: Sequence[Cell[Pair]], excesses: Mapping[Key, Estimate], arms: Mapping[str, Sequence[str]]
) -> Iterator[Comparison]:
    pools = {arm for arm, datasets in arms.items() if arm not in datasets}
    for cell in cells:
        test = excess.against_chance(cell, excesses[cell.key])
        yield replace(test, pooled=cell.key.dataset in pools)
    for it in between_arms(cells, arms):
        controlled = excess.unpaired(excesses[it.a.key], excesses[it.b.key], it.a.precision.level)
        for test in (controlled, with_notes(it.fisher("capture_rate", captured), GUESSES)):
            yield replace(test, pooled=it.b.key.dataset in pools)
    for it in between_languages(cells):
        yield excess.paired(it)
        for test in it.with_answered(it.mcnemar, "capture_rate", captured):
            yield with_notes(test, GUESSES)
    rows = {row for _, row in whole_arms(arms, [cell.key.dataset for cell in cells])}
    yield from map(excess.paired, between_models(it for it in cells if it.key.dataset in rows))
