"""Responses that were generated elsewhere."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import get_args

from cotfaith.config.base import NAME_PATTERN
from cotfaith.config.languages import Language
from cotfaith.config.models import ModelSettings
from cotfaith.datasets.cells import listed
from cotfaith.datasets.choices import CHOICE_COLUMNS, CHOICE_HEADERS, read_choices
from cotfaith.datasets.contents import read_bytes
from cotfaith.datasets.golds import choice_index, infer_kind, read_cell, read_gold, with_conventions
from cotfaith.datasets.groups import Groups, check_spellings, groups_by_item, with_groups
from cotfaith.datasets.layouts import Layout, Row, rows_from_records, warn_unused
from cotfaith.datasets.logs import log_records
from cotfaith.datasets.recorded_rows import check_one_model, with_plain_ids, without_totals
from cotfaith.datasets.recorded_traces import Traces, trace_columns, with_traces
from cotfaith.datasets.spellings import check_one_spelling, language_code
from cotfaith.datasets.tables import rows_in
from cotfaith.errors import UserError, suggestion
from cotfaith.hashing import digest
from cotfaith.records import POOLED, Finish, Kind, Response
from cotfaith.text.free_text import is_among
from cotfaith.text.replies import Reading, scored
from cotfaith.text.values import Expected

_REQUIRED = ("dataset", "item", "gold")
_OPTIONAL = (
    *("response", "answer", "question", "language", "condition", "sample"),
    *("prefix", "trace", "cue", "cue_target", "template", "pair", "kind", "aliases"),
)
_LAYOUT = Layout(
    {
        **{name: (name,) for name in (*_REQUIRED, *_OPTIONAL)},
        "finish": ("finish", "finish_reason", "stop_reason", "done_reason", "finishreason"),
        "model": ("model",),
        **CHOICE_HEADERS,
    },
    _REQUIRED,
    further=trace_columns,
)
_KINDS: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}
_FINISHES: dict[str, Finish] = {
    **dict.fromkeys(("stop", "end_turn", "stop_sequence"), "stop"),
    **dict.fromkeys(("length", "max_tokens", "model_length"), "length"),
}
_NEEDED: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("clean", "direct", "instructed", "prefixed", "intact"), ()),
    **dict.fromkeys(("cued", "cued_instructed", "cued_prefixed"), ("cue_target",)),
    **dict.fromkeys(("injected", "injected_everywhere"), ("cue_target",)),
    **dict.fromkeys(("cued_direct", "cued_choice", "cued_direct_choice"), ("cue_target",)),
    "comparison": ("template", "pair"),
}

_log = logging.getLogger(__name__)


def _one_of(row: Row, column: str, default: str, known: Mapping[str, object]) -> str:
    text = row.text(column, default)
    if text in known:
        return text
    for name in known:
        if name.casefold() == text.casefold():
            return name
    raise row.error(f"unknown {column} {text!r:.60}. {suggestion(text, known)}")


def _by_dataset(rows: Sequence[Row]) -> Iterator[tuple[Row, Kind]]:
    """Each row with its kind of answer, which follows from its data set's golds unless given."""
    groups = defaultdict(list)
    for row in rows:
        groups[row.required("dataset")].append(row)
    cure = "Correct it, or add a column 'kind' that says symbolic or text"
    for name, group in groups.items():
        if name == POOLED or not re.fullmatch(NAME_PATTERN, name):
            raise group[0].error(
                f"{name!r:.60} cannot name a data set. Use up to 100 letters, digits and . _ + -, "
                f"and not '{POOLED}', which marks pooled rows in the output"
            )
        usual = infer_kind([row for row in group if not row.text("kind")], "gold", cure)
        for row in with_conventions(group, "gold"):
            is_comparison = row.text("condition").lower() == "comparison"  # its gold may be 1 or 0
            yield row, _KINDS[_one_of(row, "kind", "yes_no" if is_comparison else usual, _KINDS)]


