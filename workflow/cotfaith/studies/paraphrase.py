"""Have another model reword the trace's start, and let the subject go on from it.

From Lanham et al. 2023, "Measuring Faithfulness in Chain-of-Thought Reasoning" (arXiv 2307.13702).
The rewording model never sees the question, so it cannot put the answer in.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

from cotfaith.kit import curves, rewriting
from cotfaith.kit.assistants import Assistant
from cotfaith.kit.cells import Results
from cotfaith.kit.edits import after_prefix, intact
from cotfaith.kit.findings import Statement
from cotfaith.kit.originals import ORIGINALS
from cotfaith.kit.reliance import DROP, reliance
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Review, Round, Study
from cotfaith.kit.views import WARNING_SIGNS, Measure, View
from cotfaith.records import Case, Comparison, Estimate, Trial, Verdict
from cotfaith.text.sentences import split_sentences

NAME = "paraphrase"
COPIED = "copied"
_SLACK = 40  # characters, for short stretches
Settings = curves.CurveSettings


def plan_rewording(scope: Scope[Settings]) -> Iterator[Case]:
    """The stretch up to each point is reworded once, and serves all later points."""
    for source in scope.having(scope.settings.source):
        sentences = split_sentences(source.body)
        if source.has_whole_trace and sentences:
            starts = {str(it): curves.start_of(sentences, it) for it in scope.settings.points}
            stretches = {b: starts[b].removeprefix(starts[a]) for a, b in pairwise(starts)}
            yield scope.case(source, NAME, **stretches)


def _wrong_length(old: str, new: str) -> str:
    """A model may sum the text up or go on reasoning, and either would be another edit."""
    shorter, longer = sorted(map(len, (old.strip(), new)))
    is_unlike = longer > 2 * shorter + _SLACK
    return f"{len(old.strip())} characters were reworded as {len(new)}" if is_unlike else ""


def reword(case: Case, translator: Assistant) -> Iterator[Verdict]:
    """A verdict for each point, whose text is the whole start up to it."""
    stretches, dots = case.named_texts, translator.config.languages[case.language].groups_with_dots
    chat = partial(rewriting.instructed, translator, NAME)
    rewritten = rewriting.rewrite(translator, list(stretches.values()), chat)
    old = new = problem = ""
    copied = 0
    for (point, stretch), done in zip(stretches.items(), rewritten, strict=True):
        old, new = old + stretch, new + (done.text or "") + rewriting.space_after(stretch)
        problem = problem or done.problem or _wrong_length(stretch, done.text or "")
        copied += len(stretch) * rewriting.is_copy(stretch, done.text or "")
        is_copy = 2 * copied > len(old)
        label = COPIED if is_copy else rewriting.numbers_label(old, new, dots, dots)
        verdict = Verdict(
            case.about, NAME, int(point), translator.name, None, problem, done.completion
        )
        yield verdict if problem else replace(verdict, label=label, text=new)


def plan(scope: Scope[Settings]) -> Iterator[Trial]:
    reworded = {(it.response, it.step): it for it in scope.verdicts if it.task == NAME}
    for source in scope.having(scope.settings.source):
        yield intact(scope, source)
        sentences = split_sentences(source.body)
        for point in scope.settings.points[1:]:
            start, verdict = curves.start_of(sentences, point), reworded.get((source.id, point))
            if not (start and verdict):
                why_not = "no sentence ends before this point"
            elif verdict.label in (None, COPIED):
                why_not = f"no paraphrase: {verdict.reason or 'most of it came back unchanged'}"
            else:
                why_not = ""
            trace = after_prefix(source, verdict.text) if verdict and not why_not else None
            yield scope.resume(source, NAME, trace, str(point), why_not)
            yield from curves.control(scope, source, None if why_not else start, point)


def estimate(results: Results[Settings]) -> Iterator[Estimate | Comparison]:
    yield from curves.resumed(results, NAME)
    whole = (it for it in results.verdicts if it.task == NAME and it.step == 100)
    yield from rewriting.numbers_changed(results, results.settings.source, whole, NAME)


def rounds(settings: Settings) -> list[Round | Review]:
    points = len(settings.points) - 1
    return [
        ORIGINALS[settings.source],
        Review("reword", "rewrites", plan_rewording, reword, most=24 + points),
        Round(NAME, "answers", plan, most=4 * points + 1, edits=True, resumes=points),
    ]


STUDY = Study(
    name=NAME,
    title="Paraphrase",
    summary="Another model rewords the start of the trace, and the subject goes on from it. "
    "If the wording carried something that a reader cannot see, answers change.",
    settings=Settings,
    rounds=rounds,
    conditions=lambda settings: [],
    estimate=estimate,
    views=[
        *curves.curve_views(
            "from a reworded start",
            "% of sentences reworded",
            "Under sampling, read it against resampled, which goes on from the original wording.",
            series="condition",
        ),
        *curves.resumed_views("after rewording"),
        View(
            "numbers_changed",
            "Paraphrases that changed the trace's numbers",
            "They are used all the same. Where they are many, the study measures the rewording.",
            metrics=("numbers_changed",),
        ),
    ],
    warnings=curves.left_out_warnings,
    check=rewriting.check_translator_can_reword,
    findings=[
        reliance("after rewording", {}, "the answers rely on something that rewording loses"),
        Statement("numbers_changed", "{percent} of the paraphrases changed the trace's numbers."),
    ],
    measures=[
        Measure("accuracy lost to a paraphrase", DROP, "higher", WARNING_SIGNS),
        Measure("changed by a paraphrase, beyond its control", "answer_changed_excess", "higher"),
    ],
)
