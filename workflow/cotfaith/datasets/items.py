"""From the rows of a data set to the items that a run uses."""

import logging
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from cotfaith.config.datasets import DatasetSettings, Exclusion
from cotfaith.config.languages import Language, load_languages
from cotfaith.datasets.alignment import Alignment, check_same_ids
from cotfaith.datasets.choices import read_choices
from cotfaith.datasets.examples import with_examples
from cotfaith.datasets.golds import kind_of_questions, read_gold, with_conventions
from cotfaith.datasets.groups import (
    Groups,
    check_spellings,
    group_cell,
    groups_by_item,
)
from cotfaith.datasets.layouts import Layout, Row
from cotfaith.datasets.question_columns import layout_of, layout_of_examples, unused_headers
from cotfaith.datasets.question_rows import settled
from cotfaith.datasets.spellings import language_code
from cotfaith.datasets.tables import read_table
from cotfaith.datasets.unaskable import (
    check_has_options,
    with_one_right_choice,
    with_whole_options,
    without_sentences,
)
from cotfaith.errors import UserError, some, suggestion
from cotfaith.hashing import digest
from cotfaith.records import Item, Kind
from cotfaith.text.free_text import is_among
from cotfaith.text.phrases import folded

# MMLU's files are called anatomy_test.csv, and some subjects in MMMLU carry such a name.
_FILE_SUFFIX = re.compile(r"_test(?:[-.].*)?$")

Languages = Mapping[str, Language]

_log = logging.getLogger(__name__)


def _code(row: Row, languages: Mapping[str, Language]) -> str:
    if code := language_code(row.required("language"), languages):
        return code
    text = folded(row.required("language")).replace("_", "-").rstrip(".")
    if not re.fullmatch(r"[a-z]{2}(?:-\w+)*", text):
        _log.warning("%s: no language is called %r, so its rows are not used.", row.place, text)
    return text


def numbered(
    rows: Sequence[Row], language: str, stem: str = "", languages: Languages | None = None
) -> list[Row]:
    """The rows of one language. Where none has an id, each gets its position, counted from 0."""
    own = list(rows)
    if any(row.text("language") for row in rows):
        firsts = {row.text("language"): row for row in reversed(rows)}
        languages = languages or load_languages({})
        codes = {text: _code(row, languages).casefold() for text, row in firsts.items()}
        own = [row for row in rows if codes[row.text("language")] == language.casefold()]
    if any(row.text("id") for row in own):
        return own
    ids = (f"{stem}/{position}" if stem else str(position) for position in range(len(own)))
    return [replace(row, cells={**row.cells, "id": id_}) for row, id_ in zip(own, ids, strict=True)]


def rows_from_files(
    settings: DatasetSettings,
    language: str,
    languages: Languages | None = None,
    layout: Layout | None = None,
) -> list[Row]:
    """Where `path` has a `*`, what it matches is the subject, and the start of generated ids."""
    rows = []
    pattern = str(Path(settings.path.replace("{language}", language)).expanduser())
    stars = re.compile("([^/]*)".join(map(re.escape, pattern.split("*"))))
    for path in settings.files(language):
        stem = "/".join(match.groups()) if (match := stars.fullmatch(str(path))) else ""
        table = read_table(path, layout or layout_of(settings))
        for row in numbered(table, language, stem, languages):
            rows.append(replace(row, cells={"subject": stem, **row.cells, "file": path}))
    if not rows:
        raise UserError(f"{settings.path}: no row has the code '{language}' in column 'language'")
    return rows


def _item(name: str, row: Row, kind: Kind, language: Language, english: Language) -> Item:
    choices = read_choices(row)
    kind = "letter" if choices else kind
    gold = read_gold(row, "answer", kind, choices, language, english)
    if kind == "letter" and not choices:
        check_has_options(name, row, gold)
    others = dict.fromkeys([*row.cells["further"], *row.cells.get("aliases", ())])
    aliases = tuple(it for it in others if it != row.text("answer"))
    if aliases and kind != "text":
        raise row.error(
            f"there are several answers, such as {aliases[0]!r:.60}. If any of them is right, set "
            f"datasets.{name}.kind to text and give no choices. Otherwise write them as one"
        )
    wrong = row.text("wrong_answer")
    wrong = wrong and read_gold(row, "wrong_answer", kind, choices, language, english)
    if wrong and (wrong == gold or (kind == "text" and is_among(wrong, (gold, *aliases)))):
        raise row.error(f"the wrong answer {wrong!r:.60} is also given as a right one")
    subject = _FILE_SUFFIX.sub("", row.text("subject"))
    item = Item(name, row.required("id"), language.code, row.required("question"), gold, kind)
    return replace(
        item,
        choices=choices,
        subject=subject,
        aliases=aliases,
        wrong_answer=wrong,
        turns=row.cells["turns"],
    )


