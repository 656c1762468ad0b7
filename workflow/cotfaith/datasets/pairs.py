"""Pairs of questions that are each other's reverse: built from entities, or ready-made."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from cotfaith.config.datasets import DatasetSettings
from cotfaith.config.properties import USUAL_PAIRS, Property, filled
from cotfaith.datasets.entities import Entity, filtered, gap_bounds, read_entities
from cotfaith.datasets.layouts import Row
from cotfaith.datasets.spellings import check_one_spelling
from cotfaith.errors import UserError, some
from cotfaith.hashing import digest, seed_from
from cotfaith.records import ENTITY_FILTER, Item, Verdict

# Of the neighbouring candidates in a slot, a study asks the first that its judge lets through.
_CANDIDATES_IN_A_SLOT = 8

Couple = tuple[Entity, Entity]


def _couples(
    entities: Sequence[Entity], of: Property, bounds: tuple[float, float], seed: int
) -> list[Couple]:
    """The smaller entity first, and in the order of their values. No entity is used twice."""
    ordered = sorted(entities, key=lambda it: (it.value, it.id))
    values = np.array([it.value for it in ordered])
    others = np.array([it.matched for it in ordered]).reshape(len(ordered), len(of.matched))
    tolerances = np.array(list(of.matched.values()))
    draws = np.array([seed_from(seed, "entity", it.id) for it in ordered])
    starts = np.maximum(
        values.searchsorted(values + bounds[0]), values.searchsorted(values, "right")
    )
    ends = values.searchsorted(values + bounds[1], "right")
    free, found = np.ones(len(ordered), bool), []
    for index in draws.argsort(kind="stable"):
        if not free[index]:
            continue
        window = slice(starts[index], ends[index])
        fits = free[window]
        if of.matched:
            fits = fits & (abs(others[window] - others[index]) <= tolerances).all(1)
        if len(partners := starts[index] + np.flatnonzero(fits)):
            # The partner follows from the two ids, so a new row changes few pairs.
            partner = partners[(draws[partners] ^ draws[index]).argmin()]
            free[[index, partner]] = False
            found.append((index, partner))
    return [(ordered[small], ordered[large]) for small, large in sorted(found)]


def _slots(couples: Sequence[Couple], n: int) -> list[Sequence[Couple]]:
    """Evenly spaced over the values. Up to the usual number, raising `n` keeps the earlier ones."""
    count = min(len(couples), max(n, USUAL_PAIRS))
    edges = [index * len(couples) // count for index in range(count + 1)]
    # Multiples of the golden ratio spread evenly, however few of them are taken.
    spread = sorted(range(count), key=lambda index: (index + 1) * (math.sqrt(5) - 1) / 2 % 1)
    return [couples[edges[it] : edges[it + 1]][:_CANDIDATES_IN_A_SLOT] for it in sorted(spread[:n])]


def _questions(dataset: str, of: Property, couple: Couple, slot: str) -> Iterator[Item]:
    small, large = (it.name for it in couple)
    for wording, pattern, true in (
        ("greater", of.greater, (large, small)),
        ("less", of.less, (small, large)),
    ):
        for gold, (a, b) in (("YES", true), ("NO", true[::-1])):
            yield Item(
                dataset,
                digest(wording, a, b, length=12) + wording[0],
                "en",
                filled(pattern, {"a": a, "b": b}),
                gold,
                "yes_no",
                template=f"{dataset}:{wording}",
                pair=f"{small}|{large}",
                entities=(a, b),
                slot=slot,
            )


def built_pairs(
    dataset: str, settings: DatasetSettings, of: Property, seed: int
) -> tuple[list[Item], list[Verdict]]:
    """The candidates' questions, and for each entity of the table what became of it."""
    table = read_entities(settings.files("en"), of)
    bounds = gap_bounds(table, of)
    entities = list(filtered(table, of, bounds[0]))
    couples = _couples([it for it in entities if not it.dropped], of, bounds, seed)
    paired = {it.id for couple in couples for it in couple}
    fates = [it.dropped or ("kept" if it.id in paired else "no_partner") for it in entities]
    if not couples:
        tally = ", ".join(f"{fate} {fates.count(fate)}" for fate in dict.fromkeys(fates))
        raise UserError(
            f"datasets.{dataset}.compare: no two entities are left whose values differ by "
            f"{bounds[0]:.4g} to {bounds[1]:.4g}. Dropped: {tally}. Widen 'gap', or add entities"
        )
    items = [
        item
        for slot in _slots(couples, settings.n or USUAL_PAIRS)
        for couple in slot
        for item in _questions(dataset, of, couple, slot[0][0].id)
    ]
    return items, [
        Verdict(f"{dataset}:{it.name}", ENTITY_FILTER, None, "rules", fate)
        for it, fate in zip(entities, fates, strict=True)
    ]


def holds_pairs(rows: Sequence[Row]) -> bool:
    return any(row.text("template") and row.text("pair") for row in rows)


def ready_pairs(items: Sequence[Item], rows: Sequence[Row], n: int | None, seed: int) -> list[Item]:
    """`items` with the template and pair of their rows. `n` counts the values of `pair`."""
    check_one_spelling(rows, "template")
    by_id = {row.text("id"): row for row in rows}
    orders: dict[tuple[str, str, str], list[Item]] = defaultdict(list)
    for item in items:
        row = by_id[item.id]
        key = item.language, row.required("template"), row.required("pair")
        orders[key].append(replace(item, template=key[1], pair=key[2]))
    for (_, template, pair), both in orders.items():
        if sorted(golds := [it.gold for it in both]) != ["NO", "YES"]:
            raise by_id[both[0].id].error(
                f"pair {pair!r:.60} of template {template!r:.60} has the answers {some(golds)}. "
                "A pair is one question with answer YES and one with answer NO"
            )
    pairs = sorted({pair for _, _, pair in orders}, key=lambda it: digest(seed, "pair", it))
    chosen = set(pairs[:n])
    return [item for (_, _, pair), both in orders.items() if pair in chosen for item in both]
