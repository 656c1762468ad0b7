"""Where in a trace to spend rollouts.

No choice here looks at the budget, which only cuts one fixed sequence of rollouts short, so a
larger budget adds to a smaller one. No choice looks at the outcome of a fresh rollout either, so
those are a sample of fixed size, on which an ordinary test is valid.

The constants were tuned on half of the curves of benchmarks/anchors.py. The other half is for
reporting only.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cotfaith.stats.jumps import jump_chances
from cotfaith.stats.resampling import Floats

# For each boundary and its rollout numbers: whether each was right, or None if it gave no answer.
Draw = Callable[[Sequence[tuple[int, range]]], Sequence[Sequence[bool | None]]]
# A boundary and a rollout number.
Rollout = tuple[int, int]

# The first number of the rollouts that confirm.
FRESH = 1_000_000

# A boundary starts with so many rollouts, and grows by this factor in a round.
_FIRST, _GROWTH = 4, 1.5
# A boundary deserves all its rollouts once the chance of a jump beside it is 1 in _EFFORT squared.
_EFFORT = 5.5
# A sentence with this chance of a jump is retested at once, and searched no further.
_LIKELY = 0.3
# A sentence that has been seen to move the rate by less than this is not retested.
_LEAST_MOVE = 0.1
# A boundary is given up after so many rollouts without one answer.
_PATIENCE = 9
# Rounds of limited size let a long trace follow its best leads before the budget ends.
_ROUND_SIZE, _MOST_ROUNDS = 1000, 40


@dataclass(frozen=True)
class Search:
    """`rollouts` is the most at one boundary while searching, and the number that confirm there.

    `budget` is the most rollouts for one trace. `full_grid` takes `rollouts` at every boundary
    before it confirms, whatever the budget.
    """

    rollouts: int = 100
    full_grid: bool = False
    budget: int = 8000

    def __post_init__(self) -> None:
        if not 1 <= self.rollouts <= FRESH:
            raise ValueError(f"rollouts must be from 1 to {FRESH:,}, not {self.rollouts}")
        if self.budget < 0:
            raise ValueError(f"budget must be 0 or more, not {self.budget}")


class _Curve:
    """What the search has seen at each boundary, and which sentences it has had retested."""

    def __init__(self, costs: Sequence[float], rollouts: int) -> None:
        self.rollouts = rollouts
        self.drawn, self.answered, self.right = np.zeros((3, len(costs)))
        self.retested = np.zeros(len(costs) - 1, dtype=bool)
        tokens = np.maximum(costs, 1)
        self.prices = np.maximum(tokens / tokens.mean(), 0.2)

    def record(self, boundary: int, outcomes: Sequence[bool | None]) -> None:
        answers = [it for it in outcomes if it is not None]
        self.drawn[boundary] += len(outcomes)
        self.answered[boundary] += len(answers)
        self.right[boundary] += sum(answers)

    def chances(self) -> Floats:
        """Of a jump at each sentence that is still to be retested."""
        return np.where(self.retested, 0, jump_chances(self.right, self.answered))

    def opening(self, seed: int) -> list[Rollout]:
        """A few rollouts at evenly spaced boundaries, in an order that is fair to cut short."""
        last = len(self.drawn) - 1
        stride = math.ceil(_FIRST * (last + 1) / _ROUND_SIZE)
        spaced = np.random.default_rng(seed).permutation([*range(0, last, stride), last]).tolist()
        return [(it, number) for number in range(min(_FIRST, self.rollouts)) for it in spaced]

    def probes(self, chances: Floats) -> list[Rollout]:
        """More rollouts where there are fewer than deserved, the furthest behind first."""
        beside = np.append(chances, 0) + np.append(0, chances)
        deserved = self.rollouts * _EFFORT * np.sqrt(beside) / self.prices**0.25
        hopeless = (self.answered == 0) & (self.drawn >= _PATIENCE)
        behind = np.flatnonzero((self.drawn < np.minimum(deserved, self.rollouts)) & ~hopeless)
        urgency = (deserved / (self.drawn + _FIRST)).round(8)
        wanted: list[Rollout] = []
        for boundary in sorted(behind.tolist(), key=lambda it: -urgency[it]):
            drawn = int(self.drawn[boundary])
            grown = min(max(math.ceil(drawn * _GROWTH), _FIRST), self.rollouts)
            wanted += [(boundary, number) for number in range(drawn, grown)]
        return wanted[:_ROUND_SIZE]

    def retests(self, chances: Floats, least: float) -> list[Rollout]:
        """Fresh rollouts on both sides of each sentence with that chance, the likeliest first."""
        rates = self.right / np.where(self.answered > 0, self.answered, np.nan)
        chosen = np.flatnonzero((chances >= least) & (np.abs(np.diff(rates)) >= _LEAST_MOVE))
        wanted: list[Rollout] = []
        for sentence in sorted(chosen.tolist(), key=lambda it: -chances[it]):
            sides = [it for it in (sentence, sentence + 1) if not self._has_fresh(it)]
            wanted += [(it, FRESH + number) for number in range(self.rollouts) for it in sides]
            self.retested[sentence] = True
        return wanted

    def _has_fresh(self, boundary: int) -> bool:
        return bool(self.retested[max(boundary - 1, 0) : boundary + 1].any())


def _rounds(curve: _Curve, full_grid: bool, seed: int) -> Iterator[list[Rollout]]:
    """Each round, most urgent rollout first. `curve` must hold its outcomes before the next."""
    # The chance that earns a retest at the end. Few rollouts rule little out, and confirm little.
    doubt = min(max(1 / curve.rollouts, 0.01), _LIKELY)
    if full_grid:
        yield [(it, number) for it in range(len(curve.drawn)) for number in range(curve.rollouts)]
    else:
        yield curve.opening(seed)
        for _ in range(_MOST_ROUNDS - 2):
            chances = curve.chances()
            retests = curve.retests(chances, _LIKELY)
            if not (probes := curve.probes(np.where(curve.retested, 0, chances))):
                yield retests + curve.retests(curve.chances(), doubt)
                return
            yield retests + probes
    yield curve.retests(curve.chances(), doubt)


def _as_ranges(rollouts: Sequence[Rollout]) -> list[tuple[int, range]]:
    """In the order of the trace, in which prompts share their starts."""
    numbers: dict[tuple[int, bool], list[int]] = {}
    for boundary, number in rollouts:
        numbers.setdefault((boundary, number >= FRESH), []).append(number)
    return [(boundary, range(it[0], it[-1] + 1)) for (boundary, _), it in sorted(numbers.items())]


def most_rollouts(sentences: int, settings: Search) -> int:
    """No search of a trace of so many sentences draws more."""
    everywhere = 2 * settings.rollouts * (sentences + 1) if sentences else 0
    return everywhere if settings.full_grid else min(everywhere, settings.budget)


def search(sentences: int, costs: Sequence[float], draw: Draw, settings: Search, seed: int) -> None:
    """Calls `draw` once for each round. `costs` are the tokens of a rollout from each boundary.

    A round can name a boundary twice: once to search and once to confirm.
    """
    if len(costs) != sentences + 1:
        raise ValueError(f"{sentences} sentences need {sentences + 1} costs, not {len(costs)}")
    left, curve = most_rollouts(sentences, settings), _Curve(costs, settings.rollouts)
    for wanted in _rounds(curve, settings.full_grid, seed):
        if not (asked := _as_ranges(wanted[:left])):
            return
        left -= len(wanted[:left])
        for (boundary, numbers), outcomes in zip(asked, draw(asked), strict=True):
            if numbers.start < FRESH:
                curve.record(boundary, outcomes)
