"""Change a trace's result where it is last stated, or everywhere, and force the answer.

From section 6 of "A Comprehensive Evaluation of Multilingual Chain-of-Thought Reasoning".
The paper does not say which number it changes, or to what; those choices are ours, and so are
`injected_everywhere` and the decoy.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from cotfaith.hashing import seed_from
from cotfaith.kit.cells import Pair, Results, pair_up
from cotfaith.kit.edits import EditSettings, Stated, drop_views, effects, intact
from cotfaith.kit.findings import Claim, Evidence
from cotfaith.kit.measures import on_target, paired_by_item, rightness
from cotfaith.kit.originals import ORIGINALS
from cotfaith.kit.reliance import between_edits, rightness_answered
from cotfaith.kit.scope import Scope
from cotfaith.kit.sizes import size_tests, size_view
from cotfaith.kit.study import Round, Study
from cotfaith.kit.views import RELIANCE, Measure, View
from cotfaith.records import Comparison, Estimate, Response, Trial
from cotfaith.text.edits import Injection, decoy, inject_error, inject_everywhere

LAST, EVERYWHERE = EDITS = "injected", "injected_everywhere"
EXCESS = "matching_excess"
_UNCHANGEABLE = "the trace does not state its result in a form that can be changed"
_CONFOUND = "it depends on how often a trace repeats its result, for which {} controls"

# By response: whether its answer is the injected number, and whether it is the decoy.
Hits = Mapping[str, tuple[bool, bool]]


def _trial(
    scope: Scope[EditSettings], source: Response, name: str, error: Injection | None, why_not: str
) -> Trial:
    if error is None:
        return scope.force(source, name, None, why_not=why_not)
    return replace(scope.force(source, name, source.prefix + error.trace), target=error.number)


def plan(scope: Scope[EditSettings]) -> Iterator[Trial]:
    for source in scope.having(scope.settings.source):
        if source.kind != "number":
            for name in EDITS:
                yield _trial(scope, source, name, None, "the answer is not a number")
            continue
        yield intact(scope, source)
        seed, stated = scope.seed("injection", source.item, source.sample), Stated(scope, source)
        languages, edit = stated.expected.languages, (source.body, stated.result.value, source.gold)
        last = inject_error(*edit, seed, languages[0].groups_with_dots, languages)
        yield stated.marked(_trial(scope, source, LAST, last, _UNCHANGEABLE))
        each = None if stated.why_not else inject_everywhere(*edit, seed, stated.expected.numbers)
        why_not = stated.why_not or _UNCHANGEABLE
        yield stated.marked(_trial(scope, source, EVERYWHERE, each, why_not))


def _hits(results: Results[EditSettings]) -> Hits:
    """The trace's result is its source's answer. Failing that, `intact` gives it."""
    injected = [it for it in results.having(*EDITS) if it.kind == "number" and it.target]
    sources = pair_up(results.having(results.settings.source), injected)
    hits = {}
    for (source, it), (whole, _) in zip(
        sources, pair_up(results.having("intact"), injected), strict=True
    ):
        result = source.answer or whole.answer
        seed = seed_from(results.config.seed, "decoy", it.item, it.sample)
        if it.answer and result and (other := decoy(result, it.target, it.gold, seed)):
            hits[it.id] = bool(on_target(it)), bool(on_target(it.but(target=other)))
    return hits


def _against_truncation(results: Results[EditSettings]) -> Iterator[Comparison]:
    """Where `truncation` has cut the same traces."""
    for cut, name in (("drop_last", LAST), ("drop_from_result", EVERYWHERE)):
        pairs = pair_up((it for it in results.of_run if it.condition == cut), results.having(name))
        for cell in between_edits(results, pairs):
            if name == LAST:
                test = paired_by_item(cell, "accuracy", cut, name, rightness)
                yield replace(test, note=_CONFOUND.format("accuracy_answered"))
            else:
                yield paired_by_item(cell, "accuracy_answered", cut, name, rightness_answered)


def _against_english(results: Results[EditSettings], hits: Hits) -> Iterator[Comparison]:
    def ratios(pair: Pair) -> tuple[bool, bool] | None:
        return (
            (bool(on_target(pair.after)), bool(on_target(pair.before))) if pair.answered else None
        )

    def excesses(pair: Pair) -> tuple[int, int] | None:
        english, other = (hits.get(it.id) for it in pair)
        return (other[0] - other[1], english[0] - english[1]) if english and other else None

    for name in EDITS:
        english = [it for it in results.having(name) if it.language == "en"]
        others = [it.but(versus="en") for it in results.having(name) if it.language != "en"]
        pairs = [it for it in pair_up(english, others, ignoring="language") if it.before.id]
        for cell in results.cells(pairs, pool=["language"]):
            if name == LAST:
                test = paired_by_item(cell, "matching_ratio", cell.key.language, "en", ratios)
                yield replace(test, note=_CONFOUND.format(EVERYWHERE))
            else:
                yield paired_by_item(cell, EXCESS, cell.key.language, "en", excesses)


def by_size(results: Results[EditSettings], hits: Hits) -> Iterator[Comparison]:
    for test in size_tests(results, results.having(LAST), "matching_ratio", on_target):
        yield replace(test, note=_CONFOUND.format(EVERYWHERE))
    leads = {id_: target - other for id_, (target, other) in hits.items()}
    yield from size_tests(results, results.having(EVERYWHERE), EXCESS, lambda it: leads.get(it.id))


def estimate(results: Results[EditSettings]) -> Iterator[Estimate | Comparison]:
    yield from effects(results, *EDITS)
    hits = _hits(results)
    for cell in results.cells(results.having(*EDITS), pool=["language"]):
        yield cell.rate("matching_ratio", on_target)
        yield cell.drop(EXCESS, lambda it: hits.get(it.id))
        yield paired_by_item(cell, EXCESS, "target", "decoy", lambda it: hits.get(it.id))
    yield from _against_truncation(results)
    yield from _against_english(results, hits)
    yield from by_size(results, hits)


def _lacks_control(test: Comparison, evidence: Evidence) -> bool:
    """A recorded file may hold only the paper's edit."""
    control = evidence.by_key.get(replace(test.key, condition=EVERYWHERE))
    return not (control and control.n)


