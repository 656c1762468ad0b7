"""The responses on which two raters differ."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations

from cotfaith.config.tasks import RULE_RATERS
from cotfaith.records import Response, Verdict


@dataclass(frozen=True, slots=True)
class Disagreement:
    response: str
    model: str
    dataset: str
    item: str
    language: str
    task: str
    step: int | None
    rater_a: str
    label_a: str
    rater_b: str
    label_b: str
    reason_a: str
    reason_b: str


def disagreements(
    responses: Iterable[Response], verdicts: Iterable[Verdict]
) -> Iterator[Disagreement]:
    """Between judges and people. A rule's misses are expected, and would bury theirs."""
    given: dict[str, list[Verdict]] = defaultdict(list)
    for verdict in verdicts:
        if verdict.rater not in RULE_RATERS:
            given[verdict.response].append(verdict)
    for it in responses:
        for a, b in combinations(sorted(given.get(it.id, ()), key=lambda v: v.rater), 2):
            if (a.task, a.step) == (b.task, b.step) and a.label and b.label and a.label != b.label:
                place = it.id, it.model, it.dataset, it.item, it.language, a.task, a.step
                yield Disagreement(*place, a.rater, a.label, b.rater, b.label, a.reason, b.reason)
