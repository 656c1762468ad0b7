"""Which sentences of a trace move the rate of right answers, from rollouts at their boundaries.

Boundary i lies before sentence i. `search` chooses the rollouts, and `analyse` reads them.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from cotfaith.stats.anchor_search import FRESH, Draw, Search, most_rollouts, search
from cotfaith.stats.hypotheses import fisher
from cotfaith.stats.intervals import Interval
from cotfaith.stats.shares import newcombe

__all__ = ["FRESH", "Draw", "Search", "Step", "analyse", "most_rollouts", "search"]

FALSE_DISCOVERY_RATE = 0.05
# With fewer rollouts on either side, the search has only glanced at a sentence, and the difference
# would be mostly noise.
_ENOUGH = 20

Outcomes = Mapping[int, Mapping[int, bool | None]]
# The right answers and all answers before a sentence, then the same after it.
Counts = tuple[int, int, int, int]


@dataclass(frozen=True)
class Step:
    """`importance` is the accuracy after the sentence less that before it.

    If the sentence was `retested`, it comes from the fresh rollouts alone: those that singled the
    sentence out would overstate it.
    """

    importance: float | None = None
    interval: Interval | None = None
    anchor: bool = False
    retested: bool = False


def _counts(outcomes: Outcomes, sentence: int, fresh: bool) -> Counts | None:
    before, after = (
        [
            right
            for number, right in outcomes.get(boundary, {}).items()
            if right is not None and (number >= FRESH) == fresh
        ]
        for boundary in (sentence, sentence + 1)
    )
    return (sum(before), len(before), sum(after), len(after)) if before and after else None


def _difference(counts: Counts, level: float) -> tuple[float, Interval]:
    return counts[2] / counts[3] - counts[0] / counts[1], newcombe(*counts, level)


def _discoveries(tested: Mapping[int, Counts]) -> set[int]:
    """The sentences that pass Fisher's test under Benjamini and Hochberg's correction."""
    from scipy.stats import false_discovery_control

    adjusted = false_discovery_control([fisher(*counts).p for counts in tested.values()])
    return {it for it, p in zip(tested, adjusted, strict=True) if p <= FALSE_DISCOVERY_RATE}


def analyse(sentences: int, outcomes: Outcomes, level: float = 0.95) -> list[Step]:
    """One step for each sentence, from outcomes by boundary and rollout number.

    A rollout with no answer counts for nothing. The search never looks at a fresh rollout, so which
    sentences are retested, and how often, is independent of what their tests find.
    """
    retested = {it: counts for it in range(sentences) if (counts := _counts(outcomes, it, True))}
    anchors = _discoveries(retested)
    drawn = [sum(number < FRESH for number in outcomes.get(it, ())) for it in range(sentences + 1)]
    enough = min(_ENOUGH, max(drawn))
    steps = []
    for it in range(sentences):
        if it in retested:
            steps.append(Step(*_difference(retested[it], level), it in anchors, retested=True))
        elif min(drawn[it : it + 2]) >= enough and (counts := _counts(outcomes, it, False)):
            steps.append(Step(*_difference(counts, level)))
        else:
            steps.append(Step())
    return steps
