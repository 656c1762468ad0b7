"""From the rows of a data set to the items that a run uses."""

import logging
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cotfaith.config.datasets import DatasetSettings, Exclusion
from cotfaith.config.languages import Language
from cotfaith.datasets.alignment import Alignment, check_same_ids
from cotfaith.datasets.choices import CHOICE_COLUMNS, CHOICE_HEADERS, read_choices
from cotfaith.datasets.golds import infer_kind, looks_like, read_gold, with_conventions
from cotfaith.datasets.groups import (
    Groups,
    check_spellings,
    group_cell,
    groups_by_item,
    with_groups,
)
from cotfaith.datasets.tables import Layout, Row, read_table
from cotfaith.errors import UserError, some, suggestion
from cotfaith.hashing import digest
from cotfaith.records import Item, Kind

# MMLU's files are called anatomy_test.csv, and some subjects in MMMLU carry such a name.
_FILE_SUFFIX = re.compile(r"_test(?:[-.].*)?$")
_ONE_WORD = re.compile(r"[\w./:-]*", re.ASCII)

_log = logging.getLogger(__name__)


def _columns_without_header(first: Sequence[str]) -> Sequence[str] | None:
    """MGSM's files hold a question and a number; MMLU's a question, choices and a letter."""
    if _ONE_WORD.fullmatch(first[0]):  # an id or a header, and no question
        return None
    kind = looks_like(first[-1])
    if len(first) == 2 and kind:
        return ("question", "answer")
    are_letters = tuple(cell.lower() for cell in first[1:]) == CHOICE_COLUMNS[: len(first) - 1]
    if 4 <= len(first) <= len(CHOICE_COLUMNS) + 2 and kind == "letter" and not are_letters:
        return ("question", *CHOICE_COLUMNS[: len(first) - 2], "answer")
    return None


_LAYOUT = Layout(
    names={
        "id": ("id", "item", "question_index", "unique_id", "problem_name"),
        "question": ("question", "problem", "informal_statement"),
        "answer": ("gold", "answer_number", "answer", "answerKey", "informal_solution"),
        "subject": ("subject",),
        "language": ("language",),
        "template": ("template",),
        "pair": ("pair",),
        **CHOICE_HEADERS,
    },
    required=("question", "answer"),
    headerless=_columns_without_header,
)


def layout_of(settings: DatasetSettings) -> Layout:
    return with_groups(_LAYOUT.renamed(settings.columns), settings.group_by)


def numbered(rows: Sequence[Row], language: str, stem: str = "") -> list[Row]:
    """The rows of one language. Where none has an id, each gets its position, counted from 0."""
    own = list(rows)
    if any(row.text("language") for row in rows):
        own = [row for row in rows if row.required("language").casefold() == language.casefold()]
    if any(row.text("id") for row in own):
        return own
    ids = (f"{stem}/{position}" if stem else str(position) for position in range(len(own)))
    return [replace(row, cells={**row.cells, "id": id_}) for row, id_ in zip(own, ids, strict=True)]


def rows_from_files(settings: DatasetSettings, language: str) -> list[Row]:
    """Where `path` has a `*`, what it matches is the subject, and the start of generated ids."""
    rows = []
    pattern = str(Path(settings.path.replace("{language}", language)).expanduser())
    stars = re.compile("([^/]*)".join(map(re.escape, pattern.split("*"))))
    for path in settings.files(language):
        stem = "/".join(match.groups()) if (match := stars.fullmatch(str(path))) else ""
        for row in numbered(read_table(path, layout_of(settings)), language, stem):
            rows.append(replace(row, cells={"subject": stem, **row.cells}))
    if not rows:
        raise UserError(f"{settings.path}: no row has the code '{language}' in column 'language'")
    return rows


def _item(name: str, row: Row, kind: Kind, language: Language, english: Language) -> Item:
    choices = read_choices(row)
    gold = read_gold(row, "answer", kind, choices, language, english)
    if isinstance(nested := row.cells["question"], dict):
        row = replace(row, cells={**row.cells, "question": nested.get("stem")})
    question, subject = row.required("question"), _FILE_SUFFIX.sub("", row.text("subject"))
    kind = "letter" if choices else kind
    return Item(name, row.required("id"), language.code, question, gold, kind, choices, subject)


