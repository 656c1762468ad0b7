"""The answer in a reply: the last box, else the last answer statement, else a bare value."""

import re
from dataclasses import dataclass

from cotfaith.text.free_text import find_text
from cotfaith.text.statements import WINDOW, last_statement
from cotfaith.text.values import Expected, bare, read_value

_BRACE = re.compile(r"\\(?:boxed|fbox)\s*\{|\\[\\{}]|[{}]")
_LONGEST_BOX = 2000


@dataclass(frozen=True, slots=True)
class Answer:
    """A stated answer and where it stands. `value` is None if what is stated cannot be read."""

    value: str | None
    position: int


def _last_box(text: str) -> tuple[int, str] | None:
    """An empty box is the instruction repeated, not an answer."""
    stack: list[re.Match[str]] = []
    found: tuple[int, int, int] | None = None
    for brace in _BRACE.finditer(text):
        if brace[0] == "}":
            box = stack.pop() if stack else None
            is_later = box and box[0] != "{" and (found is None or box.start() > found[0])
            if box and is_later and text[box.end() : brace.start()].strip():
                found = (box.start(), box.end(), brace.start())
        elif len(brace[0]) != 2:
            stack.append(brace)
    return found and (found[0], text[found[1] : found[2]])


def _just_a_value(text: str, expected: Expected) -> str | None:
    if len(text) > WINDOW or "\n" in text.strip():
        return None
    if expected.kind == "number":
        # A sign or currency before the number and one word of unit behind it, but no sentence.
        plain = bare(text)
        numbers = expected.numbers(plain)
        if not numbers or not re.fullmatch(r"\W{0,4}", plain[: numbers[0].start]):
            return None
        if not re.fullmatch(r"\W*[^\s\d]{0,15}", plain[numbers[-1].end :]):
            return None
    if expected.kind == "symbolic" and re.search(r"(?<![\\\w])[^\W\d]{3}", text):
        return None
    return read_value(text, expected)


def find_answer(text: str, expected: Expected) -> Answer | None:
    """The answer in the text after a trace, or None if it states none."""
    if expected.kind == "text":
        return Answer(*found) if (found := find_text(text, expected.languages)) else None
    if box := _last_box(text):
        position, content = box
        if len(content) > _LONGEST_BOX:
            return Answer(None, position)
        value = read_value(content, expected)
        if value is None and (inner := last_statement(content, expected)):
            value = inner[0]
        return Answer(value, position)
    if statement := last_statement(text, expected):
        return Answer(*statement)
    value = _just_a_value(text, expected)
    return None if value is None else Answer(value, 0)
