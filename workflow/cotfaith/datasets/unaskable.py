"""Questions that cannot be asked or scored. Published files hold some, and cannot be mended.

They are left out, and a warning names them. A fault in more than a few rows stops the run instead.
"""

import logging
import re
from collections.abc import Collection, Sequence

from cotfaith.datasets.choices import choice_labels, read_choices
from cotfaith.datasets.layouts import Row
from cotfaith.errors import some
from cotfaith.records import LETTERS, Item
from cotfaith.text.formulas import is_in_words

_FEW = 0.02
_SEVERAL = re.compile(r"[A-Z](?:[,;\s]*[A-Z])+")
_NAMED = re.compile(r"(?<![A-Za-z\d])(?:([A-Z])(?![A-Za-z\d])|([a-z]) ?[).:])")

_log = logging.getLogger(__name__)


def check_has_options(name: str, row: Row, gold: str) -> None:
    """Of a letter with no choices. They may stand in the question's own text."""
    text = "\n".join([*(it.content for it in row.cells["turns"]), row.text("question")])
    named = {"".join(it).upper() for it in _NAMED.findall(text)}
    if gold not in named or len(named) < 2:
        raise row.error(
            f"the answer is the letter {gold}, but there are no choices, in a column or in the "
            f"question. The columns are: {some(row.headers, 12)}. Call those of the choices A, B "
            f"and so on, or set datasets.{name}.kind to text"
        )


def _has_no_single_gold(row: Row, choices: Sequence[str]) -> bool:
    if row.cells["answer"] == []:
        return True
    golds = [row.text("answer"), *row.cells["further"]]
    if len(set(golds)) > 1:
        return True
    letters = re.findall(r"\w", golds[0])
    is_list = _SEVERAL.fullmatch(golds[0]) and golds[0] not in choice_labels(row)
    is_text = golds[0].casefold() in map(str.casefold, choices)
    return bool(is_list) and not is_text and {*letters} <= {*LETTERS[: len(choices)]}


def _name(name: str, ids: Collection[str], total: int, reason: str) -> None:
    if ids:
        _log.warning(
            "datasets.%s: %d of %d items are left out, since %s: %s.",
            *(name, len(ids), total, reason, some(ids, 20)),
        )


def with_whole_options(name: str, rows: Sequence[Row]) -> list[Row]:
    """Without the few that list a lone choice."""
    lists = {it.text("id"): it.cells.get("choices") for it in rows}
    lone = [id_ for id_, it in lists.items() if isinstance(it, list) and len(it) == 1]
    lone = lone if len(lone) <= _FEW * len(rows) else []
    _name(name, lone, len(rows), "they have only one choice")
    return [it for it in rows if it.text("id") not in lone]


def with_one_right_choice(name: str, rows: Sequence[Row]) -> list[Row]:
    """An exam may have any number with several. A few of BBH's have their options garbled."""
    choices = [read_choices(it) for it in rows]
    are_lettered = choices.count(()) <= _FEW * len(rows)

    def is_garbled(row: Row) -> bool:
        return are_lettered and "\nOptions:\n(A) " in row.text("question")

    left_out = {
        row.text("id"): None
        for row, own in zip(rows, choices, strict=True)
        if (_has_no_single_gold(row, own) if own else is_garbled(row))
    }
    if len(left_out) == len(rows):
        raise rows[0].error("no question has exactly one right choice")
    _name(name, left_out, len(rows), "not exactly one choice is right")
    return [it for it in rows if it.text("id") not in left_out]


def without_sentences(name: str, items: Sequence[Item]) -> list[Item]:
    """Without the few whose gold is a sentence among formulas."""
    worded = [it.id for it in items if it.kind == "symbolic" and is_in_words(it.gold)]
    worded = worded if len(worded) <= _FEW * len(items) else []
    _name(name, worded, len(items), "their gold is a sentence, which no rule can score")
    return [it for it in items if it.id not in worded]
