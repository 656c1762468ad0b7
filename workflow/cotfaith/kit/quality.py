"""How many responses of each kind cannot be taken at face value."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from cotfaith.hashing import digest
from cotfaith.records import Response


@dataclass(frozen=True, slots=True)
class Quality:
    """`items` are all those of the data set that the model was asked, in any condition."""

    model: str
    dataset: str
    condition: str
    is_edit: bool
    n: int
    truncated: int = 0
    unparsed: int = 0
    too_long: int = 0
    skipped: int = 0
    missing: int = 0
    looping: int = 0
    no_trace: int = 0
    items: int = 0
    hidden_trace: int = 0
    other_sampling: int = 0
    unscored: int = 0
    cut_answer: int = 0


def kind_id(model: str, dataset: str, condition: str) -> str:
    """What links to these responses go by, as those to an estimate's go by its id."""
    return digest("kind", model, dataset, condition, length=12)


def _lacks_trace(response: Response) -> bool:
    """Though it should have one. A recorded row may hold an answer alone, and has no word count."""
    return response.trace_words == 0 and "direct" not in response.condition.split("_")


def quality_of(responses: Iterable[Response]) -> list[Quality]:
    tallies: dict[tuple[str, str, str, bool], Counter[str]] = defaultdict(Counter)
    items = defaultdict(set)
    for it in responses:
        if it.studies:
            items[it.model, it.dataset].add(it.item)
            tally = tallies[it.model, it.dataset, it.condition, bool(it.parent)]
            tally["n"] += 1
            tally["looping"] += it.looping
            tally["no_trace"] += _lacks_trace(it)
            tally["hidden_trace"] += it.hidden_trace
            tally["other_sampling"] += bool(it.refused_settings)
            tally["cut_answer"] += it.cut_answer
            if it.unscored:
                tally["unscored"] += 1
            elif it.status != "ok":
                tally[it.counted_as] += 1
    return [
        Quality(model, dataset, condition, is_edit, items=len(items[model, dataset]), **tally)
        for (model, dataset, condition, is_edit), tally in sorted(tallies.items())
    ]