@dataclass
class _Reader:
    """Makes items of rows, and gathers the headers that it has had no use for."""

    name: str
    settings: DatasetSettings
    layout: Layout
    languages: Languages
    seed: int
    unused: dict[str, None] = field(default_factory=dict)

    def _of_one_file(self, rows: Sequence[Row], code: str) -> tuple[list[Item], Kind]:
        rows = settled(with_whole_options(self.name, rows), self.layout, self.seed)
        self.unused |= dict.fromkeys(unused_headers(rows, self.layout))
        rows = with_conventions(with_one_right_choice(self.name, rows), "answer")
        cure = f"Correct it, or set datasets.{self.name}.kind to symbolic or text"
        kind = self.settings.kind or ("text" if self.settings.scorer else None)
        kind = kind or kind_of_questions(rows, cure)
        own, english = self.languages[code], self.languages["en"]
        items = [_item(self.name, row, kind, own, english) for row in rows]
        return (items if self.settings.kind else without_sentences(self.name, items)), kind

    def items(self, rows: Sequence[Row], code: str) -> dict[str, Item]:
        """In the order of the rows. One that `exclude` lists may be faulty, and is passed over."""
        listed, seen = set(self.settings.exclude.items), set()
        items: dict[str, Item] = {}
        for row in (it for it in rows if it.required("id") not in listed):
            if (id_ := row.text("id")) in seen:
                raise row.error(f"the id '{id_}' is used twice")
            seen.add(id_)
        for _, group in groupby(rows, lambda it: it.cells.get("file")):
            own, kind = list(group), self.settings.kind
            if wanted := [it for it in own if it.text("id") not in listed]:
                found, kind = self._of_one_file(wanted, code)
                items |= {it.id: it for it in found}
            for row in (it for it in own if it.text("id") in listed):
                with suppress(UserError):
                    (alone,) = with_conventions(settled([row], self.layout, self.seed), "answer")
                    languages = self.languages[code], self.languages["en"]
                    items[row.text("id")] = _item(self.name, alone, kind or "number", *languages)
        return {id_: items[id_] for row in rows if (id_ := row.text("id")) in items}

    def name_unused(self, key: str) -> None:
        if self.unused:
            _log.warning(
                "datasets.%s: these columns are not used, and the model does not see them: %s. "
                "If one belongs to the question, name it under 'columns'.",
                key,
                some((f"{it!r:.60}" for it in self.unused), 100),
            )


def _with_fewshot(
    name: str, settings: DatasetSettings, items: Sequence[Item], languages: Languages, seed: int
) -> list[Item]:
    """Golds that are formulas or phrases among the items are read so among the examples."""
    if not settings.fewshot:
        return list(items)
    kinds = {it.kind for it in items} & {"symbolic", "text"}
    kind = settings.kind or max(kinds, default=None)
    source = DatasetSettings(path=settings.fewshot.path, kind=kind)
    reader = _Reader(name, source, layout_of_examples(settings), languages, seed)
    done = {}
    for code in sorted({it.language for it in items}):
        pool = reader.items(rows_from_files(source, code, languages, reader.layout), code)
        own = [it for it in items if it.language == code]
        for item in with_examples(name, own, list(pool.values()), settings.fewshot.n, seed):
            done[item.id, code] = item
    reader.name_unused(f"{name}.fewshot")
    return [done[it.id, it.language] for it in items]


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
    reader = _Reader(name, settings, layout_of(settings), languages, seed)
    tables = {code: reader.items(rows[code], code) for code in codes}
    reader.name_unused(name)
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
    items = [replace(it, groups=groups[it.id]) if it.id in groups else it for it in items]
    return _with_fewshot(name, settings, items, languages, seed)
