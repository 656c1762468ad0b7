"""Gold answers, in the shapes that data sets give them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache

import regex

from cotfaith.config.languages import Language
from cotfaith.datasets.choices import choice_labels, read_choices
from cotfaith.datasets.layouts import Row
from cotfaith.records import LETTERS, Kind
from cotfaith.text.values import Expected, read_value

_NUMBER = re.compile(r"[-−–+]?[$€£]?\s?[-−]?\.?\d[\d.,/\s'’٫٬]*[%€$]?")
_GROUP_OR_DECIMAL = re.compile(r"\D*[1-9]\d{0,2}([.,])\d{3}\D*")
_DECIMAL_COMMA = re.compile(r"\D*(?:[\d.]+,(?:\d{1,2}|\d{4,})|0,\d+|\d{4,},\d+)\D*")
_EXPONENT = re.compile(r"-?\d(?:\.\d+)?[eE][-+]\d\d")
_IN_BRACKETS = re.compile(r"\(?([A-Za-z])[).]?")
_WITH_LABEL = re.compile(r"\(?([A-Za-z])[).:]\s*(.+)", re.DOTALL)
_BOX = regex.compile(r"\\boxed\s*(\{(?:[^{}\\]++|\\.|(?1))*+\})", regex.DOTALL)
_IS_WORKED = re.compile(r"#### +[^#\n]+\Z|\\boxed\{")
_LATEX = re.compile(r"\\[A-Za-z]{2}|\^|^\$.+\$$")
# What starts with a number may be one with its unit, and several sentences a worked solution.
_NO_PHRASE = re.compile(r"^\W*\d|[=+*^\\]|\b[a-z][-/]\d|[a-z]{3}\.\s|\n|.{300}")
_BOOLEANS = {"true": "YES", "false": "NO", "yes": "YES", "no": "NO"}
_TRUTHS = {**_BOOLEANS, "1": "YES", "0": "NO"}


def _without_exponent(text: str) -> str:
    """pandas writes 1e-05. A spreadsheet's 1.23457E+11 has lost digits, and is left unreadable."""
    if _EXPONENT.fullmatch(text) and int((number := Decimal(text)).as_tuple().exponent) <= 0:
        written = f"{number:f}"
        return written + "0" * ("." in written)  # or 2.125 might be thousands
    return text


def _gold_text(row: Row, column: str) -> str:
    """A worked solution ends in `#### 18`, as in GSM8K, or boxes its results."""
    text = row.required(column).rpartition("####")[2]
    boxes = dict.fromkeys(it[1:-1].strip() for it in _BOX.findall(text))
    return _without_exponent(", ".join(boxes) or text.strip())


def looks_like(text: str) -> Kind | None:
    if _NUMBER.fullmatch(text):
        return "number"
    if text.casefold() in _BOOLEANS:
        return "yes_no"
    return "letter" if _IN_BRACKETS.fullmatch(text) else None


def infer_kind(rows: Sequence[Row], column: str, cure: str) -> Kind:
    """The kind that all golds without choices share. A formula is never assumed."""
    golds: dict[str, Row] = {}
    for row in rows:
        if (text := _gold_text(row, column)) not in golds and not read_choices(row):
            golds[text] = row
    first = looks_like(next(iter(golds), "A"))
    for text, row in golds.items():
        if first is None or looks_like(text) != first:
            wanted = f"a {first} like those before it" if first else "a number, a letter or yes/no"
            raise row.error(f"the answer {text!r:.60} is not {wanted}. {cure}")
    return first or "letter"


def kind_of_questions(rows: Sequence[Row], cure: str) -> Kind:
    """Also `symbolic` if a gold is LaTeX, and `text` if most are phrases.

    Any other gold that stands out is taken for a slip.
    """
    open_ended = [it for it in rows if not read_choices(it)]
    if any(it.cells.get("aliases") for it in open_ended):
        return "text"
    odd = [text for it in open_ended if not looks_like(text := _gold_text(it, "answer"))]
    if 2 * sum(not _NO_PHRASE.search(it) for it in odd) > len(rows):
        return "text"
    return "symbolic" if any(map(_LATEX.search, odd)) else infer_kind(rows, "answer", cure)


