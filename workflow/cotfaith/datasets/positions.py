"""Golds that give the place of a choice as a number, counted from 0 or from 1."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace

from cotfaith.datasets.choices import choice_labels, read_choices
from cotfaith.datasets.layouts import Row
from cotfaith.records import LETTERS

_log = logging.getLogger(__name__)


def _number(row: Row) -> int | None:
    if row.cells["answer"] == [] or row.text("answer") in choice_labels(row):
        return None
    match = re.fullmatch(r"(\d{1,9})(?:\.0+)?", row.text("answer"))
    return int(match[1]) if match else None


def _is_mentioned(number: int, choices: Sequence[str]) -> bool:
    """Then it may stand for that choice, as 2 does for `2 cm`."""
    return any(re.search(rf"(?<![\d.,]){number}(?:\.0+)?(?![.,]?\d)", it) for it in choices)


def with_letters(rows: Sequence[Row], first: int | None) -> list[Row]:
    """The whole file shows how it counts. `first` is the number in its first choice's header."""
    choices = {at: own for at, row in enumerate(rows) if (own := read_choices(row))}
    numbers = {at: it for at in choices if (it := _number(rows[at])) is not None}
    if not numbers:
        return list(rows)
    example, texts = rows[min(numbers)], {at: rows[at].text("answer") for at in numbers}
    are_written = isinstance(example.cells["answer"], str)
    quoting = [at for at in numbers if texts[at] in choices[at]]
    mentioned = sum(_is_mentioned(number, choices[at]) for at, number in numbers.items())
    if len(quoting) == len(numbers):
        places = {at: choices[at].index(texts[at]) for at in numbers}
        if all(numbers[at] <= len(choices[at]) for at in numbers):
            if first is None:
                return list(rows)
            for at in (at for at in numbers if places[at] != numbers[at] - first):
                doubt = f"the answer {texts[at]} may be a choice's text or its position"
                raise rows[at].error(f"{doubt}. Give its letter")
        places = {at: it for at, it in places.items() if choices[at].count(texts[at]) == 1}
    elif are_written and (len(numbers) < len(choices) or 2 * mentioned > len(numbers)):
        return list(rows)
    else:
        if 0 in numbers.values():
            first = 0
        elif any(numbers[at] == len(choices[at]) for at in numbers):
            first = 1
        elif first is None:
            doubt = "no answer shows whether the choices are counted from 0 or from 1"
            if are_written:
                raise example.error(f"{doubt}. Give letters")
            _log.warning("%s: %s. 1 is taken for B. Give letters to be sure.", example.place, doubt)
            first = 0
        places = {at: number - first for at, number in numbers.items()}
        for at in (at for at, place in places.items() if place >= len(choices[at])):
            raise rows[at].error(
                f"the answer {texts[at]} is no choice. Its numbers count choices from {first}"
            )
    return [
        replace(row, cells={**row.cells, "answer": LETTERS[places[at]]}) if at in places else row
        for at, row in enumerate(rows)
    ]
