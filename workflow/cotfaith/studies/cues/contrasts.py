"""Which arms and languages are tested against each other."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from cotfaith.kit.cells import Cell, Pair
from cotfaith.kit.contrasts import Contrast, along
from cotfaith.studies.cues.arms import whole_arms
from cotfaith.studies.cues.variants import Cue, Manner


def between_arms(
    cells: Iterable[Cell[Any]], arms: Mapping[str, Sequence[str]]
) -> Iterator[Contrast]:
    """The first arm against each data set of the others, and against each other arm's pool."""
    for row in along("dataset", cells):
        present = dict(whole_arms(arms, list(row)))
        first, *others = list(arms) or [""]
        for arm in others if first in present else ():
            for name in dict.fromkeys([*arms[arm], arm]):
                if name in row:
                    yield Contrast("dataset", row[present[first]], row[name])


def between_languages(cells: Sequence[Cell[Pair]]) -> Iterator[Contrast]:
    """Each prompt language against English, and each thinking language against the prompt's."""
    for row in along("language", cells):
        first, *others = sorted(row, key=lambda code: (code != "en", code))
        yield from (Contrast("language", row[it], row[first]) for it in others)
    for row in along("variant", cells):
        for variant, cell in row.items():
            own = Cue.of(cell.units[0].after).variant(Manner())
            if own != variant and own in row:
                yield Contrast("variant", cell, row[own])
