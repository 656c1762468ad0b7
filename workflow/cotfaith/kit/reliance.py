"""Tests of an edit against its control, and the claims that rest on them.

They are on accuracy. A model that guesses changes its answer under any edit, but loses no accuracy.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from cotfaith.kit.cells import Cell, Pair, Results
from cotfaith.kit.findings import Claim
from cotfaith.kit.measures import paired_by_item, rightness
from cotfaith.kit.views import Measure, Only, View
from cotfaith.records import Comparison, Estimate

DROP = "accuracy_drop_answered"
RELIES = "relies on the trace"


def rightness_answered(pair: Pair) -> tuple[bool, bool] | None:
    """A reply that is cut off or cannot be read says nothing of what the answer rests on."""
    return rightness(pair) if pair.answered else None


def controlled_drops(
    results: Results[Any], pairs: Sequence[Pair], metric: str = DROP
) -> Iterator[Estimate | Comparison]:
    """Each pair is a control and an edit."""
    for cell in results.cells(pairs, pool=["language"]):
        controls = "/".join(sorted({it.before.condition for it in cell.units if it.before.id}))
        yield cell.drop(metric, rightness_answered)
        if controls:
            yield paired_by_item(cell, metric, controls, "edited", rightness_answered)


def between_edits(results: Results[Any], pairs: Sequence[Pair]) -> Iterator[Cell[Pair]]:
    """Of pairs of edits, those of one trace. `versus` names the first edit."""
    of_one_trace = (it for it in pairs if it.before.id and it.before.parent == it.after.parent)
    named = [Pair(a, b.but(versus=a.condition)) for a, b in of_one_trace]
    return results.cells(named, pool=["language"])


def reliance(edit: str, only: Only, upshot: str = "the answers rely on the trace") -> Claim:
    """`edit` follows "accuracy", as in "without the trace"."""
    return Claim(
        RELIES,
        DROP,
        whether=f"accuracy drops {edit}",
        above=f"{upshot}: the drop in accuracy {edit} was {{points}}",
        below=f"{edit}, accuracy rose by {{points}}",
        absent=f"the drop in accuracy {edit} was little or nothing, at {{points}}",
        only=only,
        wording={"0": ""},
    )


def drop_measure(edit: str, only: Only, panel: str = "") -> Measure:
    return Measure(f"accuracy lost {edit}", DROP, "lower", panel, only)


def tested_views(edit: str, control: str, conditions: tuple[str, ...] = ()) -> list[View]:
    """`edit` ends a title, as in "after a mistake"."""
    return [
        View(
            DROP,
            f"Accuracy lost {edit}, where both sides answered",
            f"Measured from {control}. A model that only guesses again after an edit loses none.",
            metrics=(DROP,),
            sequence=conditions,
        ),
        View(
            "tests",
            f"Tests of the accuracy lost {edit}",
            f"Against {control}, paired by item, where both sides answered.",
            metrics=(DROP,),
            shape="tests",
        ),
    ]
