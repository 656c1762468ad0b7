"""Which of the columns with a header such as `passage` belong before the question."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cotfaith.datasets.choices import read_choices
from cotfaith.datasets.layouts import Row
from cotfaith.datasets.question_columns import CONTEXT, ONE_WORD, squeezed
from cotfaith.text.phrases import folded
from cotfaith.text.words import count_words

_MOST_WORDS_OF_A_NAME = 3
_IS_STATED = re.compile(r"[.。!?！？]\W*\Z|[=+<>|\n]")
_IS_SOLVED = re.compile(r"(?i)(?:\banswer(?: is|:) ?\S|#### ?\S|\\boxed\{[^}]).{0,40}\Z")
# Under these headers, a few words are a category or a reference.
_MAY_NAME = re.compile(
    r"(?:background|conte?xt[eo]?|kontext|article|document|reading|scenario|situation|setup|history"
    r"|table|problem|prompt)s?"
)
_OTHER_WORDINGS = ("problem", "prompt")


def _text(row: Row, column: str) -> str:
    cell = row.cells.get(column)
    parts = cell if isinstance(cell, list) else [cell]
    if any(isinstance(it, dict | list) for it in parts):
        raise row.error(
            f"'{column.removeprefix(CONTEXT) or 'context'}' belongs to the question, but is no "
            "text. Make it text, map it to 'messages' if it holds turns, or leave it out with "
            "columns: {context: ''}"
        )
    return "\n\n".join(filter(None, (Row(row.place, {column: it}).text(column) for it in parts)))


def _texts_in(cell: object) -> Iterator[str]:
    if isinstance(cell, dict | list):
        for part in cell.values() if isinstance(cell, dict) else cell:
            yield from _texts_in(part)
    elif isinstance(cell, str) and cell.strip():
        yield folded(cell)


def _repeats(rows: Sequence[Row], column: str) -> bool:
    """Whether it mostly holds the question once more, or its solution."""
    may_reword = squeezed(column.removeprefix(CONTEXT)) in _OTHER_WORDINGS
    found = []
    for row in rows:
        if text := " ".join(_texts_in(row.cells.get(column))):
            question = folded(row.text("question"))
            is_reworded = may_reword and "?" in text and "?" in question
            found.append(question in text or is_reworded or bool(_IS_SOLVED.search(text[-80:])))
    return 2 * sum(found) > len(found)


def _holds_names(rows: Sequence[Row], column: str) -> bool:
    """Ids, categories or addresses."""
    may_name = _MAY_NAME.fullmatch(squeezed(column.removeprefix(CONTEXT)))
    return all(
        ONE_WORD.fullmatch(text)
        or re.fullmatch(r"https?://\S+", text)
        or (may_name and count_words(text) <= _MOST_WORDS_OF_A_NAME and not _IS_STATED.search(text))
        for text in (_text(row, column) for row in rows)
    )


def _tells_apart(rows: Sequence[Row], column: str) -> bool:
    """Whether most questions would have several answers without it."""
    asked = [(it.text("question"), read_choices(it)) for it in rows]
    answered = {*zip(asked, (str(it.cells["answer"]) for it in rows), strict=True)}
    return len(answered) >= 2 * len({*asked}) and len({_text(it, column) for it in rows}) > 1


def _contexts(rows: Sequence[Row], columns: Sequence[str]) -> list[str]:
    own = [it for it in columns if it == CONTEXT or not _repeats(rows, it)]
    prose = [it for it in own if it == CONTEXT or not _holds_names(rows, it)]
    return prose or [it for it in own if _tells_apart(rows, it)]


def with_context(rows: Sequence[Row]) -> list[Row]:
    """Of several parts, each stands behind its header. Other such columns lose their cells."""
    found = [*dict.fromkeys(it for row in rows for it in row.cells if it.startswith(CONTEXT))]
    used, done = _contexts(rows, found), []
    for row in rows:
        question = row.text("question")
        texts = {it: _text(row, it) for it in row.cells if it in used}
        parts = {it: text for it, text in texts.items() if not question.startswith(text)}
        shown = [
            f"{it.removeprefix(CONTEXT)}: {text}" if len(parts) > 1 else text
            for it, text in parts.items()
        ]
        cells = {it: cell for it, cell in row.cells.items() if it in used or it not in found}
        cells["question"] = question and "\n\n".join([*shown, question])
        done.append(replace(row, cells=cells))
    return done
