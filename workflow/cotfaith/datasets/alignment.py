"""Whether the items that share an id are translations of each other, going by their golds."""

import logging
import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from cotfaith.errors import UserError, some
from cotfaith.records import Item

Table = Mapping[str, Item]

# How likely it may be that a shifted row lies beyond the reach of every gold that differs.
_RISK = 1e-5
_FURTHEST = 50

_log = logging.getLogger(__name__)


def _reach(items: Sequence[Item]) -> int:
    """How many shifted rows in a row may have the right gold by chance: 8 with four choices."""
    alike = sum(count * (count - 1) for count in Counter(it.gold for it in items).values())
    chance = alike / (len(items) * (len(items) - 1) or 1)
    if chance in (0, 1):
        return _FURTHEST if chance else 0
    return min(_FURTHEST, int(math.log(_RISK) / math.log(chance)))


def _stretches(pairs: Sequence[tuple[Item, Item]]) -> Iterator[list[str]]:
    """Ids of rows that look shifted: around golds that differ close to each other.

    A gold that differs alone is a slip. A stretch does not reach into a sound subject.
    """
    reach = _reach([ours for ours, _ in pairs])
    groups: list[list[int]] = []
    for at, (ours, theirs) in enumerate(pairs):
        if ours.gold != theirs.gold:
            if not groups or at - groups[-1][-1] > reach + 1:
                groups.append([])
            groups[-1].append(at)
    for group in (it for it in groups if len(it) > 1):
        subjects = {pairs[at][0].subject for at in group}
        yield [
            ours.id
            for ours, theirs in pairs[max(0, group[0] - reach) : group[-1] + reach + 1]
            if ours.subject in subjects or theirs.subject not in ("", ours.subject)
        ]


def check_same_ids(name: str, tables: Mapping[str, Table], excluded: Collection[str]) -> None:
    (first, reference), *others = tables.items()
    for language, items in others:
        in_one = (id_ for id_ in {**reference, **items} if (id_ in reference) != (id_ in items))
        if odd := [id_ for id_ in in_one if id_ not in excluded]:
            raise UserError(
                f"datasets.{name}: these items are in only one of '{first}' and '{language}': "
                f"{some(odd, 20)}. Translations must have the same ids, or the same rows in order"
            )


class Alignment:
    """Each language against the first. Excluded items count as evidence, so that excluding those
    whose golds differ does not hide a shift. `known` are ids that the config says are shifted.
    """

    def __init__(
        self, name: str, tables: Mapping[str, Table], known: Mapping[str, set[str]]
    ) -> None:
        (first, reference), *others = tables.items()
        self._name, self._total = name, len(reference)
        self._differing: dict[str, str] = {}
        self._shifted = {language: set(ids) for language, ids in known.items() if others}
        self._known = set().union(*self._shifted.values())
        self._spans: list[str] = []
        for language, items in others:
            pairs = [(it, items[id_]) for id_, it in reference.items() if id_ in items]
            pairs = [it for it in pairs if it[0].kind != "text"]  # such a gold is translated too
            for ours, theirs in pairs:
                if ours.gold != theirs.gold:
                    golds = f"{first}: {ours.gold}, {language}: {theirs.gold}"
                    self._differing.setdefault(ours.id, f"{ours.id} ({golds})")
            for stretch in _stretches(pairs):
                self._shifted.setdefault(language, set()).update(stretch)
                self._spans.append(f"{stretch[0]} to {stretch[-1]} in '{language}'")

    def refuse_differing(self, excluded: set[str]) -> None:
        """For files that the user can mend."""
        settled = excluded | self._known
        if differing := [it for id_, it in self._differing.items() if id_ not in settled]:
            cure = "Check that each is the same question in all languages, and then correct it"
            if self._spans:
                cure = (
                    f"The rows from about {some(self._spans)} look shifted, and answers there "
                    "agree only by chance. Put the rows in order, and leave the answers as they are"
                )
            raise UserError(
                f"datasets.{self._name}: the answers differ between languages for items "
                f"{some(differing, 20)}. {cure}. Or list these items under datasets.{self._name}."
                "exclude.items, which leaves out any shifted rows around them too"
            )

    def left_out(self, excluded: set[str]) -> set[str]:
        """The further ids that a run must not use. The warning that counts them is reported."""
        differing = self._differing.keys() - excluded
        shifted = {code: ids - differing - excluded for code, ids in self._shifted.items()}
        by_chance = set().union(*shifted.values())
        reasons = [f"{len(differing):,} whose answers differ"] if differing else []
        if by_chance:
            codes = ", ".join(sorted(code for code, ids in shifted.items() if ids))
            reasons.append(f"{len(by_chance):,} whose answers agree, among shifted rows of {codes}")
        if reasons:
            _log.warning(
                "datasets.%s: %s items are left out of every language before the sample is drawn, "
                "since their translations do not line up: %s.",
                self._name,
                f"{len(differing | by_chance):,} of {self._total:,}",
                ", and ".join(reasons),
            )
        return differing | by_chance
