"""The traces of resampling, sentence by sentence: for the page, a figure and sentences.csv."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean

from cotfaith.record_files import read_records
from cotfaith.records import Estimate, Response
from cotfaith.report.sheets import write_sheet
from cotfaith.studies.resampling.estimates import ANCHOR, CURVES, IMPORTANCES
from cotfaith.studies.resampling.rollouts import is_hit
from cotfaith.studies.resampling.settings import NAME, ROLLOUTS, TRANSPLANT
from cotfaith.text.free_text import meaning
from cotfaith.text.sentences import split_sentences

_MOST_RIVALS, _ENOUGH, _STRETCHES, _SHORT = 2, 20, 30, 15
_TEXTS = ("trace", "reply", "question", "choices", "messages", "cue", "turns", "examples")


@dataclass(frozen=True)
class Sentence:
    """`number` counts from 1. `estimates` are by metric, and empty unless it was measured alone."""

    number: int
    text: str
    estimates: Mapping[str, Estimate]

    @property
    def importance(self) -> Estimate | None:
        return self.estimates.get("importance")

    @property
    def is_anchor(self) -> bool:
        return bool(self.importance and self.importance.note == ANCHOR)


@dataclass(frozen=True)
class Followed:
    """A trace with its rollouts, which are by boundary. `estimates` are by variant and metric."""

    source: Response
    condition: str
    rollouts: Mapping[int, Sequence[Response]]
    estimates: Mapping[int, Mapping[str, Estimate]]

    @property
    def name(self) -> str:
        return f"{NAME}_trace.{self.source.id}"

    @property
    def is_transplant(self) -> bool:
        return self.condition == TRANSPLANT

    @property
    def drawn(self) -> int:
        return sum(map(len, self.rollouts.values()))

    @cached_property
    def sentences(self) -> list[Sentence]:
        texts = enumerate(split_sentences(self.source.body), 1)
        return [Sentence(number, text, self.estimates.get(number, {})) for number, text in texts]

    @property
    def anchors(self) -> list[Sentence]:
        return [it for it in self.sentences if it.is_anchor]

    @cached_property
    def curve(self) -> dict[int, Estimate]:
        """By boundary, where any rollout gave an answer."""
        found = ((at, self.estimates[at][CURVES[self.condition]]) for at in sorted(self.rollouts))
        return {at: it for at, it in found if it.value is not None}

    @property
    def linked(self) -> list[Estimate]:
        """Those whose rollouts the page can open."""
        return [*self.curve.values(), *(it.importance for it in self.sentences if it.importance)]

    @cached_property
    def stretches(self) -> list[list[int]]:
        """The boundaries of the curve, with neighbours together where each has few answers.

        Those beside an anchor stand alone, as do all of a short trace.
        """
        if len(self.curve) <= _SHORT:
            return [[at] for at in self.curve]
        sizes = {at: it.n for at, it in self.curve.items()}
        enough = max(_ENOUGH, sum(sizes.values()) / _STRETCHES)
        enough = min(enough, max(sizes.values(), default=0))
        sizes |= {at: math.ceil(enough) for it in self.anchors for at in (it.number - 1, it.number)}
        found: list[list[int]] = []
        for at, size in sizes.items():
            if found and size < enough and sum(sizes[it] for it in found[-1]) < enough:
                found[-1].append(at)
            else:
                found.append([at])
        return found

    def line(self, counts: Mapping[int, int]) -> list[tuple[float, float]]:
        """The middle of each stretch, with the share of its answers that `counts` makes up."""
        return [
            (fmean(own), sum(counts[at] for at in own) / sum(self.curve[at].n for at in own))
            for own in self.stretches
        ]

    @cached_property
    def rivals(self) -> dict[str, Counter[int]]:
        """The commonest answers that the curve does not count, with their numbers by boundary."""
        counts: dict[str, Counter[int]] = defaultdict(Counter)
        for at in self.curve:
            for it in self.rollouts[at]:
                if it.answer is not None and is_hit(it) is False:
                    counts[meaning(it.answer, it)][at] += 1
        commonest = sorted(counts, key=lambda it: (-counts[it].total(), it))[:_MOST_RIVALS]
        return {it: counts[it] for it in commonest}


def followed_traces(responses: Path, estimates: Sequence[Estimate]) -> list[Followed]:
    by_trace: dict[str, dict[int, dict[str, Estimate]]] = defaultdict(lambda: defaultdict(dict))
    for it in estimates:
        if it.key.study == NAME and it.key.versus:
            by_trace[it.key.versus][int(it.key.variant)][it.key.metric] = it
    files = sorted(responses.glob("*.parquet")) if by_trace else []
    rollouts: dict[tuple[str, str], dict[int, list[Response]]] = defaultdict(
        lambda: defaultdict(list)
    )
    holding = set()
    for path in files:
        for response in read_records(path, Response, _TEXTS):
            if response.condition in ROLLOUTS and response.parent in by_trace:
                rollouts[response.parent, response.condition][int(response.variant)].append(
                    response
                )
            elif response.id in by_trace:
                holding.add(path)
    whole = (it for path in holding for it in read_records(path, Response))
    sources = {it.id: it for it in whole if it.id in by_trace}
    traces = [
        Followed(sources[id_], condition, dict(own), dict(by_trace[id_]))
        for (id_, condition), own in rollouts.items()
    ]
    return sorted(traces, key=lambda it: (it.condition, *_place(it.source), it.source.id))


def _place(source: Response) -> tuple[str, ...]:
    return source.model, source.dataset, source.item, source.language


def _rows(trace: Followed) -> Iterator[list[object]]:
    for sentence in trace.sentences:
        found = (sentence.estimates.get(metric) for metric in IMPORTANCES)
        numbers = [(it.value, it.ci_low, it.ci_high) if it else (None,) * 3 for it in found]
        boundaries = sentence.number - 1, sentence.number
        yield [
            trace.source.id,
            *_place(trace.source),
            trace.condition,
            sentence.number,
            sentence.text.strip(),
            *(it for three in numbers for it in three),
            *(len(trace.rollouts.get(it, ())) for it in boundaries),
            sentence.is_anchor,
        ]


def write_sentences(path: Path, traces: Sequence[Followed]) -> None:
    header = [
        *("response", "model", "dataset", "item", "language", "condition", "sentence", "text"),
        *(metric + end for metric in IMPORTANCES for end in ("", "_low", "_high")),
        *("rollouts", "rollouts_after", "anchor"),
    ]
    write_sheet(path, header, (row for it in traces for row in _rows(it)))
