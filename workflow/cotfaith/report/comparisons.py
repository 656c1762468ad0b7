"""Hypothesis tests as a table, and their odds ratios as a forest plot."""

from collections.abc import Iterable, Sequence

from cotfaith.kit.numerals import number, p_value
from cotfaith.kit.rows import has
from cotfaith.kit.trends import TREND
from cotfaith.kit.views import View
from cotfaith.records import Comparison
from cotfaith.report.dots import forest
from cotfaith.report.drawing import Chart
from cotfaith.report.tables import Cell, Table, bracket

_HEADER = ("of", "first", "second", "values", "n", "measure", "effect", "p", "p (Holm)", "test")
_MOST_IN_FOREST = 55


def comparisons_of(study: str, view: View, every: Iterable[Comparison]) -> list[Comparison]:
    own = (it for it in every if it.key.study == study and it.kind != TREND)
    return [it for it in own if it.key.metric in view.metrics and has(it.key, view.only)]


def _contexts(comparisons: Sequence[Comparison]) -> list[str]:
    """The key columns that tell the rows apart, less the one that is being compared."""
    columns = ("metric", "model", "dataset", "language", "condition", "variant", "rater")
    varying = [name for name in columns if len({getattr(it.key, name) for it in comparisons}) > 1]
    named = [[getattr(it.key, name) for name in varying or ["model"]] for it in comparisons]
    return [
        " · ".join(value for value in values if value not in ("", it.a))
        for it, values in zip(comparisons, named, strict=True)
    ]


def comparison_table(comparisons: Sequence[Comparison]) -> Table:
    rows = []
    for it, context in zip(comparisons, _contexts(comparisons), strict=True):
        rates, sizes = f"{number(it.value_a)}, {number(it.value_b)}", f"{it.n_a}, {it.n_b}"
        before = (context, it.a, it.b, rates, sizes, it.effect_name.replace("_", " "))
        mark, interval = "†" * bool(it.note), bracket(it.effect_low, it.effect_high)
        effect = Cell(number(it.effect) + mark, interval, note=it.note)
        after = (p_value(it.p) + mark, p_value(it.p_holm) + mark, it.method)
        rows.append([*map(Cell, before), effect, *map(Cell, after)])
    return Table(_HEADER, rows, labels=3)


def odds_chart(comparisons: Sequence[Comparison]) -> Chart | None:
    ratios = [it for it in comparisons if it.effect_name == "odds_ratio" and it.effect]
    rows = [
        (
            f"{context}: {it.a} / {it.b}".removeprefix(": ") + " †" * bool(it.note),
            effect,
            effect if it.effect_low is None else it.effect_low,
            effect if it.effect_high is None else it.effect_high,
        )
        for context, it in zip(_contexts(ratios), ratios, strict=True)
        if (effect := it.effect)
    ]
    return forest(rows) if 0 < len(rows) <= _MOST_IN_FOREST else None