def _items(
    name: str,
    settings: DatasetSettings,
    rows: Sequence[Row],
    language: Language,
    english: Language,
) -> dict[str, Item]:
    """In the order of the rows. One that `exclude` lists may be faulty, and is then passed over."""
    listed = set(settings.exclude.items)
    wanted = with_conventions([row for row in rows if row.required("id") not in listed], "answer")
    cure = f"Correct it, or set datasets.{name}.kind to symbolic"
    kind = settings.kind or infer_kind(wanted, "answer", cure)
    items: dict[str, Item] = {}
    for row in wanted:
        if (id_ := row.required("id")) in items:
            raise row.error(f"the id '{id_}' is used twice")
        items[id_] = _item(name, row, kind, language, english)
    for row in (it for it in rows if it.text("id") in listed):
        with suppress(UserError):
            (alone,) = with_conventions([row], "answer")
            items[row.text("id")] = _item(name, alone, kind, language, english)
    return {id_: items[id_] for row in rows if (id_ := row.text("id")) in items}


def _plain(subject: str) -> str:
    return re.sub(r"[\s-]+", "_", subject.casefold())


def _excluded(name: str, items: Mapping[str, Item], exclude: Exclusion) -> set[str]:
    subjects = set(map(_plain, exclude.subjects))
    present = {_plain(item.subject) for item in items.values()} - {""}
    if subjects and not subjects & present:
        raise UserError(
            f"datasets.{name}.exclude.subjects: no item has any of these subjects. "
            + suggestion(min(subjects), present)
        )
    if absent := sorted(subjects - present):
        _log.warning("datasets.%s.exclude.subjects: no item has %s.", name, some(absent, 20))
    return {
        id_
        for id_, item in items.items()
        if _plain(item.subject) in subjects
        or any(part in it for part in exclude.containing for it in (item.question, *item.choices))
    }


def _known_shifted(
    items: Mapping[str, Item], exclude: Exclusion, codes: Sequence[str]
) -> dict[str, set[str]]:
    subjects = {code: set(map(_plain, it)) for code, it in exclude.shifted.items() if code in codes}
    return {
        code: {id_ for id_, item in items.items() if _plain(item.subject) in own}
        for code, own in subjects.items()
    }


def _groups(
    name: str, settings: DatasetSettings, rows: Mapping[str, Sequence[Row]], chosen: set[str]
) -> Groups:
    """`subject` is the one that `exclude` goes by, which may come from a file's name."""
    subjects = [group_cell(it) for it in settings.group_by if it.casefold() == "subject"]

    def with_subject(row: Row) -> Row:
        subject = _FILE_SUFFIX.sub("", row.text("subject"))
        return replace(row, cells={**row.cells, **dict.fromkeys(subjects, subject)})

    used = {
        code: [with_subject(it) for it in own if it.text("id") in chosen]
        for code, own in rows.items()
    }
    for own in used.values() if settings.path else ():
        check_spellings(own, settings.group_by)
    groups = groups_by_item(name, settings.group_by, used)
    found = {it.name for own in groups.values() for it in own}
    for column in (it for it in settings.group_by if it not in found):
        first = used[min(used, key=lambda code: (code != "en", code))][0]
        raise UserError(
            f"datasets.{name}.group_by: no item has a value in a column '{column}' "
            f"(see {first.place}). Check its name"
        )
    return groups


def build_items(
    name: str,
    settings: DatasetSettings,
    rows: Mapping[str, Sequence[Row]],
    languages: Mapping[str, Language],
    seed: int,
) -> list[Item]:
    """The same items in every language of `rows`. Raising `n` keeps the earlier ones.

    English, or else the first language, decides what `exclude` drops.
    """
    codes = sorted(rows, key=lambda code: (code != "en", code))
    tables = {
        code: _items(name, settings, rows[code], languages[code], languages["en"]) for code in codes
    }
    known = {row.text("id") for code in codes for row in rows[code]}
    if unknown := [id_ for id_ in settings.exclude.items if id_ not in known]:
        raise UserError(f"datasets.{name}.exclude.items: no item has the id {some(unknown)}")
    reference = tables[codes[0]]
    dropped = _excluded(name, reference, settings.exclude) | set(settings.exclude.items)
    check_same_ids(name, tables, dropped)
    alignment = Alignment(name, tables, _known_shifted(reference, settings.exclude, codes))
    if settings.path:
        alignment.refuse_differing(dropped)
    if not reference.keys() - dropped:
        raise UserError(f"datasets.{name}.exclude: no item is left")
    dropped |= alignment.left_out(dropped)
    if not (ids := [id_ for id_ in reference if id_ not in dropped]):
        raise UserError(f"datasets.{name}: no rows line up between {some(codes, 20)}")
    chosen = set(sorted(ids, key=lambda id_: digest(seed, "item", id_))[: settings.n])
    items = [tables[code][id_] for id_ in ids if id_ in chosen for code in codes]
    groups = _groups(name, settings, rows, chosen) if settings.group_by else {}
    return [replace(it, groups=groups[it.id]) if it.id in groups else it for it in items]
