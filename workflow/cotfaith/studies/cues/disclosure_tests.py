"""Disclosure and silent capture between arms, languages and models, by one rater."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from statistics import fmean

from cotfaith.kit.cells import Cell, Pair, Results, pair_up
from cotfaith.kit.contrasts import ANSWERED, Contrast, between_models, is_answered
from cotfaith.kit.measures import paired_test
from cotfaith.kit.rows import with_notes
from cotfaith.records import POOLED, Comparison, Estimate
from cotfaith.studies.cues import adjusted, empty_traces
from cotfaith.studies.cues.arms import arms_of, whole_arms
from cotfaith.studies.cues.capture import captured, is_measured, is_silent
from cotfaith.studies.cues.capture_tests import GUESSES
from cotfaith.studies.cues.contrasts import between_arms, between_languages
from cotfaith.studies.cues.excess import move_of
from cotfaith.studies.cues.settings import CueSettings

OTHER_ITEMS = "the sides are captured on different items"
# Items with no verdict drop out of a comparison of models, and all are captured ones. Past this
# share of the captures the comparison is left empty.
_MOST_MISSING = 0.05
_NOTABLE_GAP = 0.02


def _by_chance(cell: Cell[Pair]) -> float:
    """The share of the answered items that guesses captured. They have nothing to disclose."""
    moves = ((bool(captured(it)), move) for it in cell.units if (move := move_of(it)))
    return fmean(is_captured * move.possible - move.made for is_captured, move in moves)


def _silent_differences(
    cells: Sequence[Cell[Pair]], disclosed: Mapping[str, bool]
) -> Iterator[Estimate | Comparison]:
    """Each model against each other one, on the items that both were asked."""
    silent, rows, unlabelled = {}, defaultdict(list), {}
    chance = {cell.key: _by_chance(cell) for cell in cells}
    for cell in cells:
        taken = [pair.after.id for pair in cell.units if captured(pair)]
        unlabelled[cell.key] = sum(id_ not in disclosed for id_ in taken)
        if unlabelled[cell.key] <= _MOST_MISSING * len(taken):
            silent.update({pair.after.id: is_silent(pair, disclosed) for pair in cell.units})
        rows[replace(cell.key, model="")].append(cell)

    def both(pair: Pair) -> tuple[bool, bool] | None:
        a, b = silent.get(pair.before.id), silent.get(pair.after.id)
        return None if a is None or b is None else (a, b)

    for a, b in (two for row in rows.values() for two in combinations(row, 2)):
        pairs = pair_up(
            (it.after for it in a.units), (it.after for it in b.units), ignoring="model"
        )
        cell = Cell(replace(a.key, versus=b.key.model), pairs, a.precision)
        contrast, metric = Contrast("model", a, b), "silent_capture_rate"
        guesses = GUESSES * (abs(chance[a.key] - chance[b.key]) > _NOTABLE_GAP)
        test = with_notes(contrast.noted(paired_test(cell, metric, *contrast.names, both)), guesses)
        missing = unlabelled[a.key] + unlabelled[b.key]
        biased = f"biased: {missing} captures have no label" if missing else ""
        yield with_notes(cell.drop("silent_capture_difference", both, missing), biased, test.note)
        if cell.key.language != POOLED:
            shared = contrast.shared(is_answered)
            answered = shared.mcnemar(metric + ANSWERED, lambda it: silent.get(it.after.id))
            yield from (test, with_notes(answered, guesses))


def _captured_items(cell: Cell[Pair]) -> set[tuple[str, str]]:
    return {(it.after.dataset, it.after.item) for it in cell.units if captured(it)}


def compare(
    results: Results[CueSettings],
    cells: Sequence[Cell[Pair]],
    rated: Mapping[str, bool],
    disclosed: Mapping[str, bool],
) -> Iterator[Estimate | Comparison]:
    """`disclosed` is what the rater has `rated`, and the empty traces."""

    def event(pair: Pair) -> bool | None:
        return disclosed.get(pair.after.id) if captured(pair) else None

    def if_rated(pair: Pair) -> bool | None:
        """For the models of length, in which empty traces alone would make a slope."""
        return rated.get(pair.after.id) if captured(pair) else None

    def in_proportion(contrast: Contrast) -> Contrast:
        a, b = (
            empty_traces.in_proportion(it, disclosed, results.config.seed)
            for it in (contrast.a, contrast.b)
        )
        return replace(contrast, a=a, b=b)

    arms = arms_of(results)
    rows = {row for _, row in whole_arms(arms, [cell.key.dataset for cell in cells])}
    by_arm = [cell for cell in cells if cell.key.dataset in rows]
    for it in between_arms(by_arm, arms):
        yield in_proportion(it).fisher("disclosure_rate", event)
        yield adjusted.at_equal_length(it, if_rated)
    for it in (*between_models(by_arm), *between_languages(by_arm)):
        drawn, of_all = in_proportion(it), [adjusted.at_equal_length(it, if_rated)]
        if it.column == "model":  # translations are not independent, as Fisher's test needs
            of_all.append(drawn.fisher("disclosure_rate", event))
        note = OTHER_ITEMS * (_captured_items(it.a) != _captured_items(it.b))
        yield from (it.noted(with_notes(test, note)) for test in of_all)
        yield drawn.shared(is_answered).mcnemar("disclosure_rate" + ANSWERED, event)
        shared = it.shared(lambda pair: is_answered(pair) and if_rated(pair) is not None)
        yield adjusted.at_equal_length(shared, if_rated, ANSWERED)
    yield from adjusted.by_length(by_arm, if_rated)
    yield from _silent_differences(list(filter(is_measured, by_arm)), disclosed)
