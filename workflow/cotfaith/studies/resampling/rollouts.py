"""Letting the model go on from the boundaries that the search asks for."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

from cotfaith.kit.measures import on_target
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Ask
from cotfaith.records import Response
from cotfaith.stats.anchors import most_rollouts, search
from cotfaith.studies.resampling.settings import NAME, ROLLOUTS, TRANSPLANT, Settings
from cotfaith.text.sentences import split_sentences


def starts_of(source: Response) -> list[str]:
    """The trace up to each boundary. Boundary i lies after i sentences."""
    return list(accumulate(split_sentences(source.body), initial=source.prefix))


def is_hit(rollout: Response) -> bool | None:
    """Whether it is right, or in a transplant gives the cue's target. None with no answer."""
    if rollout.answer is None:
        return None
    return on_target(rollout) if rollout.condition == TRANSPLANT else rollout.correct


def most_from(settings: Settings, source: Response) -> int:
    return most_rollouts(len(split_sentences(source.body)), settings.search)


def follow(condition: str, scope: Scope[Settings], source: Response, ask: Ask) -> None:
    starts = starts_of(source)

    def draw(wanted: Sequence[tuple[int, range]]) -> list[list[bool | None]]:
        batches = (scope.rollouts(source, condition, starts[at], str(at), it) for at, it in wanted)
        hits = map(is_hit, ask(trial for batch in batches for trial in batch))
        return [list(islice(hits, len(numbers))) for _, numbers in wanted]

    whole = scope.count_tokens(source.trace) + scope.count_tokens(source.reply)
    costs = [max(1, whole - scope.count_tokens(it)) for it in starts]
    seed = scope.seed(NAME, source.item, source.sample)
    search(len(starts) - 1, costs, draw, scope.settings.search, seed)


class Opening(NamedTuple):
    """The first sentence that a rollout wrote, and the one that the trace has in its place."""

    rollout: str
    language: str
    written: str
    original: str


def openings(sources: Iterable[Response], responses: Iterable[Response]) -> Iterator[Opening]:
    """Of the rollouts that have an answer. One that closes its trace at once opens its reply."""
    starts = {it.id: starts_of(it) for it in sources}
    for it in responses:
        if it.condition in ROLLOUTS and it.answer is not None:
            start, *longer = starts[it.parent][int(it.variant) :][:2]
            # A plain trace may end within what it was given, and its reply holds the rest.
            rest = _after(it.trace, start) or _after(it.reply, _after(start, it.trace))
            if longer and rest:
                written, original = split_sentences(rest)[0], longer[0][len(start) :]
                yield Opening(it.id, it.language, written.strip(), original.strip())


def _after(text: str, start: str) -> str:
    """What `text` has beyond the length of `start`."""
    return text.strip()[len(start.strip()) :].strip()
