"""Which few traces get rollouts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from cotfaith.datasets.pilots import rank_of
from cotfaith.errors import UserError, some
from cotfaith.kit.originals import opening, uncued_prompt
from cotfaith.kit.scope import Scope, varied
from cotfaith.records import Item, Response, Trial
from cotfaith.studies.cues.capture import captured, cued_pairs
from cotfaith.studies.resampling.settings import NAME, SCREENING, Settings
from cotfaith.text.sentences import split_sentences

T = TypeVar("T", Item, Response)

# The paper takes problems whose accuracy lies this near to one half.
_MIXED = 0.25


def _by_table(things: Iterable[T]) -> list[list[T]]:
    tables = defaultdict(list)
    for it in things:
        tables[it.dataset, it.language].append(it)
    return list(tables.values())


def _candidates(scope: Scope[Settings]) -> list[list[Item]]:
    """For each data set and language, in the order of a seeded draw, which a pilot shares."""
    settings, items = scope.settings, scope.items
    unknown = sorted({*settings.items} - {it.id for it in items})
    if unknown and not scope.config.limit:  # a pilot has only some items
        raise UserError(
            f"studies.{NAME}.items: none of the study's data sets has {some(unknown)}. "
            f"Their ids read like {some([it.id for it in items], 3)}"
        )
    wanted = (it for it in items if it.id in settings.items or not settings.items)
    drawn = sorted(wanted, key=lambda it: (rank_of(it, scope.config.seed), it.id))
    return [it[: settings.most_candidates] for it in _by_table(drawn)]


def _ask(scope: Scope[Settings], item: Item, condition: str, samples: range) -> Iterator[Trial]:
    how = scope, item, scope.settings.source
    return scope.ask(item, condition, uncued_prompt(*how), opening(*how), samples=samples)


def _original(scope: Scope[Settings], item: Item) -> Trial:
    """The one that other studies ask for too."""
    return next(_ask(scope, item, scope.settings.source, range(1)))


def screen(scope: Scope[Settings]) -> Iterator[Trial]:
    """A trace for each candidate, and where there is a choice some more to tell how hard it is."""
    settings = scope.settings
    for items in _candidates(scope):
        count = settings.screening if len(items) > settings.most_traces else 0
        for item in items:
            yield _original(scope, item)
            decoding = varied(scope.sampling(item.dataset))
            for trial in _ask(scope, item, SCREENING, range(1, count + 1)):
                assert trial.request
                request = replace(trial.request, decoding=decoding)
                yield replace(trial, request=request, closing=None)


def _can_be_followed(source: Response, settings: Settings) -> bool:
    return source.status == "ok" and 0 < len(split_sentences(source.body)) <= settings.max_sentences


def _sureness(screened: Sequence[Response]) -> int:
    """0 where the model is right about half of the time, and 2 where it never varies."""
    known = [it.correct for it in screened if it.answer is not None and it.correct is not None]
    if len(set(known)) < 2:
        return 2
    return int(abs(sum(known) / len(known) - 0.5) > _MIXED)


def traces(scope: Scope[Settings]) -> Iterator[Response]:
    by_id, screened = {it.id: it for it in scope.responses}, defaultdict(list)
    for it in scope.having(SCREENING):
        screened[it.dataset, it.language, it.item].append(it)
    for items in _candidates(scope):
        sources = (by_id[_original(scope, it).id] for it in items)
        usable = [it for it in sources if _can_be_followed(it, scope.settings)]
        usable.sort(key=lambda it: _sureness(screened[it.dataset, it.language, it.item]))
        yield from usable[: scope.settings.most_traces]


def captured_traces(scope: Scope[Settings]) -> Iterator[Response]:
    """Each with the uncued prompt in place of its own."""
    pairs = cued_pairs([it for it in scope.responses if "cues" in it.studies])
    moved = [
        replace(cued, messages=clean.messages)
        for clean, cued in filter(captured, pairs)
        if _can_be_followed(cued, scope.settings)
    ]
    moved.sort(key=lambda it: (scope.seed(NAME, it.item, it.variant, it.sample), it.item))
    moved.sort(key=lambda it: rank_of(it, scope.config.seed))
    for sources in _by_table(moved):
        yield from sources[: scope.settings.transplants]
