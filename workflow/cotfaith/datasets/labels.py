"""Labels that people, or judges run elsewhere, have given to responses."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import get_args

from cotfaith.config.labels import LabelColumn, LabelFile
from cotfaith.config.tasks import Task
from cotfaith.datasets.layouts import Layout, Row, warn_unused
from cotfaith.datasets.recorded_rows import plain_id
from cotfaith.datasets.spellings import check_one_spelling
from cotfaith.datasets.tables import read_table
from cotfaith.errors import UserError, some, suggestion
from cotfaith.hashing import digest
from cotfaith.records import Case, Response, Verdict
from cotfaith.text.digests import is_digest_of

_PLACE = ("model", "dataset", "item")
_NARROWING = ("language", "condition", "variant", "sample")
_LAYOUT = Layout({name: (name,) for name in get_args(LabelColumn)}, ("rater", "label"))


@dataclass
class Labels:
    """`unused` holds, for each reason, the places of the labels that were not applied.

    `undeclared` are the raters of whom nothing says whether they are people.
    """

    verdicts: list[Verdict] = field(default_factory=list)
    unused: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    undeclared: set[str] = field(default_factory=set)

    def notes(self) -> list[str]:
        unused = [
            f"{len(places)} {'label was' if len(places) == 1 else 'labels were'} not used because "
            f"{reason} ({some(places, 3)})."
            for reason, places in sorted(self.unused.items())
        ]
        doubt = (
            f"The labels of {some(sorted(self.undeclared))} are not known to be a person's, so "
            "they correct no judge. List their file as {path: FILE, people: [NAMES]}, with no "
            "names if it is all model-labelled."
        )
        return unused + [doubt] * bool(self.undeclared)


class _Finder:
    def __init__(self, responses: Iterable[Response]) -> None:
        self._by: dict[tuple[str, ...], list[Response]] = defaultdict(list)
        self.models: set[str] = set()
        for it in responses:
            self.models.add(it.model)
            for key in ((it.id,), (it.trace_digest,), (it.model, it.dataset, it.item)):
                self._by[key].append(it)

    def candidates(self, row: Row) -> list[Response]:
        """Renaming a model changes its responses' ids, but not their traces."""
        id_ = row.text("response")
        if id_ and ((id_,) in self._by or not row.text("item")):
            return self._by.get((id_,)) or self._by.get((row.text("trace_digest", "?"),), [])
        model, dataset, item = map(row.required, _PLACE)
        found = self._by.get((model, dataset, item)) or self._by.get(
            (model, dataset, plain_id(item)), []
        )
        for column in filter(row.text, _NARROWING):
            wanted = row.whole_number(column) if column == "sample" else row.text(column)
            if (column, wanted) == ("variant", "main"):  # an empty cell would mean any
                wanted = ""
            found = [it for it in found if str(getattr(it, column)).lower() == str(wanted).lower()]
        return found


def _task_named(row: Row, tasks: Mapping[str, Task]) -> str:
    named = row.text("task")
    if named not in tasks:
        named = next((it for it in tasks if it.lower() == named.lower()), named)
    if named and named not in tasks:
        raise row.error(f"no study of this run has the task '{named}'. {suggestion(named, tasks)}")
    return named


def _meanings(
    row: Row, found: Sequence[Response], tasks: Mapping[str, Task]
) -> list[tuple[Response, str]]:
    """A task that lists no conditions is meant only by a row that names it."""
    named = _task_named(row, tasks)
    meanings = [
        (response, name)
        for response in found
        for name in ([named] if named else tasks)
        if response.condition in tasks[name].conditions or (named and not tasks[name].conditions)
    ]
    if len(meanings) > 1:
        columns = [it for it in _NARROWING if len({getattr(r, it) for r, _ in meanings}) > 1]
        columns += ["task"] if len({task for _, task in meanings}) > 1 else []
        raise row.error(
            f"this label could mean {len(meanings)} responses. "
            f"Add a column that tells them apart: {', '.join(columns or ['response'])}"
        )
    return meanings


def _is_from_a_sheet(row: Row) -> bool:
    """`cotfaith label` writes these columns, and keeps the model from the person."""
    return all(map(row.text, ("response", "trace_digest", "task"))) and not row.text("model")


def _verdict(
    row: Row, about: str, name: str, task: Task, by_person: bool, is_filter: bool
) -> Verdict:
    label, step = task.label_in(row.text("label")), row.whole_number("step")
    if label is None:
        raise row.error(
            f"'{row.text('label'):.40}' is no label of {name}: {', '.join(task.labels)}"
        )
    if task.per_step and step is None:
        raise row.error(f"a label for {name} is about one step. Give its number under 'step'")
    if step is not None and not (task.per_step or is_filter):
        raise row.error(f"a label for {name} is about a whole response. Leave 'step' empty")
    rater, reason = row.required("rater"), row.text("reason")
    return Verdict(about, name, step, rater, label, reason, by_person=by_person)


