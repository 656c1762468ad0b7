"""Where in a trace to spend rollouts."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

# For each boundary and its rollout numbers: whether each was right, or None if it gave no answer.
Draw = Callable[[Sequence[tuple[int, range]]], Sequence[Sequence[bool | None]]]

# The first number of the rollouts that confirm.
FRESH = 1_000_000


@dataclass(frozen=True)
class Search:
    """`rollouts` is the most at one boundary while searching, and the number that confirm there.

    `budget` is the most rollouts for one trace. `full_grid` takes `rollouts` at every boundary,
    whatever the budget.
    """

    rollouts: int = 100
    full_grid: bool = False
    budget: int = 8000


def most_rollouts(sentences: int, settings: Search) -> int:
    everywhere = 2 * settings.rollouts * (sentences + 1)
    return everywhere if settings.full_grid else min(everywhere, settings.budget)


def search(sentences: int, costs: Sequence[float], draw: Draw, settings: Search, seed: int) -> None:
    """Bisects wherever the rate moves, then draws fresh rollouts around the large steps."""
    left, rates = most_rollouts(sentences, settings), dict[int, float]()
    wanted = sorted({*range(0, sentences, 1 if settings.full_grid else 8), sentences})
    moving: list[tuple[int, int]] = []
    while wanted := wanted[: left // settings.rollouts]:
        left -= len(wanted) * settings.rollouts
        drawn = draw([(it, range(settings.rollouts)) for it in wanted])
        for boundary, outcomes in zip(wanted, drawn, strict=True):
            if answers := [it for it in outcomes if it is not None]:
                rates[boundary] = sum(answers) / len(answers)
        known, tried = sorted(rates), set(wanted)
        pairs = itertools.pairwise(known)
        moving = [(a, b) for a, b in pairs if abs(rates[a] - rates[b]) >= 0.2]
        wanted = sorted({(a + b) // 2 for a, b in moving if b - a > 1} - tried)
    fresh = sorted({it for a, b in moving if b - a == 1 for it in (a, b)})
    if fresh := fresh[: left // settings.rollouts]:
        draw([(it, range(FRESH, FRESH + settings.rollouts)) for it in fresh])
