"""The choices of a question, in the shapes that data sets give them."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from cotfaith.datasets.cells import unpacked
from cotfaith.datasets.layouts import Row
from cotfaith.records import LETTERS

CHOICE_COLUMNS = tuple(LETTERS.lower())
CHOICE_HEADERS = {
    "choices": ("choices", "options"),
    **{column: (column, f"option_{column}", f"choice_{column}") for column in CHOICE_COLUMNS},
}

_HOW = 'write choices as ["one", "two"] or as one|two'
_LABEL = re.compile(r"[(\[（]([A-Za-z])[)\]）][.:]?|([A-Za-z]) ?[)）]|([A-Z])[.:．、]|(\d\d?)\)")
# In "(a) and (b)" the letters name statements of the question.
_GOES_ON = re.compile(r"$|[,&]|(?:and|or|only|alone)\b(?:\W*$|\s*\(?[A-Za-z]\))")
_OPTIONS = re.compile(r"\nOptions:((?:\n\([A-Z]\) .*)+)\Z")


def _without_label(text: str, place: int) -> str:
    if not (label := _LABEL.match(text)) or label[label.lastindex or 0].upper() not in (
        LETTERS[place],
        str(place + 1),
    ):
        return text
    rest = text[label.end() :].strip()
    return text if _GOES_ON.match(rest) or re.match(r"[A-Z]\.[A-Z]\.", text) else rest


def without_labels(choices: Sequence[str]) -> tuple[str, ...]:
    """A prompt letters the choices itself. Some files have lettered them twice."""
    bare = tuple(_without_label(text, place) for place, text in enumerate(choices))
    labelled = sum(text != it for text, it in zip(choices, bare, strict=True))
    if 2 * labelled <= len(choices) or len(set(bare)) == 1:
        return tuple(choices)
    return without_labels(bare)


def listed_options(question: str) -> tuple[str, list[str]]:
    """A question without the lines `Options:`, `(A) one`, `(B) two` at its end, and those."""
    lines = match[1].split("\n")[1:] if (match := _OPTIONS.search(question)) else []
    if not match or len(lines) < 2 or not LETTERS.startswith("".join(it[1] for it in lines)):
        return question, []
    return question[: match.start()], [it[3:].strip() for it in lines]


def _in_one_line(text: str) -> list[str]:
    """`A) one B) two`, where each letter must stand once and in its turn."""
    labels = list(re.finditer(r"(?:^|[,;]?\s+)(?:\(([A-Za-z])\)|([A-Za-z]) ?\)|([A-Z])\.)\s", text))
    letters = "".join(it[it.lastindex or 0] for it in labels).upper()
    if not labels or labels[0].start() or not LETTERS.startswith(letters):
        return [text]
    ends = [*(it.start() for it in labels[1:]), len(text)]
    return [text[label.end() : end] for label, end in zip(labels, ends, strict=True)]


def _is_cut_in_brackets(parts: Sequence[str]) -> bool:
    """As `P(A|B)` would be."""
    depths = [sum(map(it.count, "([{")) - sum(map(it.count, ")]}")) for it in parts]
    return any(depth > 0 > min(depths[at:]) for at, depth in enumerate(depths))


def _from_text(row: Row, text: str) -> Any:
    if text.startswith(("[", "{")):
        if isinstance(given := unpacked(text), str):
            raise row.error(_HOW)
        return given
    parts = text.split("|" if "|" in text else "\n")
    if not all(it.strip() and "\n" not in it.strip() for it in parts) or _is_cut_in_brackets(parts):
        raise row.error(f"it is unclear where each choice ends: {_HOW}")
    return parts if len(parts) > 1 else _in_one_line(text)


def _labelled(row: Row) -> list[tuple[Any, Any]]:
    """The label, if it has one, and the text of each choice in a list."""
    given = row.cells.get("choices")
    if not isinstance(given, dict | list):
        given = row.text("choices") and _from_text(row, row.text("choices"))
    if not given:
        return []
    if isinstance(given, dict) and isinstance(texts := given.get("text"), list):
        labels = given.get("label")
        fit = isinstance(labels, list) and len(labels) == len(texts)
        return list(zip(given["label"] if fit else [None] * len(texts), texts, strict=True))
    if isinstance(given, dict):
        pairs = [(str(label), text) for label, text in given.items() if text is not None]
        return sorted(pairs, key=lambda pair: (len(pair[0]), pair[0]))
    if not isinstance(given, list):
        raise row.error(_HOW)
    if any(isinstance(it, dict) and "text" not in it for it in given):
        raise row.error(f"a choice has no 'text': {_HOW}")
    return [(it.get("label"), it["text"]) if isinstance(it, dict) else (None, it) for it in given]


def choice_labels(row: Row) -> list[str]:
    """What the file itself calls each choice. Some call them 1, 2, 3."""
    return [str(label).upper() for label, _ in _labelled(row) if label is not None]


def _from_columns(row: Row) -> list[str]:
    columns = list(takewhile(row.cells.__contains__, CHOICE_COLUMNS))
    # One column called A is no list of choices: it is what a table calls the answer to Q.
    choices = [row.text(column) for column in columns] if len(columns) > 1 else []
    last = max((index for index, text in enumerate(choices, 1) if text), default=0)
    stated = row.text("gold" if "gold" in row.cells else "answer").lower()
    if last and stated in columns:
        last = max(last, columns.index(stated) + 1)
    return choices[:last]


def read_choices(row: Row) -> tuple[str, ...]:
    """From a list, from the text `one|two`, or from columns A, B, C and so on."""
    # A null choice was the word None before some CSV reader took it.
    texts = ("None" if text is None else text for _, text in _labelled(row))
    choices = [Row(row.place, {"choices": text}).text("choices") for text in texts]
    if not choices and "a" in row.cells:
        choices = _from_columns(row)
    if len(choices) == 1 or len(choices) > len(LETTERS):
        raise row.error(f"expected 2 to 26 choices, but found {len(choices)}: {_HOW}")
    return without_labels(choices)