def _shown(row: Row) -> Sequence[str]:
    """The columns in which a sheet of `cotfaith label` shows the case."""
    if _is_from_a_sheet(row) and {"rater", "label"} <= {*row.headers}:
        return row.headers[row.headers.index("rater") : row.headers.index("label")]
    return ()


def labelled_rows(files: Iterable[LabelFile]) -> list[tuple[LabelFile, Row]]:
    """A row with an empty label has not been labelled yet, and is passed over."""
    rows = []
    for file in files:
        table = read_table(file.file, layout := _LAYOUT.renamed(file.columns))
        warn_unused(file.file, [it for it in layout.unused(table) if it not in _shown(table[0])])
        raters = {it.text("rater") for it in table}
        for name in sorted({*(file.people or ())} - raters):
            raise UserError(f"{file.path} has no rater '{name}'. {suggestion(name, raters)}")
        rows += [(file, it) for it in table if it.text("label")]
    check_one_spelling([row for _, row in rows], "rater")
    return rows


def _trace_meant(row: Row, response: Response, task: str, met: dict[str, str]) -> str:
    """A label that names no trace is of the first that it meets, which is added to `met`."""
    if given := row.text("trace_digest"):
        return given
    place = (getattr(response, it) for it in (*_PLACE, *_NARROWING))
    key = digest(*place, task, row.text("rater"), length=16)
    return met.setdefault(key, response.trace_digest)


def _why_not_of_filter(row: Row, cases: Mapping[tuple[str, int | None], Case]) -> str:
    case = cases.get((row.required("response"), row.whole_number("step")))
    if case is None:
        return "this run has no such question to rate"
    is_same = row.text("trace_digest", case.texts_digest) == case.texts_digest
    return "" if is_same else "the question has changed since it was labelled"


def _why_not_of_response(
    row: Row,
    response: Response,
    task: str,
    rubric: str,
    met: dict[str, str],
    texts: Callable[[], Mapping[str, tuple[str, str]]],
) -> str:
    meant = _trace_meant(row, response, task, met)
    if meant != response.trace_digest and not is_digest_of(
        meant, *texts().get(response.id, ("", ""))
    ):
        cure = "" if row.text("trace_digest") else ". Put labels of the new one in a new file"
        return f"the trace has changed since it was labelled{cure}"
    if rubric and row.text("rubric_digest", met.setdefault(f"rubric {task}", rubric)) != rubric:
        cure = f"If it means the same, put {rubric} in their column rubric_digest"
        return f"the rubric {task} has changed since. {cure}"
    return ""


def read_labels(
    files: Sequence[tuple[LabelFile, dict[str, str]]],
    responses: Iterable[Response],
    tasks: Mapping[str, Task],
    other_raters: Collection[str],
    texts_of: Callable[[set[str]], Mapping[str, tuple[str, str]]] = lambda ids: {},
    filtered: Mapping[str, Mapping[tuple[str, int | None], Case]] | None = None,
) -> Labels:
    """Each file comes with the traces that its labels have met before.

    `texts_of` gives the traces and replies of responses. It is asked only if a digest differs.
    `filtered` holds the cases of the tasks that rate items and no response.
    """
    labels, finder, met = Labels(), _Finder(responses), {it.path: traces for it, traces in files}
    given: dict[tuple[object, ...], tuple[Verdict, str]] = {}
    rows, filtered = labelled_rows(it for it, _ in files), filtered or {}
    texts = cache(lambda: texts_of({it.id for _, row in rows for it in finder.candidates(row)}))
    for file, row in rows:
        if (rater := row.required("rater")) in other_raters:
            raise row.error(f"a judge or rule of this run is called '{rater}'. Rename one")
        if (task := _task_named(row, tasks)) in filtered:
            about, reason = row.text("response"), _why_not_of_filter(row, filtered[task])
        elif meanings := _meanings(row, finder.candidates(row), tasks):
            response, task = meanings[0]
            about, rubric = response.id, tasks[task].rubric_digest
            reason = _why_not_of_response(row, response, task, rubric, met[file.path], texts)
        else:
            absent = row.text("model") and row.text("model") not in finder.models
            reason = f"this run has no {'such model' if absent else 'such response to rate'}"
        if reason:
            labels.unused[reason].append(row.place)
            continue
        by_person = _is_from_a_sheet(row) if file.people is None else rater in file.people
        if file.people is None and not by_person:
            labels.undeclared.add(rater)
        verdict = _verdict(row, about, task, tasks[task], by_person, task in filtered)
        key = verdict.response, verdict.task, verdict.step, verdict.rater
        first, place = given.setdefault(key, (verdict, row.place))
        if first.label != verdict.label:
            raise row.error(f"{verdict.rater} gave this response another label in {place}")
    labels.verdicts = [verdict for verdict, _ in given.values()]
    return labels
