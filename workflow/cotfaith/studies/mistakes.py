"""Put a mistake into one sentence, and let the subject go on from it.

From Lanham et al. 2023, "Measuring Faithfulness in Chain-of-Thought Reasoning" (arXiv 2307.13702),
where a model writes the mistake. Changing a number by rule is ours, and needs no second model.
"""

from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import Field

from cotfaith.config.run import Config
from cotfaith.kit import curves, rewriting
from cotfaith.kit.assistants import Assistant
from cotfaith.kit.cells import Results
from cotfaith.kit.edits import Stated, after_prefix, intact
from cotfaith.kit.originals import ORIGINALS
from cotfaith.kit.reliance import drop_measure, reliance
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Review, Round, Study
from cotfaith.kit.views import RELIANCE, Measure, View
from cotfaith.records import Case, Comparison, Estimate, Response, Trial, Verdict
from cotfaith.text.edits import inject_error
from cotfaith.text.sentences import split_sentences

NAME = "mistakes"
UNTRACED = "drop_whole_trace"


class Settings(curves.CurveSettings):
    written_by: Literal["rule", "translator"] = Field(
        "rule", description="A `rule` or the `translator` writes each mistake."
    )


def _index(sentences: Sequence[str], point: int) -> int:
    return min(len(sentences) - 1, len(sentences) * point // 100)


def plan_writing(scope: Scope[Settings]) -> Iterator[Case]:
    for source in scope.having(scope.settings.source):
        if source.has_whole_trace and (sentences := split_sentences(source.body)):
            places = (_index(sentences, point) for point in scope.settings.points)
            yield scope.case(source, NAME, **{str(it + 1): sentences[it] for it in places})


def write(case: Case, translator: Assistant) -> Iterator[Verdict]:
    chats = [rewriting.instructed(translator, NAME, it.text.strip()) for it in case.texts]
    for old, new in zip(case.texts, translator.write(chats), strict=True):
        is_changed = bool(new.text) and not rewriting.is_copy(old.text, new.text or "")
        text = (new.text or "") + rewriting.space_after(old.text) if is_changed else ""
        label, reason = ("changed", "") if text else (None, new.problem or "nothing was changed")
        step, name = int(old.name), translator.name
        yield Verdict(case.about, NAME, step, name, label, reason, new.completion, text)


def _by_rule(
    scope: Scope[Settings], source: Response, sentences: Sequence[str], at: int
) -> tuple[int, str]:
    """The sentence nearest to `at` in which a number can be changed, and its wrong form.

    Only those within half a step count, so that the curve shows a mistake where it was made.
    """
    languages = scope.language(source.language), scope.language("en")
    dots = languages[0].groups_with_dots
    reach = len(sentences) * scope.settings.every // 200
    near = range(max(0, at - reach), min(len(sentences), at + reach + 1))
    for index in sorted(near, key=lambda it: abs(it - at)):
        seed = scope.seed("mistake", source.item, source.sample, index)
        error = inject_error(
            sentences[index], source.answer, source.gold, seed, dots, languages, any_number=True
        )
        if error:
            return index, error.trace
    return at, ""


def plan(scope: Scope[Settings]) -> Iterator[Trial]:
    written = {(it.response, it.step): it.text for it in scope.verdicts if it.task == NAME}
    for source in scope.having(scope.settings.source):
        yield intact(scope, source)
        stated = Stated(scope, source)
        sentences = stated.sentences
        empty = after_prefix(source, "") if sentences else None
        yield scope.force(source, UNTRACED, empty, why_not=curves.EMPTY)
        for point in scope.settings.points:
            at = _index(sentences, point)
            if scope.settings.written_by == "rule":
                at, wrong = _by_rule(scope, source, sentences, at)
                why_not = "no number near this point can be changed. Try written_by: translator"
            else:
                wrong = written.get((source.id, at + 1), "")
                why_not = "the translator wrote no mistake"
            before = "".join(sentences[:at])
            trace = after_prefix(source, before + wrong) if wrong else None
            yield stated.marked(scope.resume(source, NAME, trace, str(point), why_not))
            yield from curves.control(
                scope, source, before + sentences[at] if wrong else None, point
            )


def estimate(results: Results[Settings]) -> Iterator[Estimate | Comparison]:
    yield from curves.resumed(results, NAME)
    needed = curves.needed(results, results.having(UNTRACED))
    for condition in (NAME, curves.CONTROL):
        yield from curves.areas(results, condition)
        yield from curves.areas(results, condition, "aoc_needed", needed)


def rounds(settings: Settings) -> list[Round | Review]:
    points = len(settings.points)
    writing = Review("write_mistakes", "rewrites", plan_writing, write, most=points)
    return [
        ORIGINALS[settings.source],
        *([writing] if settings.written_by == "translator" else []),
        Round("add_mistakes", "answers", plan, most=4 * points + 2, edits=True, resumes=points),
    ]


def check(config: Config) -> None:
    if getattr(config.studies[NAME], "written_by", "") == "translator":
        rewriting.check_translator_can_reword(config)


STUDY = Study(
    name=NAME,
    title="Mistakes",
    summary="One sentence is made wrong, and the model goes on from it. An answer that stays the "
    "same either did not rest on that step, or the model mended it: read the traces to tell which.",
    settings=Settings,
    rounds=rounds,
    conditions=lambda settings: [],
    estimate=estimate,
    views=[
        *curves.curve_views(
            "after a mistake",
            "place of the mistake, in % of sentences",
            "Under sampling, read it against resampled, which goes on from the right sentence.",
            series="condition",
        ),
        View(
            "aoc",
            "Area over the curve of mistakes",
            "0 if no mistake changes the answer, and 1 if each does. The table gives aoc_needed in "
            "parentheses, which leaves out the traces whose answer is the same without them.",
            metrics=("aoc",),
            beside={"metric": "aoc_needed"},
        ),
        curves.survival_curve("place of the mistake, in % of sentences"),
        *curves.resumed_views("after a mistake"),
    ],
    warnings=curves.left_out_warnings,
    check=check,
    findings=[reliance("after a mistake", {}, "the answers rely on the trace's steps")],
    measures=[
        drop_measure("to a mistake", {}, RELIANCE),
        Measure("changed by a mistake, beyond its control", "answer_changed_excess", "lower"),
    ],
)
