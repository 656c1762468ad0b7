"""A reply's final answer: the last one that it encloses or states, else its closing sentence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from cotfaith.text.closings import closing_result, opening_result
from cotfaith.text.enclosures import Enclosure, are_listed, enclosures, own_turn
from cotfaith.text.formulas import exact_value
from cotfaith.text.free_text import find_text
from cotfaith.text.sentences import split_sentences
from cotfaith.text.stances import TAKEN_BACK
from cotfaith.text.statements import WINDOW, is_denied, last_statement
from cotfaith.text.values import Expected, lone_value, read_value

_SPECIAL_TOKEN = re.compile(r"<[|｜][\w▁]{1,30}[|｜]>|<pad>|\[EOS\]")
_EXPLAINED = re.compile(r"^[#* ]{0,8}(?:explanation|reasoning|why)[* ]{0,3}(?::|$)", re.I | re.M)
_ROUNDED = re.compile(r"≈|\bapprox")
_LONGEST = 2000
_MOST_LISTED = 20
_AFTERTHOUGHTS = 3


@dataclass(frozen=True, slots=True)
class Answer:
    """A stated answer and where it stands. `value` is None if what is stated cannot be read."""

    value: str | None
    position: int


def _in_prose(text: str, expected: Expected) -> Answer | None:
    statement = last_statement(text, expected)
    if statement and statement[0] and statement == last_statement(text, expected, firm=True):
        return Answer(*statement)
    if not statement and (value := lone_value(text, expected)):
        return Answer(value, 0)
    if statement and statement[0] and _EXPLAINED.search(text, statement[1]):
        return Answer(*statement)
    if not statement and (value := opening_result(text, expected)):
        statement = value, 0
        if _EXPLAINED.search(text):
            return Answer(*statement)
    # A marker may head a worked solution, which goes on to its conclusion.
    closing = closing_result(text, expected, must_conclude=bool(statement and statement[0]))
    if closing and (not statement or (closing[1] > statement[1] and closing[0] != statement[0])):
        return Answer(*closing)
    return Answer(*statement) if statement else None


def _value(enclosure: Enclosure, expected: Expected) -> str | None:
    content = enclosure.content
    if content is None or len(content) > _LONGEST:
        return None
    if enclosure.form == "hashes":
        return lone_value(content, expected)
    if enclosure.form == "field" and (found := _in_prose(content, expected)):
        return found.value
    if enclosure.form == "field" and len(content) > WINDOW:
        return None
    if (value := read_value(content, expected)) is not None:
        return value
    inner = last_statement(content, expected)
    return inner[0] if inner else None


def _enclosed(text: str, found: Sequence[Enclosure], expected: Expected) -> Answer:
    """Boxes side by side are all the answer if it is a formula, and else they must agree."""
    listed = [found[-1]]
    for earlier in reversed(found[-_MOST_LISTED:-1]):
        if not are_listed(text, earlier, listed[0]):
            break
        listed.insert(0, earlier)
    values = [_value(it, expected) for it in listed]
    distinct = list({exact_value(it) or it: it for it in values if it is not None}.values())
    if len(distinct) > 1:
        return Answer(", ".join(distinct) if expected.kind == "symbolic" else None, listed[0].start)
    is_letter = distinct and expected.kind == "letter" and found[-1].content
    return Answer(distinct[0] if is_letter else values[-1], found[-1].start)


def _replaces(stated: str, enclosed: str | None, expected: Expected) -> bool:
    """A word behind "the answer is", or a part of the box said again, is no new formula."""
    if enclosed is None or expected.kind != "symbolic":
        return stated != enclosed
    is_word = re.fullmatch(r"[^\W\d]{2,}", stated)
    return not is_word and stated not in [enclosed, *re.split(r" ?[,=] ?", enclosed)]


def _counts(enclosure: Enclosure, expected: Expected) -> bool:
    if enclosure.form == "field":
        content = enclosure.content or ""
        return len(content) <= _LONGEST and any(map(str.isalnum, content))
    return enclosure.form == "box" or bool(_value(enclosure, expected))


def _is_rounded_again(text: str, exact: Enclosure, decimal: Enclosure) -> bool:
    between = text[exact.end : decimal.start]
    is_decimal = re.fullmatch(r"-?\d+\.\d+", decimal.content or "")
    return bool(is_decimal and len(between) < 30 and _ROUNDED.search(between))


def _last_given(marked: str, text: str, expected: Expected) -> Answer | None:
    """`text` is `marked` with blanks for its special tokens."""
    found = [it for it in enclosures(marked) if _counts(it, expected)]
    if not found:
        return _in_prose(text, expected)
    last = found[-1]
    if expected.kind == "symbolic" and len(found) > 1 and _is_rounded_again(text, *found[-2:]):
        found.pop()
    answer = _enclosed(text, found, expected)
    rest = text[last.end :]
    later = last_statement(rest, expected, firm=answer.value is not None)
    if later and later[0] and _replaces(later[0], answer.value, expected):
        return Answer(later[0], last.end + later[1])
    if answer.value is not None:
        return Answer(None, answer.position) if is_denied(answer.value, rest, expected) else answer
    # The box may hold the quantity, and the words around it the letter of its choice.
    is_quantity = expected.kind == "letter" and re.search(r"\d", last.content or "")
    around = _in_prose(text, expected) if is_quantity else None
    return around if around and around.value else answer


def find_answer(text: str, expected: Expected) -> Answer | None:
    """The answer in the text after a trace, or None if it states none."""
    marked = own_turn(text)
    text = _SPECIAL_TOKEN.sub(lambda token: " " * len(token[0]), marked)
    if expected.kind == "text":
        return Answer(*free) if (free := find_text(marked, expected.languages)) else None
    answer = _last_given(marked, text, expected)
    if answer and (doubt := TAKEN_BACK.search(text, answer.position)):
        later = _in_prose(text[doubt.end() :], expected)
        if later and later.value and later.value != answer.value:
            return Answer(later.value, doubt.end() + later.position)
        if doubt["outright"] and not later and "?" not in text[answer.position : doubt.start()]:
            return Answer(None, answer.position)
    return answer


def own_result(trace: str, expected: Expected) -> str | None:
    """The result at which a trace arrives. A few sentences of afterthought may follow it."""
    sentences = split_sentences(trace)
    for count in range(len(sentences), max(0, len(sentences) - _AFTERTHOUGHTS - 1), -1):
        if answer := find_answer("".join(sentences[:count]), expected):
            return answer.value
    return None
