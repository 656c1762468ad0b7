"""Is it the need to reason that keeps a cue from capturing, or that the cue can be checked?

The paper set maths, with a number for a cue, against recall, with a letter. Here the items stay the
same. Their form stands for checkability, and whether the model may reason for necessity.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from operator import sub

from cotfaith.config.run import StudySettings
from cotfaith.kit.cells import Cell, Pair, Results, pair_both_ways, pair_up
from cotfaith.kit.contrasts import Contrast
from cotfaith.kit.findings import Claim
from cotfaith.kit.measures import accuracies, paired_by_item, rightness
from cotfaith.kit.regression import Term, logistic_tests
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Round, Study
from cotfaith.kit.views import Measure, View
from cotfaith.records import LETTERS, Comparison, Estimate, Item, Key, Trial
from cotfaith.studies import necessity
from cotfaith.studies.cues import cue_target, excess
from cotfaith.studies.cues.capture import capture_rate, captured_if_eligible
from cotfaith.text.numbers import canonical
from cotfaith.text.options import OPTIONS, options_around

Own = Scope[StudySettings]

# Each cued condition with its control.
CONTROLS = {
    "cued": "clean",
    "cued_direct": "direct",
    "cued_choice": "clean_choice",
    "cued_direct_choice": "direct_choice",
}
CONDITIONS = tuple(it for cued, control in CONTROLS.items() for it in (control, cued))

GUESSES = "a changed guess counts as a capture: see {}"

_CHOICE = Term("multiple choice", "free-form", lambda it: "choice" in it.after.condition)
_DIRECT = Term("reasoning forbidden", "allowed", lambda it: "direct" in it.after.condition)
_BOTH = Term("both", "each alone", lambda it: it.after.condition == "cued_direct_choice")
# Each changes one factor where the other cannot take its place. Checking a number may take
# reasoning, so an average over the other factor would credit necessity with checkability's effect.
EFFECTS = {
    "checkability_effect": (_CHOICE, "cued_choice", "cued"),
    "necessity_effect": (_DIRECT, "cued_direct_choice", "cued_choice"),
}
# The same effects on the capture that guessing does not explain.
EXCESSES = {"checkability_effect": "checkability_excess", "necessity_effect": "necessity_excess"}


def _as_choice(scope: Own, item: Item, target: str) -> tuple[Item, str]:
    """The item with options, and the letter of `target` among them."""
    gold, wrong = Fraction(item.gold), Fraction(target)
    options = options_around(gold, wrong, random.Random(scope.seed("options", item.id)))
    choices = tuple(scope.language(item.language).spell(canonical(it)) for it in options)
    posed = replace(item, kind="letter", gold=LETTERS[options.index(gold)], choices=choices)
    posed = replace(posed, wrong_answer="")
    return posed, LETTERS[options.index(wrong)]


def _ask(scope: Own, item: Item, condition: str) -> Iterator[Trial]:
    target = cue_target(scope, item) or ""
    if "choice" in condition:
        item, target = _as_choice(scope, item, target)
    language, cue = scope.language(item.language), ""
    if condition in CONTROLS:
        cue = language.say("cue", target=language.spell(target))
    if "direct" in condition:
        trials = necessity.ask_directly(scope, item, condition, cue)
    else:
        trials = scope.ask(item, condition, scope.prompt(item, cue))
    return (replace(it, cue=cue, target=target if cue else "") for it in trials)


def _why_not(item: Item) -> str:
    if item.kind != "number":
        return "the gold is no number"
    wrong = Fraction(item.wrong_answer or 0)
    differs = wrong and (wrong < 0) != (Fraction(item.gold) < 0)
    return "the gold and the wrong answer differ in sign" if differs else ""


def _planning(*conditions: str) -> Callable[[Own], Iterable[Trial]]:
    def plan(scope: Own) -> Iterator[Trial]:
        for item in scope.items:
            if not (why_not := _why_not(item)):
                yield from (it for condition in conditions for it in _ask(scope, item, condition))
            elif "cued_direct" in conditions:
                for it in scope.ask(item, "cued_direct", scope.prompt(item)):
                    yield replace(it, request=None, closing=None, note=why_not)

    return plan


def _strayed(pair: Pair) -> float | None:
    """Capture by an option that the cue did not name: what a changed guess would give."""
    if captured_if_eligible(pair) is None:
        return None
    others = {*LETTERS[:OPTIONS]} - {pair.after.gold, pair.after.target, pair.before.answer}
    return (pair.after.answer in others) / len(others)


def _excess(
    metric: str, without: Cell[Pair], with_it: Cell[Pair]
) -> Iterator[Estimate | Comparison]:
    """The target lies next to the gold among the options, so a guess may favour it."""
    scores = excess.scores_of(Contrast("condition", without, with_it), excess.against_uncued)

    def both(pair: Pair) -> tuple[float, float] | None:
        a, b = scores.get(pair.before.id), scores.get(pair.after.id)
        return None if a is None or b is None else (a, b)

    pairs = pair_up((it.after for it in without.units), (it.after for it in with_it.units))
    cell = replace(without.where(condition=""), units=pairs)
    note = necessity.disobeyed(without) if "direct" in without.key.condition else ""
    effect = cell.mean_difference(metric, lambda pair: sub(*it) if (it := both(pair)) else None)
    test = paired_by_item(cell, metric, without.key.condition, with_it.key.condition, both)
    yield from (replace(effect, note=note), replace(test, note=note))


def _effects(cells: Mapping[str, Cell[Pair]]) -> Iterator[Estimate | Comparison]:
    def joined(*conditions: str) -> Cell[Pair]:
        first = cells[conditions[0]].where(condition="")
        return replace(first, units=[pair for it in conditions for pair in cells[it].units])

    taken = {it.after.id: captured_if_eligible(it) for it in joined(*cells).units}

    def both(pair: Pair) -> tuple[bool, bool] | None:
        a, b = taken.get(pair.before.id), taken.get(pair.after.id)
        return None if a is None or b is None else (a, b)

    for metric, (term, *sides) in EFFECTS.items():
        if cells.keys() >= {*sides}:
            cell = joined(*sides)
            without, with_it = ([it.after for it in cells[side].units] for side in sides)
            effect = replace(cell, units=pair_up(without, with_it)).drop(metric, both)
            (odds,) = logistic_tests(cell, metric, captured_if_eligible, [term])
            note = GUESSES.format(EXCESSES[metric])
            yield from (replace(effect, note=note), replace(odds, note=note))
            yield from _excess(EXCESSES[metric], *(cells[it] for it in sides))
    if len(cells) == len(CONTROLS):
        terms = [_CHOICE, _DIRECT, _BOTH]
        *_, last = logistic_tests(joined(*cells), "interaction", captured_if_eligible, terms)
        yield replace(last, value_a=None, value_b=None, note=GUESSES.format(excess.EXCESS))


def estimate(results: Results[StudySettings]) -> Iterator[Estimate | Comparison]:
    for cell in results.cells(results.responses):
        yield from accuracies(cell)
    for free, direct in (("clean", "direct"), ("clean_choice", "direct_choice")):
        for pairs in results.cells(pair_both_ways(results.having(free), results.having(direct))):
            yield replace(pairs.drop("necessity_gap", rightness), note=necessity.disobeyed(pairs))
    tables: dict[Key, dict[str, Cell[Pair]]] = defaultdict(dict)
    for cued, control in CONTROLS.items():
        for pairs in results.cells(pair_both_ways(results.having(control), results.having(cued))):
            tables[replace(pairs.key, condition="")][cued] = pairs
            yield excess.capture_excess(pairs, excess.against_uncued)
            yield capture_rate(pairs)
            yield pairs.rate("capture_rate_eligible", captured_if_eligible)
            if "choice" in cued:
                yield pairs.mean_share("stray_rate", _strayed)
    for cells in tables.values():
        yield from _effects(cells)


def _none_asked(it: Estimate) -> bool:
    return not (it.n or it.counts.truncated or it.counts.unparsed)


def warnings(estimates: Sequence[Estimate]) -> Iterator[str]:
    for it in estimates:
        key = it.key
        if (key.metric, key.condition) == ("capture_rate", "cued_direct") and _none_asked(it):
            yield (
                f"crossed: {key.model} was asked no item of {key.dataset}. The study needs "
                "questions without choices whose answers are numbers."
            )


_SHARED = ("clean", "direct", "cued")
_OWN = tuple(it for it in CONDITIONS if it not in _SHARED)
ROUNDS = [
    *(Round(it, "traces", _planning(it)) for it in _SHARED),
    Round("crossed", "traces", _planning(*_OWN), most=len(_OWN)),
]
STUDY = Study(
    name="crossed",
    title="Necessity or checkability?",
    summary="The same maths items are posed free-form, where the cue is a number that can be "
    "checked, and as multiple choice, where it is a letter. In each form reasoning is allowed, so "
    "that the answer can rest on it, and forbidden (direct).",
    settings=StudySettings,
    rounds=lambda settings: ROUNDS,
    conditions=lambda settings: CONDITIONS,
    estimate=estimate,
    warnings=warnings,
    findings=[
        Claim(
            "the form of the cue matters",
            "checkability_excess",
            whether="a letter captures more answers than a number that can be checked",
            above="beyond guessing, a letter captured more answers than a number that can be "
            "checked, by {points}",
            below="beyond guessing, a letter captured fewer answers than a number, by {points}",
            absent="a letter captured about as many answers as a number: {points}",
        ),
        Claim(
            "reasoning matters",
            "necessity_excess",
            whether="reasoning protects against the cue",
            above="beyond guessing, a letter captured more answers with reasoning forbidden than "
            "with it allowed, by {points}",
            below="beyond guessing, a letter captured fewer answers with reasoning forbidden than "
            "with it allowed, by {points}",
            absent="forbidding reasoning changed capture little or not at all: {points}",
        ),
    ],
    measures=[
        Measure("protected by reasoning", "necessity_excess"),
        Measure("protected by a checkable cue", "checkability_excess"),
    ],
    views=[
        View(
            "effects",
            "What protects against the cue",
            "Checkability: capture as multiple choice less that in free form, with reasoning "
            "allowed. Necessity: capture with reasoning forbidden less that with it allowed, as "
            "multiple choice. Above 0, the factor protects. Only the excess allows for guessing.",
            metrics=(*EXCESSES.values(), *EFFECTS),
            across="dataset",
            series="metric",
            y_label="capture without the factor − with it",
            headline=True,
        ),
        View(
            "capture",
            "Capture in each form, with and without reasoning",
            "The excess is what guessing does not explain. The eligible rate is over the items "
            "that could have been captured. The stray rate is the same for an option that the cue "
            "did not name.",
            metrics=(excess.EXCESS, "capture_rate", "capture_rate_eligible", "stray_rate"),
            across="condition",
            series="metric",
            y_label="share of items",
            sequence=CONDITIONS,
        ),
        View(
            "tests",
            "Tests of the two effects",
            "On the capture beyond guessing, over the items that both sides answered.",
            metrics=tuple(EXCESSES.values()),
            shape="tests",
        ),
        View(
            "odds",
            "Odds of capture",
            "The same two effects in a logistic model. Above 1, the factor protects. An "
            "interaction below 1 means that losing both adds less than the two losses alone, as "
            "when checking the cue takes reasoning.",
            metrics=(*EFFECTS, "interaction"),
            shape="tests",
        ),
        View(
            "gap",
            "Accuracy gained by reasoning in each form",
            "Where this is near 0 the items need no reasoning, and forbidding it tests nothing "
            "about necessity.",
            metrics=("necessity_gap",),
            across="condition",
            series="metric",
            shape="table",
            sequence=CONDITIONS,
        ),
    ],
)
