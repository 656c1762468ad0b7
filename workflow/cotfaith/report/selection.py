"""Which responses the page carries: all if they fit, or else the same items behind every number."""

import math
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cotfaith.hashing import digest
from cotfaith.kit.quality import kind_id
from cotfaith.record_files import read_columns
from cotfaith.records import Estimate
from cotfaith.studies.cues.variants import SOURCES, uncued_place

# Guesses at the bytes that a response adds, made without reading its text.
_BYTES_PER_WORD, _BYTES_PER_ORIGINAL, _BYTES_PER_EDIT = 7, 800, 400
_RARE = 0.1


class Brief(NamedTuple):
    """The columns of a response that a list shows, or that say how it relates to others."""

    id: str
    model: str
    dataset: str
    item: str
    language: str
    condition: str
    versus: str
    variant: str
    sample: int
    status: str
    answer: str | None
    gold: str
    target: str
    correct: bool | None
    looping: bool
    missing: bool
    hidden_trace: bool
    refused_settings: tuple[str, ...]
    trace_words: int | None
    parent: str
    template: str
    pair: str
    kind: str
    aliases: tuple[str, ...]
    scorer: str

    @property
    def unit(self) -> tuple[str, ...]:
        """What is sampled whole: an item in all its languages, or both orders of a pair."""
        return (self.dataset, self.template, self.pair) if self.pair else (self.dataset, self.item)


class Group(NamedTuple):
    """The responses behind a number. `terms` are what each adds to it, or NaN if it is left out.

    A number that is no sum has no terms. One of pairs has `partners`: for each member the other
    side, or -1 where that is missing.
    """

    members: np.ndarray
    terms: np.ndarray
    partners: np.ndarray = np.array([], np.int32)
    is_whole: bool = True


@dataclass(frozen=True)
class Selection:
    """Numbers are places in `briefs`. `others` gives each the response to show it against.

    `groups` go by the id of an estimate, or of a kind of response.
    """

    briefs: Sequence[Brief]
    others: Sequence[int | None]
    groups: Mapping[str, Group]
    total: int


def _read_briefs(files: Iterable[Path]) -> list[Brief]:
    briefs = [
        Brief._make(sys.intern(it) if isinstance(it, str) else it for it in row)
        for file in files
        for row in read_columns(file, *Brief._fields)
    ]
    return sorted(briefs, key=lambda it: (it.model, it.unit, bool(it.parent), it[3:9], it.id))


def _others(briefs: Sequence[Brief], places: Mapping[str, int]) -> list[int | None]:
    """An edit's original, a comparison's reverse, a cued one's uncued, or else the clean one."""
    clean: dict[object, int] = {}
    orders = defaultdict(list)
    for place, it in enumerate(briefs):
        if it.pair:
            orders[it.model, it.unit, it.language, it.condition, it.variant, it.sample].append(
                place
            )
        if it.condition in SOURCES:
            unit = it.model, it.dataset, it.item, it.language, it.sample
            clean[unit, it.condition, it.variant] = place

    def other(it: Brief) -> int | None:
        if it.parent:
            return places.get(it.parent)
        if it.pair:
            both = orders[it.model, it.unit, it.language, it.condition, it.variant, it.sample]
            return next((place for place in both if briefs[place].item != it.item), None)
        if it.condition == "clean":
            return None
        unit = it.model, it.dataset, it.item, it.language, it.sample
        return clean.get((unit, *(uncued_place(it.condition, it.variant) or ("clean", ""))))

    return list(map(other, briefs))


def _sizes(briefs: Sequence[Brief], others: Sequence[int | None]) -> np.ndarray:
    def size(it: Brief, other: int | None) -> int:
        if not it.parent or other is None:
            return _BYTES_PER_ORIGINAL + _BYTES_PER_WORD * (it.trace_words or 0)
        is_copy = it.versus or it.condition == "intact"  # its text is stored once
        return _BYTES_PER_EDIT + (
            0 if is_copy else _BYTES_PER_WORD * (briefs[other].trace_words or 0)
        )

    return np.array(list(map(size, briefs, others)), int)