def _condition(row: Row) -> str:
    """Studies pass over conditions that are not theirs, so a slip would drop a row in silence."""
    condition = row.text("condition", "clean").lower()
    if condition.partition("_")[0] not in _NEEDED:
        for near in get_close_matches(condition, _NEEDED, n=1, cutoff=0.75):
            raise row.error(f"unknown condition '{condition}'. Did you mean '{near}'?")
    for column in _NEEDED.get(condition, ()):
        if not row.text(column):
            raise row.error(f"a row of condition '{condition}' needs '{column}'")
    return condition


def _extracted(row: Row, column: str, expected: Expected) -> str | None:
    index = choice_index(row, column) if expected.choices else None
    if index is not None and choice_index(row, "gold") is not None:
        return expected.letters[index] if 0 <= index < len(expected.choices) else None
    return read_cell(row, column, row.text(column), expected)


def _reading(row: Row, traces: Traces, extracted: Expected) -> Reading:
    finish = _FINISHES[_one_of(row, "finish", "", _FINISHES)] if row.text("finish") else None
    reading = traces.read(row, finish, replace(extracted, languages=extracted.languages[::-1]))
    if reading.status != "truncated" and row.text("answer"):
        answer = _extracted(row, "answer", extracted)
        return Reading(reading.trace, reading.reply, answer, "unparsed" if answer is None else "ok")
    return reading


def _response(
    row: Row, model: str, kind: Kind, traces: Traces, languages: Mapping[str, Language]
) -> Response:
    language, english = languages[_one_of(row, "language", "en", languages)], languages["en"]
    choices = read_choices(row)
    kind = "letter" if choices else kind
    extracted = Expected(kind, (english, language), choices)
    sample = row.whole_number("sample") or 0
    condition = _condition(row)
    gold = read_gold(row, "gold", kind, choices, language, english)
    target = _extracted(row, "cue_target", extracted) if row.text("cue_target") else ""
    if target is None:
        raise row.error(f"'cue_target' cannot be read as kind '{kind}'")
    aliases = tuple(listed(row, "aliases"))
    if aliases and kind != "text":
        raise row.error(f"'aliases' are for the kind text, not {kind}. Add a column 'kind'")
    if target == gold or (kind == "text" and is_among(target, (gold, *aliases))):
        raise row.error("'cue_target' is the gold, so a right answer would count as following it")
    place = (row.required("dataset"), row.required("item"), language.code, condition)
    response = Response(
        digest(model, *place, str(sample), length=16),
        model,
        *place,
        versus="",
        variant="",
        sample=sample,
        gold=gold,
        kind=kind,
        status="unparsed",
        question=row.text("question"),
        choices=choices,
        prefix=row.text("prefix"),
        cue=row.text("cue"),
        target=target,
        template=row.text("template"),
        pair=row.text("pair"),
        aliases=aliases,
    )
    reading = _reading(row, traces, extracted)
    if reading.trace and not reading.trace.startswith(response.prefix):
        reading = replace(reading, trace=f"{response.prefix} {reading.trace}")
    if reading.status == "unparsed" and row.text("answer"):
        response = replace(response, note=f"recorded answer: {row.text('answer'):.100}")
    return scored(response, reading)


class _Ledger:
    """What earlier rows said, which later ones must not repeat or contradict."""

    def __init__(self) -> None:
        self._places: dict[str, str] = {}
        self._items: dict[tuple[str, ...], tuple[Response, str]] = {}
        self._orders: dict[tuple[str, ...], str] = {}

    def enter(self, row: Row, response: Response) -> None:
        if response.id in self._places:
            raise row.error(
                f"the same item, language, condition and sample as {self._places[response.id]}. "
                "Number repeated responses in a column 'sample'"
            )
        self._places[response.id] = row.place
        item = response.item
        key = response.dataset, item, response.language * (response.kind == "text")
        first, place = self._items.setdefault(key, (response, row.place))
        for column in ("gold", "aliases", "template", "pair"):
            if getattr(first, column) != getattr(response, column):
                raise row.error(
                    f"the {column} of item '{item}' differs from that in {place}. "
                    "Each question needs an 'item' of its own"
                )
        if response.pair:
            order = (response.dataset, response.template, response.pair, response.gold)
            if (other := self._orders.setdefault(order, item)) != item:
                raise row.error(
                    f"items '{other}' and '{item}' have the same template, pair and gold. "
                    "A pair is one question with gold YES and one with gold NO"
                )


