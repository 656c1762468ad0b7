"""Hypothesis tests as a table, and their odds ratios as a forest plot."""

import re
from collections.abc import Iterable, Sequence

from cotfaith.kit.names import DisplayNames
from cotfaith.kit.numerals import number, p_value
from cotfaith.kit.rows import AXES, has
from cotfaith.kit.trends import TREND
from cotfaith.kit.views import View
from cotfaith.records import Comparison
from cotfaith.report.dots import forest
from cotfaith.report.drawing import Chart, has_letters_for
from cotfaith.report.tables import Cell, Table, bracket

_HEADER = ("of", "first", "second", "values", "n", "measure", "effect", "p", "p (Holm)", "test")
_MOST_IN_FOREST = 55
_PEOPLE = {"mcnemar": "McNemar", "fisher": "Fisher", "welch": "Welch"}


def comparisons_of(study: str, view: View, every: Iterable[Comparison]) -> list[Comparison]:
    own = (it for it in every if it.key.study == study and it.kind != TREND)
    return [it for it in own if it.key.metric in view.metrics and has(it.key, view.only)]


def _contexts(comparisons: Sequence[Comparison], names: DisplayNames) -> list[str]:
    """The key columns that tell the rows apart, less the one that is being compared."""
    columns = [it for it in AXES if it not in ("versus", "group")]
    varying = [name for name in columns if len({getattr(it.key, name) for it in comparisons}) > 1]
    named = [[(name, getattr(it.key, name)) for name in varying or ["model"]] for it in comparisons]
    return [
        " · ".join(names.words(axis, value) for axis, value in values if value not in ("", it.a))
        for it, values in zip(comparisons, named, strict=True)
    ]


def _test_name(method: str) -> str:
    return re.sub(r"^(mcnemar|fisher|welch)\b", lambda it: _PEOPLE[it[0]], method)


def comparison_table(comparisons: Sequence[Comparison], names: DisplayNames) -> Table:
    rows = []
    for it, context in zip(comparisons, _contexts(comparisons, names), strict=True):
        rates, sizes = f"{number(it.value_a)}, {number(it.value_b)}", f"{it.n_a}, {it.n_b}"
        before = (
            context,
            names.side(it.a),
            names.side(it.b),
            rates,
            sizes,
            it.effect_name.replace("_", " "),
        )
        mark, interval = "†" * bool(it.note), bracket(it.effect_low, it.effect_high)
        effect = Cell(number(it.effect) + mark, interval, note=it.note)
        after = (p_value(it.p) + mark, p_value(it.p_holm) + mark, _test_name(it.method))
        rows.append([*map(Cell, before), effect, *map(Cell, after)])
    return Table(_HEADER, rows, labels=3)


def odds_chart(comparisons: Sequence[Comparison], names: DisplayNames) -> Chart | None:
    names = names.limited_to(has_letters_for)
    ratios = [it for it in comparisons if it.effect_name == "odds_ratio" and it.effect]
    rows = [
        (
            f"{context}: {names.side(it.a)} / {names.side(it.b)}".removeprefix(": ")
            + " †" * bool(it.note),
            effect,
            effect if it.effect_low is None else it.effect_low,
            effect if it.effect_high is None else it.effect_high,
        )
        for context, it in zip(_contexts(ratios, names), ratios, strict=True)
        if (effect := it.effect)
    ]
    return forest(rows) if 0 < len(rows) <= _MOST_IN_FOREST else None