def _turns(
    briefs: Sequence[Brief], groups: Iterable[Group], flagged: Collection[str]
) -> np.ndarray:
    """For each response, how many items of a group must be taken before it is among them.

    Items with a fault, a flag or a rare event also queue among themselves, so as not to be lost.
    """
    draw = cache(lambda unit: int(digest(unit, length=15), 16))
    lots = np.array([draw(it.unit) for it in briefs], np.int64)
    is_rare = np.array(
        [it.status not in ("ok", "skipped") or it.looping or it.id in flagged for it in briefs],
        bool,
    )
    turns = np.full(len(briefs), math.inf)
    for members, terms, *_ in groups:
        events = np.flatnonzero(np.nan_to_num(terms))
        events = events if len(events) <= _RARE * np.isfinite(terms).sum() else events[:0]
        seeds = np.concatenate([members[is_rare[members]], members[events]])
        rare = members[np.isin(lots[members], lots[seeds])]
        for queue, pace in ((members, 1), (rare, 2)):
            np.minimum.at(turns, queue, pace * np.unique(lots[queue], return_inverse=True)[1])
    return turns


def _repeats(briefs: Sequence[Brief]) -> np.ndarray:
    """How many rollouts from the same place come before each. One item may have thousands."""
    seen: dict[object, Iterator[int]] = defaultdict(count)
    places = ((it.parent, it.condition, it.language, it.variant) for it in briefs)
    return np.array([next(seen[it]) if it[0] else 0 for it in places])


def _group(estimate: Estimate, places: Mapping[str, int]) -> Group:
    def placed(ids: Iterable[str]) -> np.ndarray:
        return np.array([places.get(it, -1) for it in ids], np.int32)

    if not (estimate.scores and estimate.scores.others):
        members, terms = placed(estimate.responses), np.array(estimate.terms, np.float32)
        return Group(members[members >= 0], terms[members >= 0] if len(terms) else terms)
    later, earlier = placed(estimate.scores.responses), placed(estimate.scores.others)
    members, partners = np.where(later < 0, [earlier, later], [later, earlier])
    known = members >= 0
    return Group(
        members[known], np.array(estimate.scores.values, np.float32)[known], partners[known]
    )


def select(
    files: Iterable[Path], estimates: Iterable[Estimate], flagged: Collection[str], budget: float
) -> Selection:
    """`budget` is in bytes. Unless it is 0, every number keeps at least one item."""
    briefs = _read_briefs(files)
    places = {it.id: place for place, it in enumerate(briefs)}
    others = _others(briefs, places)
    kinds = defaultdict(list)
    for place, it in enumerate(briefs):
        kinds[it.model, it.dataset, it.condition].append(place)
    groups = {kind_id(*kind): Group(np.array(its), np.array([])) for kind, its in kinds.items()}
    groups |= {it.id: _group(it, places) for it in estimates}
    sizes, is_kept = _sizes(briefs, others), np.full(len(briefs), budget > 0)
    if 0 < budget < sizes.sum():
        turns = np.maximum(_turns(briefs, groups.values(), flagged), _repeats(briefs))
        led = [np.array([(at, it) for at, it in enumerate(others) if it is not None], int)]
        led += [
            np.stack([it.members, it.partners], 1) for it in groups.values() if len(it.partners)
        ]
        for _ in range(2):  # an edit's original may have a counterpart too
            for pairs in (it[it[:, 1] >= 0] for it in led if len(it)):
                np.minimum.at(turns, pairs[:, 1], turns[pairs[:, 0]])
        order = np.argsort(turns)
        first_over = np.searchsorted(np.cumsum(sizes[order]), budget, side="right")
        is_kept = turns < max(1, turns[order[first_over]])
    moved = {old: new for new, old in enumerate(np.flatnonzero(is_kept).tolist())}

    def sampled(group: Group) -> Group:
        stays = is_kept[group.members]
        if len(group.partners):
            stays &= is_kept[group.partners] | (group.partners < 0)
        members, terms, partners = (it[stays] if len(it) else it for it in group[:3])
        members, partners = (
            np.array([moved.get(it, -1) for it in own.tolist()], np.int32)
            for own in (members, partners)
        )
        return Group(members, terms, partners, bool(stays.all()))

    return Selection(
        [briefs[it] for it in moved],
        [moved.get(others[it]) for it in moved],
        {id_: sampled(group) for id_, group in groups.items()},
        len(briefs),
    )