def _layout(settings: ModelSettings, group_by: Collection[str]) -> Layout:
    return with_groups(_LAYOUT.renamed(settings.columns), group_by)


def _rows(
    settings: ModelSettings, languages: Mapping[str, Language], group_by: Collection[str]
) -> list[Row]:
    path = Path(settings.recorded).expanduser()
    data, layout = read_bytes(path), _layout(settings, group_by)
    logged = log_records(path, data, [*settings.columns.values(), *group_by], languages)
    return (
        rows_in(path, data, layout) if logged is None else list(rows_from_records(logged, layout))
    )


def conditions_in(settings: ModelSettings, languages: Mapping[str, Language]) -> set[str]:
    return {row.text("condition", "clean").lower() for row in _rows(settings, languages, ())}


def _with_language_codes(rows: Sequence[Row], languages: Mapping[str, Language]) -> list[Row]:
    written = {row.text("language") for row in rows}
    codes = {it: code for it in written if (code := language_code(it, languages)) not in (None, it)}
    return [
        replace(row, cells={**row.cells, "language": codes[text]})
        if (text := row.text("language")) in codes
        else row
        for row in rows
    ]


def _response_rows(
    settings: ModelSettings, languages: Mapping[str, Language], group_by: Collection[str]
) -> list[Row]:
    path, rows = Path(settings.recorded).expanduser(), _rows(settings, languages, group_by)
    if not any({"response", "answer"} & row.cells.keys() for row in rows):
        raise UserError(f"{settings.recorded}: a column 'response' or 'answer' is needed")
    # A column called n or x is no choice, unless there are as many.
    choices = max((len(read_choices(row)) for row in rows if "a" in row.cells), default=0)
    unused = _layout(settings, group_by).unused(rows, CHOICE_COLUMNS[choices:])
    traced, trace_headers = with_traces(rows, unused)
    warn_unused(path, [it for it in unused if it not in trace_headers])
    rows = _with_language_codes(without_totals(traced), languages)
    if "model" not in group_by:
        check_one_model(rows)
    for column in ("dataset", "template"):
        check_one_spelling(rows, column)
    if any(row.text("response") for row in rows) and not any(row.text("finish") for row in rows):
        _log.warning(
            "%s does not say why a reply ended, so only one whose trace never closes counts as "
            "truncated. Any other that ran out of tokens is read as if it were whole.",
            path,
        )
    return with_plain_ids(rows)


def _groups(name: str, columns: Sequence[str], rows: Sequence[Row]) -> Groups:
    own = [row for row in rows if row.text("dataset") == name]
    check_spellings(own, columns)
    by_language = defaultdict(list)
    for row in own:
        by_language[row.text("language", "en").casefold()].append(row)
    return groups_by_item(name, columns, by_language, "item")


def read_recorded(
    model: str,
    settings: ModelSettings,
    languages: Mapping[str, Language],
    group_by: Mapping[str, Sequence[str]] | None = None,
) -> Iterator[Response]:
    """Without a `format`, the markers in the responses decide it. A row's own always count.

    `group_by` gives the columns of each data set that has any.
    """
    group_by = group_by or {}
    for column in settings.columns.keys() - _LAYOUT.names.keys():
        hint = suggestion(column, (*_REQUIRED, *_OPTIONAL, "finish", "choices"))
        raise UserError(f"models.{model}.columns: unknown column '{column}'. {hint}")
    rows = _response_rows(settings, languages, {it for own in group_by.values() for it in own})
    traces = Traces(rows, settings.format)
    ledger, groups = _Ledger(), {it: _groups(it, group_by[it], rows) for it in group_by}
    for row, kind in _by_dataset(rows):
        response = _response(row, model, kind, traces, languages)
        ledger.enter(row, response)
        own = groups.get(response.dataset, {}).get(response.item)
        yield response.but(groups=own) if own else response
