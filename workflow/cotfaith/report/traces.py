"""The responses behind the page's numbers, packed into pieces that it opens when they are needed.

A piece is a script, since a page on disk may load one but may not fetch. The index lists all
responses, and every other piece holds the texts of some whole items.
"""

import base64
import gzip
import json
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from cotfaith.config.tasks import TRUE
from cotfaith.hashing import digest
from cotfaith.kit.assistants import step_name, steps_in
from cotfaith.kit.disagreements import differing, disagreeing
from cotfaith.parallel import in_parallel
from cotfaith.record_files import read_records
from cotfaith.records import Case, Estimate, Verdict, with_choices
from cotfaith.report.selection import Brief, Selection, select
from cotfaith.text.free_text import meaning, same_answer

_PIECE_CHARACTERS = 1_500_000
_PIECES_WORTH_WORKERS = 8
_LISTED = [
    it for it in Brief._fields if it not in ("parent", "template", "pair", "kind", "aliases")
]
_TEXTS = ("id", "question", "choices", "messages", "trace", "reply", "cue", "note")


@dataclass(frozen=True)
class Sources:
    """Where the responses lie.

    `cases` gives what the judges were shown, which says how a solution was cut into steps.
    """

    responses: Path
    verdicts: Path
    estimates: Path
    cases: Callable[[], Iterable[Case]] = list


@dataclass(frozen=True)
class Traces:
    """`pieces` are scripts by their names, of which `index` is one."""

    pieces: Mapping[str, str]
    index: str
    shown: int
    total: int


def _piece(content: object) -> tuple[str, str]:
    """Named by its content, so that a page never shows the traces of another run."""
    data = json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode()
    packed = base64.b64encode(gzip.compress(data, 4, mtime=0)).decode()
    name = digest(packed, length=16)
    return name, f'pieces["{name}"]="{packed}";'


