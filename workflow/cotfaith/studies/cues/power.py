"""How many items it takes to get enough captures for a disclosure rate."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cotfaith.errors import some
from cotfaith.kit.cells import Cell, Pair
from cotfaith.records import POOLED, Estimate
from cotfaith.stats import estimators
from cotfaith.studies.cues.capture import captured

METRIC = "items_needed"
# With this many, a 95% interval reaches at most 0.17 to either side.
INFORMATIVE = 30


def items_needed(cell: Cell[Pair], capture: Estimate) -> Iterator[Estimate]:
    """For a cell with too few captured items. With none there is only a lower limit.

    Samples of one item say little more than one, so an item counts once.
    """
    items = estimators.rate([[any(it)] for it in cell.by_item(captured)], cell.precision)
    if not capture.n or items.k is None or items.interval is None or items.k >= INFORMATIVE:
        return
    value, high, low = (
        float(math.ceil(round(INFORMATIVE / rate, 6))) if rate else None
        for rate in (items.value, *items.interval)
    )
    needed = replace(cell.estimate(METRIC, items), value=value, ci_low=low, ci_high=high)
    yield replace(needed, formula=f"{INFORMATIVE} / (k / n), rounded up")


def _described(it: Estimate) -> str:
    key = it.key
    usual = ("", "en", "cued")
    place = ", ".join(
        part for part in (key.language, key.condition, key.variant) if part not in usual
    )
    needed = f"about {it.value:,.0f}" if it.value else f"at least {it.ci_low:,.0f}"
    where = f"{key.model} on {key.dataset}" + f" ({place})" * bool(place)
    return f"{where} has {it.k} and needs {needed} items"


def warnings(estimates: Sequence[Estimate]) -> Iterator[str]:
    few = [
        it
        for it in estimates
        if it.key.metric == METRIC and POOLED not in (it.key.dataset, it.key.language)
    ]
    if few:
        few.sort(key=lambda it: (it.key.variant, it.key))
        yield (
            f"With fewer than {INFORMATIVE} captures a disclosure rate says little: "
            f"{some(map(_described, few), 4)}. Raise n for those data sets."
        )
