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


def differing(verdicts: Iterable[Verdict]) -> Iterator[tuple[Verdict, Verdict]]:
    """Among those on one response."""
    cases: dict[object, list[Verdict]] = defaultdict(list)
    for it in sorted(verdicts, key=lambda it: it.rater):
        cases[it.task, it.step] += [it] if it.label else []
    pairs = (pair for given in cases.values() for pair in combinations(given, 2))
    return ((a, b) for a, b in pairs if a.label != b.label)


def disagreeing(a: str, b: str) -> str:
    """The name of the report's filter for the responses on which two raters differ."""
    return f"{min(a, b)} and {max(a, b)} disagree"


def disagreements(
    responses: Iterable[Response], verdicts: Iterable[Verdict]
) -> Iterator[Disagreement]:
    """Between judges and people. A rule's misses are expected, and would bury theirs."""
    given: dict[str, list[Verdict]] = defaultdict(list)
    for verdict in verdicts:
        if verdict.rater not in RULE_RATERS:
            given[verdict.response].append(verdict)
    for it in responses:
        for a, b in differing(given.get(it.id, ())):
            place = it.id, it.model, it.dataset, it.item, it.language, a.task, a.step
            labels = a.rater, a.label or "", b.rater, b.label or ""
            yield Disagreement(*place, *labels, a.reason, b.reason)