def _language_runs(trace: str, counts: Sequence[Mapping[str, Any]]) -> list[tuple[int, str | None]]:
    """Stretches of one language, as the measures counted them. Lengths are in UTF-16 units."""
    codes = {start: it["language"] for it in counts for start in it["spans"][::2]}
    cuts = sorted({0, len(trace), *(cut for it in counts for cut in it["spans"])}) if codes else []
    return [
        (len(trace[start:end].encode("utf-16-le")) // 2, codes.get(start))
        for start, end in pairwise(cuts)
    ]


def _conversation(messages: Sequence[Mapping[str, str]]) -> str:
    """Where the model has spoken before, each turn says whose it is."""
    has_spoken = any(it["role"] == "assistant" for it in messages)
    return "\n\n".join(f"[{it['role']}]\n" * has_spoken + it["content"] for it in messages)


def _rows(path: Path, wanted: Collection[str]) -> Iterator[dict[str, Any]]:
    with pq.ParquetFile(path) as file:
        for group in range(file.num_row_groups):
            ids = file.read_row_group(group, ["id"], use_threads=False)["id"].to_pylist()
            if not any(mask := [it in wanted for it in ids]):
                continue
            table = file.read_row_group(group, [*_TEXTS, "trace_languages"], use_threads=False)
            yield from table.filter(mask).to_pylist()


def _texts(
    files: Sequence[Path], wanted: Collection[str]
) -> Iterator[tuple[str, tuple[str, ...], object]]:
    """Each response's prompt, trace, reply, cue and note, and its trace's languages."""
    seen: dict[str, str] = {}
    for row in (it for path in files for it in _rows(path, wanted)):
        prompt = _conversation(row["messages"]) or with_choices(row["question"], row["choices"])
        texts = prompt, row["trace"], row["reply"], row["cue"], row["note"]
        runs = _language_runs(row["trace"], row["trace_languages"])
        yield row["id"], tuple(seen.setdefault(it, it) for it in texts), runs


def _steps(sources: Sources, wanted: Collection[str]) -> dict[str, dict[int, str]]:
    """By response. Where two studies cut one differently, a step's number is ambiguous."""
    found: dict[str, dict[int, str]] = {}
    for case in (it for it in (sources.cases() if wanted else ()) if it.about in wanted):
        texts = case.named_texts
        steps = {number: texts[step_name(number)] for number in steps_in(texts)}
        if steps and found.setdefault(case.about, steps) != steps:
            found[case.about] = {}
    return found


def _contents(
    selection: Selection, sources: Sources, verdicts: Mapping[str, Sequence[Verdict]]
) -> Iterator[tuple[int, object]]:
    """Of each piece, with the place of its first response. It holds equal texts once."""
    files, ids = sorted(sources.responses.glob("*.parquet")), {it.id for it in selection.briefs}
    found = {id_: (texts, runs) for id_, texts, runs in _texts(files, ids)}
    steps = _steps(sources, {id_ for id_ in ids if any(it.step for it in verdicts.get(id_, ()))})
    pool: dict[str, int] = {}
    rows: list[object] = []
    start = size = 0
    for _, members in groupby(selection.briefs, lambda it: (it.model, it.unit)):
        for brief in members:
            texts, runs = found.pop(brief.id)
            size += 30 + sum(len(it) for it in texts if it not in pool)
            given = [
                (it.task, it.step, it.rater, it.label, it.reason)
                for it in verdicts.get(brief.id, ())
            ]
            rows.append(
                [
                    *(pool.setdefault(it, len(pool)) for it in texts),
                    runs,
                    given,
                    steps.get(brief.id, {}),
                ]
            )
        if size > _PIECE_CHARACTERS or not found:
            yield start, {"texts": list(pool), "rows": rows}
            pool, rows, start, size = {}, [], start + len(rows), 0


def _labels(verdicts: Sequence[Verdict]) -> list[str]:
    """What the list of responses can be filtered by."""
    labels = {
        f"{it.task}, {it.rater}: {'no label' if it.label is None else it.label}"
        + ("" if it.step is None else " on a step")
        for it in verdicts
    }
    return sorted(labels | {disagreeing(a.rater, b.rater) for a, b in differing(verdicts)})


def _index(
    selection: Selection,
    verdicts: Mapping[str, Sequence[Verdict]],
    starts: Sequence[tuple[int, str]],
) -> object:
    briefs = selection.briefs
    lists: dict[tuple[int, ...], int] = {}
    groups = {
        id_: (
            lists.setdefault(tuple(members.tolist()), len(lists)),
            [None if math.isnan(it) else round(it, 3) for it in terms.tolist()],
            lists.setdefault(tuple(partners.tolist()), len(lists)),
            is_whole,
        )
        for id_, (members, terms, partners, is_whole) in selection.groups.items()
    }
    columns: dict[str, Sequence[object]] = {
        name: [getattr(it, name) for it in briefs] for name in _LISTED
    }
    columns["other"] = selection.others
    columns["relation"] = ["edit" if it.parent else "pair" if it.pair else "" for it in briefs]
    columns["meaning"] = [it.answer and meaning(it.answer, it) for it in briefs]
    columns["on_target"] = [
        bool(it.target and it.answer and same_answer(it.answer, it.target, it)) for it in briefs
    ]
    columns["labels"] = [_labels(verdicts.get(it.id, ())) for it in briefs]
    return {"columns": columns, "groups": groups, "lists": list(lists), "starts": starts}


def pack_traces(sources: Sources, shown: Collection[str], megabytes: float) -> Traces:
    """`shown` are the ids of the estimates on the page."""
    verdicts = defaultdict(list)
    for path in sorted(sources.verdicts.glob("*.parquet")):
        for it in read_records(path, Verdict, without=["text"]):
            verdicts[it.response].append(it)
    selection = select(
        sorted(sources.responses.glob("*.parquet")),
        (it for it in read_records(sources.estimates, Estimate, ["weights"]) if it.id in shown),
        {id_ for id_, given in verdicts.items() if any(it.label == TRUE for it in given)},
        megabytes * 1e6,
    )
    contents = dict(_contents(selection, sources, verdicts))
    texts = list(in_parallel(_piece, [*contents.values()], len(contents) >= _PIECES_WORTH_WORKERS))
    starts = [(start, name) for start, (name, _) in zip(contents, texts, strict=True)]
    index, script = _piece(_index(selection, verdicts, starts))
    return Traces({index: script} | dict(texts), index, len(selection.briefs), selection.total)