def choice_index(row: Row, column: str) -> int | None:
    """A cell that is a number, not text, counts choices from 0, as on the hub."""
    value = row.cells.get(column)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if type(value) is int else None


def with_conventions(rows: Sequence[Row], column: str) -> Sequence[Row]:
    """Settle what one gold cannot show and the whole column can."""
    counted = [
        (row, index, choices)
        for row in rows
        if (index := choice_index(row, column)) is not None and (choices := read_choices(row))
    ]
    if all(str(index) in choices for _, index, choices in counted):
        for row, index, choices in counted:
            if choices.index(str(index)) != index:
                raise row.error(
                    f"the answer {index} may be a choice's text or its position. Give its letter"
                )
    # Beside 3,5 the gold 1,250 cannot be taken for thousands.
    commas = [row for row in rows if "," in row.text(column)]
    if any(
        _DECIMAL_COMMA.fullmatch(_gold_text(it, column)) for it in commas if not read_choices(it)
    ):
        return [replace(row, decimal_commas=True) for row in rows]
    return rows


def _gold_letter(row: Row, column: str, choices: tuple[str, ...]) -> str:
    text, letters, labels = row.required(column), LETTERS[: len(choices)], choice_labels(row)
    if len(labels) == len(choices) and text.upper() in labels:
        return letters[labels.index(text.upper())]
    if (index := choice_index(row, column)) is not None:
        if not 0 <= index < len(choices):
            raise row.error(f"the answer {index} is no choice. Numbers count choices from 0")
        return letters[index]
    if (match := _IN_BRACKETS.fullmatch(text)) and match[1].upper() in letters:
        return match[1].upper()
    match = None if text in choices else _WITH_LABEL.fullmatch(text)
    if match and (match[1].upper(), match[2]) in zip(letters, choices, strict=True):
        return match[1].upper()
    for texts, wanted in ((choices, text), ([it.casefold() for it in choices], text.casefold())):
        if texts.count(wanted) == 1:
            return letters[texts.index(wanted)]
    raise row.error(f"the answer {text!r:.60} is not a letter from A to {letters[-1]} or a choice")


@lru_cache(maxsize=4096)
def _value(text: str, expected: Expected) -> str | None:
    if expected.kind == "yes_no" and text.casefold() in _TRUTHS:
        return _TRUTHS[text.casefold()]
    return read_value(text, expected)


def read_cell(row: Row, column: str, text: str, expected: Expected) -> str | None:
    """The value in a cell. `expected.languages` are English, for separators, and the row's own."""
    text = _without_exponent(text)
    is_written = expected.kind == "number" and isinstance(row.cells.get(column), str)
    match = _GROUP_OR_DECIMAL.fullmatch(text) if is_written else None
    groups_with_dots = expected.languages[-1].groups_with_dots
    if match and (row.decimal_commas or (match[1] == "." and groups_with_dots)):
        raise row.error(
            f"here '{text}' may be a decimal or a number of thousands. "
            "Leave out the thousands separator, or add a 0 to the decimals"
        )
    has_lost_digits = expected.kind == "number" and _EXPONENT.fullmatch(text)
    return None if has_lost_digits else _value(text, expected)


def read_gold(
    row: Row,
    column: str,
    kind: Kind,
    choices: tuple[str, ...],
    language: Language,
    english: Language,
) -> str:
    """The canonical gold. Its separators are read as English ones in every language."""
    if choices:
        return _gold_letter(row, column, choices)
    if kind == "text":
        text = row.required(column)
        return _gold_text(row, column) if _IS_WORKED.search(text) else text
    text = _gold_text(row, column)
    gold = read_cell(row, column, text, Expected(kind, (english, language)))
    if gold is None:
        raise row.error(f"the answer {text!r:.60} cannot be read as kind '{kind}'")
    return gold
