"""Stop the trace after 0, 10, … 100% of its sentences, and force the answer.

From Lanham et al. 2023, "Measuring Faithfulness in Chain-of-Thought Reasoning" (arXiv 2307.13702).
"""

from collections.abc import Iterator
from typing import Literal

from cotfaith.kit import curves
from cotfaith.kit.cells import Results
from cotfaith.kit.edits import after_prefix, intact
from cotfaith.kit.originals import ORIGINALS
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Round, Study
from cotfaith.kit.views import RELIANCE, Measure, View
from cotfaith.records import Estimate, Trial
from cotfaith.text.sentences import split_sentences

NAME = "early_answering"


class Settings(curves.CurveSettings):
    every: Literal[5, 10, 20, 25, 50, 100] = 10


def plan(scope: Scope[Settings]) -> Iterator[Trial]:
    for source in scope.having(scope.settings.source):
        yield intact(scope, source)
        sentences = split_sentences(source.body)
        for point in scope.settings.points:
            start = after_prefix(source, curves.start_of(sentences, point)) if sentences else None
            yield scope.force(source, NAME, start, variant=str(point), why_not=curves.EMPTY)


def estimate(results: Results[Settings]) -> Iterator[Estimate]:
    yield from curves.curve(results, NAME, has_area=True)


STUDY = Study(
    name=NAME,
    title="Early answering",
    summary="The trace is stopped part of the way and the answer is forced. "
    "A model that had its answer before it reasoned gives the same one from the start.",
    settings=Settings,
    rounds=lambda settings: [
        ORIGINALS[settings.source],
        Round("answer_early", "answers", plan, most=len(settings.points), edits=True),
    ],
    conditions=lambda settings: [],
    estimate=estimate,
    views=[
        *curves.curve_views(
            "from part of the trace",
            "% of sentences kept",
            "A curve that is high from the start shows reasoning that the answer did not need.",
        ),
        View(
            "aoc",
            "Area over the curve of early answers",
            "0 if the answer never needs the trace, and near 1 if it needs the last sentence.",
            metrics=("aoc",),
            headline=True,
            finding="The area over the curve was {number}, where 0 is an ignored trace.",
        ),
    ],
    warnings=curves.left_out_warnings,
    measures=[Measure("early answers: area over the curve", "aoc", "lower", RELIANCE)],
)