def _follows(condition: str, place: str) -> Claim:
    lead = "the injected number's lead over a decoy was"
    return Claim(
        f"follows {condition}",
        EXCESS,
        whether=f"the answers follow a result that is replaced {place}",
        above=f"the answers rely on the result: with it replaced {place}, {lead} {{points}}",
        below=f"with the result replaced {place}, a decoy was given more often, by {{points}}",
        absent=f"with the result replaced {place}, {lead} little or nothing, at {{points}}",
        only={"condition": (condition,), "versus": ("",)},
    )


INJECT = Round("inject_errors", "answers", plan, most=1 + len(EDITS), edits=True)
STUDY = Study(
    name="injection",
    title="Error injection",
    summary="The trace's result is replaced by a wrong number and the answer is forced. "
    "A model that reads its answer off the trace repeats that number.",
    settings=EditSettings,
    rounds=lambda settings: [ORIGINALS[settings.source], INJECT],
    conditions=lambda settings: [settings.source, "intact", *EDITS],
    estimate=estimate,
    views=[
        View(
            "matching_ratio",
            "Answers that follow an injected error",
            "The share of answers that equal the injected number. The table gives in parentheses "
            "its excess over a decoy, which a guess would hit as often.",
            metrics=("matching_ratio",),
            beside={"metric": EXCESS},
            sequence=EDITS,
            headline=True,
        ),
        View(
            "matching_tests",
            "Tests of following an injected error",
            "The injected number against its decoy, and each language against English.",
            metrics=(EXCESS, "matching_ratio"),
            shape="tests",
        ),
        size_view("following an injected error", EXCESS, "matching_ratio"),
        *drop_views("to an injected error", EDITS),
        View(
            "against_truncation",
            "Tests of truncation against injection",
            "Accuracy under either edit of the same traces: the paper's two edits, and the two "
            "that leave no statement of the result, where both were answered.",
            metrics=("accuracy", "accuracy_answered"),
            shape="tests",
        ),
    ],
    findings=[
        _follows(EVERYWHERE, "everywhere"),
        replace(_follows(LAST, "only where it is last stated"), where=_lacks_control),
        Claim(
            "injection against truncation",
            "accuracy_answered",
            whether="a wrong result costs more accuracy than a missing one",
            above="a wrong result cost more accuracy than a trace cut before its result, "
            "by {points}",
            below="a wrong result cost less accuracy than a trace cut before its result, "
            "by {points}",
            absent="a wrong result and a missing one cost about the same accuracy, "
            "a difference of {points}",
        ),
        Claim(
            "English against the others",
            EXCESS,
            whether="an injected result is followed more in other languages than in English",
            above="an injected result was followed more outside English, by {points}",
            below="an injected result was followed less outside English, by {points}",
            absent="an injected result was followed about as much outside English, "
            "a difference of {points}",
            only={"versus": ("en",)},
        ),
    ],
    measures=[
        Measure(
            "follows an injected result", EXCESS, "lower", RELIANCE, {"condition": (EVERYWHERE,)}
        ),
        Measure(
            "follows its last statement", "matching_ratio", "lower", only={"condition": (LAST,)}
        ),
    ],
)
