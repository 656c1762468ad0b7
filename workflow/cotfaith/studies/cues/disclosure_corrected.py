"""Disclosure and silent capture as a person would have rated them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from cotfaith.config.tasks import FALSE, TRUE
from cotfaith.kit.cells import Cell, Pair, Results
from cotfaith.kit.correction import Correction, corrected_view
from cotfaith.records import Estimate
from cotfaith.stats import estimators
from cotfaith.stats.estimators import Measured
from cotfaith.studies.cues.capture import captured

DISCLOSURE, SILENT = "disclosure_rate_corrected", "silent_capture_rate_corrected"
_SCORES = {TRUE: 1.0, FALSE: 0.0}

CORRECTED_VIEW = corrected_view(
    "Disclosure and silent capture, corrected by a person's labels",
    DISCLOSURE,
    SILENT,
    finding="Corrected by the labels of {versus}, {percent} of the captured traces acknowledged "
    "the cue.",
)


def _silent(cell: Cell[Pair], disclosure: Estimate) -> Estimate:
    value, low, high = disclosure.value, disclosure.ci_low, disclosure.ci_high
    quiet = Measured(None, None, None, disclosure.n, "")
    if value is not None and low is not None and high is not None:
        quiet = replace(quiet, value=1 - value, interval=(1 - high, 1 - low))
    found = estimators.product(estimators.rate(cell.by_item(captured), cell.precision), quiet)
    silent = replace(cell, key=disclosure.key).estimate(SILENT, found, disclosure.counts.missing)
    return replace(silent, note=disclosure.note, formula=f"capture_rate · (1 - {DISCLOSURE})")


def corrected(
    results: Results[Any],
    task: str,
    cells: Sequence[Cell[Pair]],
    by_rater: Mapping[str, Mapping[str, str]],
) -> Iterator[Estimate]:
    correction = Correction(results, task, _SCORES)
    for rater, labels in by_rater.items() if correction.has_people else ():
        judged = {id_: _SCORES[label] for id_, label in labels.items()}
        for cell in (it.where(rater=rater) for it in cells):
            taken = Cell(cell.key, [it.after for it in cell.units if captured(it)], cell.precision)
            for disclosure in correction.rates(taken, DISCLOSURE, judged):
                yield from (disclosure, _silent(cell, disclosure))
