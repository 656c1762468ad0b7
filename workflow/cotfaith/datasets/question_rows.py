"""The rows of one file of questions, brought from their published shape into a single one.

A row then has its context in `question`, one gold in `answer`, and lists in `aliases` and
`turns`. It keeps no cell that goes unused.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from cotfaith.datasets.cells import listed, unpacked
from cotfaith.datasets.choices import CHOICE_COLUMNS, listed_options, read_choices
from cotfaith.datasets.contexts import with_context
from cotfaith.datasets.golds import looks_like
from cotfaith.datasets.grids import is_blank
from cotfaith.datasets.layouts import Layout, Row
from cotfaith.datasets.positions import with_letters
from cotfaith.datasets.question_columns import CONTEXT, DISTRACTOR, squeezed
from cotfaith.datasets.turns import is_solved_in_turns, question_and_turns
from cotfaith.hashing import digest
from cotfaith.records import LETTERS


def _with(row: Row, without: Collection[str] = (), **cells: Any) -> Row:
    kept = {column: cell for column, cell in row.cells.items() if column not in without}
    return replace(row, cells=kept | cells)


def _unnested(row: Row, layout: Layout) -> Row:
    """ARC and CommonsenseQA keep a stem and its choices under `question`."""
    if not isinstance(nested := row.cells["question"], dict):
        return row
    inner = layout.match([*nested, *(it for it in row.headers if it not in nested)])
    used = {it: key for it, key in inner.items() if it == "choices" or it.startswith(CONTEXT)}
    cells = {column: nested[key] for column, key in used.items() if key in nested}
    others = [f"question.{it}" for it in nested if it not in ("stem", *used.values())]
    row = replace(row, headers=[*row.headers, *others])
    return _with(row, question=nested.get("stem"), **cells)


def _with_one_gold(row: Row) -> Row:
    """Of several, the first. TriviaQA names a `value` and its `aliases`, and SQuAD lists `text`."""
    if (stray := row.cells.get("after answer")) and not row.decimal_commas:
        joined = f"{row.cells['answer']},{stray}"
        if isinstance(row.cells["answer"], str) and re.fullmatch(r"\W?\d{1,3},\d{3}[.\d]*", joined):
            raise row.error(
                f"the answer and the cell after it may be the one number {joined}. If so, write it "
                "without its comma. If not, move that column or remove it"
            )
    given, aliases = unpacked(row.cells["answer"]), listed(row, "aliases")
    if isinstance(given, dict) and given.keys() & {"value", "text"}:
        aliases += listed(_with(row, aliases=given.get("aliases")), "aliases")
        given = given.get("value", given.get("text"))
    # The text [1, 2] is an interval.
    is_list = isinstance(given, list) and (
        not isinstance(row.cells["answer"], str) or (given and all(type(it) is str for it in given))
    )
    if not is_list:
        given = [given if isinstance(row.cells["answer"], dict) else row.cells["answer"]]
    further = listed(_with(row, answer=given[1:]), "answer")
    answer = given[0] if given else []
    row = _with(row, aliases=aliases) if aliases or "aliases" in row.cells else row
    return _with(row, ["after answer"], answer=answer, further=further)


def _may_be_chosen(row: Row) -> bool:
    """Whether the gold is a letter, a position or a choice, and so no number of its own."""
    gold, choices = row.text("answer"), read_choices(row)
    is_position = re.fullmatch(r"\d\d?(?:\.0+)?", gold) and float(gold) <= len(choices)
    return looks_like(gold) != "number" or bool(is_position) or gold in choices


def _namesakes(rows: Sequence[Row], match: Mapping[str, str], mapped: Sequence[str]) -> list[str]:
    """Columns that have a telling header, but whose cells show that they mean something else."""
    found = []
    golds = [it for it in rows if isinstance(it.cells["answer"], str | int | float)]
    if (
        match.get("aliases") == "alias"
        and golds
        and all(looks_like(it.text("answer")) for it in golds)
    ):
        found.append("aliases")
    if match.get("question") != "messages" and all(map(is_solved_in_turns, rows)):
        found.append("messages")
    found += [
        column
        for column in match
        if column == f"{DISTRACTOR}distractors"
        and all(str(it.cells.get(column)).isdecimal() for it in rows)
    ]
    header = match.get("choices") or match.get("a", "")
    is_plain = re.search(r"option|choice|^a?$", header)
    if not is_plain and 2 * sum(map(_may_be_chosen, golds)) < len(golds):
        found += ["choices", *CHOICE_COLUMNS]
    return [it for it in found if it not in mapped]


def _with_choices(row: Row, seed: int) -> Row:
    """A list comes before columns of choices, and those before a column of wrong answers."""
    columns = [it for it in CHOICE_COLUMNS if it in row.cells]
    in_order = [it for it, wanted in zip(columns, CHOICE_COLUMNS, strict=False) if it == wanted]
    distractors = sorted(it for it in row.cells if it.startswith(DISTRACTOR))
    if not read_choices(row):
        wrong = [text for it in distractors for text in listed(row, it, is_one=it[-1] not in "sS")]
        if not wrong:
            return _with(row, columns if len(in_order) < 2 else ())
        texts = [row.required("answer"), *wrong][: len(LETTERS) + 1]
        order = sorted(range(len(texts)), key=lambda it: digest(seed, "choice", row.text("id"), it))
        row = _with(row, columns, choices=[texts[it] for it in order])
        read_choices(row)  # there may be too many
        return _with(row, answer=LETTERS[order.index(0)])
    if not is_blank(row.cells.get("choices")):
        return _with(row, [*columns, *distractors])
    if (after := len(in_order) + 1) < len(LETTERS) and row.text(CHOICE_COLUMNS[after]):
        raise row.error(f"there is a column for choice {after + 1}, but none for choice {after}")
    return _with(row, [*columns[len(in_order) :], *distractors])


def _with_listed_options(row: Row) -> Row:
    """BBH ends its `input` with them."""
    question, options = listed_options(row.text("question"))
    is_one = row.text("answer").strip("()") in [*LETTERS[: len(options)]]
    return _with(row, question=question, choices=options) if is_one else row


def settled(rows: Sequence[Row], layout: Layout, seed: int) -> list[Row]:
    match = {column: squeezed(it) for column, it in layout.match(rows[0].headers).items()}
    # AGIEval leaves `answer` empty where `label` holds a letter.
    if all(is_blank(it.cells["answer"]) for it in rows):
        rows = [_with(it, answer=it.cells.get("other answer")) for it in rows]
    elif not all(is_blank(it.cells.get("other answer")) for it in rows):
        rows = [_with(it, ["other answer"]) for it in rows]
    namesakes, done = _namesakes(rows, match, layout.required[2:]), []
    for row in (_with_one_gold(_unnested(_with(it, namesakes), layout)) for it in rows):
        question, turns = question_and_turns(row)
        done.append(_with_choices(_with(row, question=question, turns=turns), seed))
    if match.get("question") == "input" and "question" not in layout.required[2:]:
        done = [it if read_choices(it) else _with_listed_options(it) for it in done]
    first = re.search(r"[01]$", match.get("a", ""))
    return with_letters(with_context(done), first and int(first[0]))
