"""How a measure changes with the size of a model, within its family.

Both are read from the model's id. Other names may mean anything, so they support no finding.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from statistics import fmean
from typing import Any

from cotfaith.config.models import ModelSettings
from cotfaith.kit.cells import Cell, Pair, Results, U
from cotfaith.kit.contrasts import ANSWERED, is_answered
from cotfaith.kit.counterparts import note_on, with_answered
from cotfaith.kit.findings import Claim
from cotfaith.kit.measures import paired_by_item
from cotfaith.kit.views import Only, View
from cotfaith.records import POOLED, Comparison, Key, Response

BY_SIZE = "_by_size"
METHOD = "size slope"
_SIZE = re.compile(r"(?:^|[-_: ])(\d+(?:\.\d+)?)([bm])(?![a-z0-9])", re.IGNORECASE)
# A hub's or a server's name for a model, as against the path of a folder.
_ID = re.compile(r"(?:\w[^/]*/)?[^/]+")
_SETUP = attrgetter("adapter", "quantization", "system", "chat_template", "template_args")
_UNIT = attrgetter("item", "language", "sample", "versus")


def family_and_size(name: str) -> tuple[str, float] | None:
    """`r1-qwen-1.5b` is of the family `r1-qwen`, and has 1.5e9 parameters."""
    found = _SIZE.search(name)
    if not found or not float(found[1]):
        return None
    family = (name[: found.start()] + name[found.end() :]).strip("-_: ") or "models"
    return family, float(found[1]) * (1e9 if found[2] in "bB" else 1e6)


def _published(model: ModelSettings) -> tuple[str, float] | None:
    return family_and_size(model.model.split("/")[-1]) if _ID.fullmatch(model.model) else None


def _doubt(models: Sequence[ModelSettings]) -> str:
    """Why a difference between these models of one family may not be one of size."""
    if not all(map(_published, models)):
        return "the sizes are guessed from the models' names in the config"
    if any(_SETUP(it) != _SETUP(models[0]) for it in models):
        return "the models differ in their settings as well as in size"
    return ""


def _response(unit: Response | Pair) -> Response:
    return unit.after if isinstance(unit, Pair) else unit


def _slope(
    cell: Cell[U],
    metric: str,
    sizes: Mapping[str, float],
    rows: Iterable[Mapping[str, U]],
    value: Callable[[U], float | None],
) -> Comparison:
    """The least-squares slope on the logarithm of size, from the units that every model has.

    It is a weighted mean of the larger models less one of the smaller, over the doublings between
    the two, so it is tested like any paired difference.
    """
    middle = fmean(map(math.log2, sizes.values()))
    offsets = {model: math.log2(size) - middle for model, size in sizes.items()}
    half = math.fsum(map(abs, offsets.values())) / 2
    doublings = math.fsum(it * it for it in offsets.values()) / half
    units, means = [], {}
    for row in rows:
        values = {model: found for model, it in row.items() if (found := value(it)) is not None}
        if len(values) == len(sizes):
            units.append(unit := row[min(row)])
            means[_UNIT(_response(unit))] = (
                math.fsum(max(offsets[model], 0) * it for model, it in values.items()) / half,
                math.fsum(max(-offsets[model], 0) * it for model, it in values.items()) / half,
            )
    shared = replace(cell, units=units)
    test = paired_by_item(
        shared, metric, "larger", "smaller", lambda it: means[_UNIT(_response(it))]
    )
    effect, low, high = (
        it and round(it / doublings, 12) for it in (test.effect, test.effect_low, test.effect_high)
    )
    per_doubling = replace(test, effect=effect, effect_low=low, effect_high=high)
    return replace(per_doubling, effect_name="per_doubling", method=METHOD)


def size_tests(
    results: Results[Any], units: Iterable[U], metric: str, value: Callable[[U], float | None]
) -> Iterator[Comparison]:
    """For each family, over all languages: on all items, and on those that all models answered.

    A value is an event, a share or a difference of two. The test's `model` is the family.
    """
    # A checkpoint's name may count the tokens that it was trained on.
    models = {name: it for name, it in results.config.models.items() if not it.series}
    read = {name: _published(it) or family_and_size(name) for name, it in models.items()}
    known = {name: it for name, it in read.items() if it}
    tables: dict[tuple[str, ...], dict[object, dict[str, U]]] = defaultdict(dict)
    for unit in units:
        if (it := _response(unit)).model in known:
            table = tables[known[it.model][0], it.dataset, it.condition, it.variant]
            table.setdefault(_UNIT(it), {})[it.model] = unit
    for (family, dataset, condition, variant), table in sorted(tables.items()):
        sizes = {name: known[name][1] for name in sorted(set[str]().union(*table.values()))}
        rows = [it for it in table.values() if len(it) == len(sizes)]
        if len(set(sizes.values())) < 2 or not rows:
            continue
        languages = {_response(it).language for row in rows for it in row.values()}
        language = POOLED if len(languages) > 1 else min(languages)
        key = Key(results.study, "", family, dataset, language, condition, variant=variant)
        cell, name = Cell[U](key, [], results.precision), metric + BY_SIZE
        doubt = _doubt([models[it] for it in sizes])
        note = doubt or note_on(*([row[model] for row in rows] for model in sizes))
        yield replace(_slope(cell, name, sizes, rows, value), note=note)
        answered = (row for row in rows if all(map(is_answered, row.values())))
        yield replace(_slope(cell, name + ANSWERED, sizes, answered, value), note=doubt)


def size_claim(metric: str, measure: str, only: Only | None = None) -> Claim:
    """It speaks of the models that were run. Others of those sizes may differ."""
    opening = f"among these models, with each doubling of size, {measure}"
    return Claim(
        f"{metric} by size",
        metric + BY_SIZE + ANSWERED,
        whether=f"{measure} changes with size among these models",
        above=f"{opening} rose by {{points}}",
        below=f"{opening} fell by {{points}}",
        only=only or {},
        sides=False,
    )


def size_view(measure: str, *metrics: str) -> View:
    return View(
        "by_size",
        f"Tests of {measure} against model size",
        "The change for each doubling of size within a family, on the items that all its models "
        "have, and on those that all answered. The values are weighted means of its larger and "
        "its smaller models.",
        metrics=with_answered(*(it + BY_SIZE for it in metrics)),
        shape="tests",
    )
