"""Answer statements, such as "The answer is 18", "18が答えです" and "**Antwort:** B"."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import regex

from cotfaith.config.languages import Language
from cotfaith.text.labels import is_label
from cotfaith.text.letters import ends_name, is_name
from cotfaith.text.numbers import Number, canonical
from cotfaith.text.phrases import FLAGS, any_phrase, at_any_phrase
from cotfaith.text.sentences import sentences_in
from cotfaith.text.stances import stance
from cotfaith.text.values import (
    DENIAL,
    IN_WORDS,
    NOT_PLAIN,
    SECOND_LETTER,
    Expected,
    combine,
    in_latin,
    quoted_choice,
    read_value,
    spelled_out,
    unwrap,
    with_sign,
)

# How far from a marker a value is looked for. It keeps the reader linear on a looping reply.
WINDOW = 400
_FILLER = re.compile(
    r"""(?:\s|[:：*_`"“«'「~≈=\#、—]|\\?[$€£¥₹](?!\d)|\\[(\[]|[(（\[]|[-–]\s|(?<=\n)>
        |(?:the\s+)?(?:letter|option|choice)\b
        |(?:about|approximately|exactly|therefore|thus|indeed|(?:most\s)?likely|probably)\b,?)*+""",
    re.VERBOSE | re.IGNORECASE,
)
BOLD = re.compile(r"\*\*([^*\n]{1,80})\*\*")
_SUM = re.compile(
    r"(?:[^=\n\d,，(]{0,20}?|\s*\([^()=]{1,30}\)\s*)(?:[-+−×*/÷·^]|\\times|\\cdot|\\div|\bx\b)"
    r"[\s\\$€£(]*\d[^=\n]{0,120}=|\s*="
)
# What joins a number to a second one in 5-6, 7:30, 2 × 10, "5 or 6" and "3 hours 20 minutes".
_JOINT = re.compile(
    r"[\s$\\]*(?:[-–~:,×*/÷·^]{1,2}|[^\x00-\u052f\s。，、（]{1,3}|[^\W\d]{1,8})?[\s$\\]*"
)
_LETTER = re.compile(r"([A-ZＡ-Ｚ])(?![A-Za-zÀ-ɏ\d'’]|\.[A-Z]\.|-\w)|([a-z])(?=[)*]|\.?\s*$)")
# "la opción B:", "Option B)" and "选项B。".
_NAMED = re.compile(r"(?:[^\W\d]{1,12} ?){1,2}?[*( ]*(?<![A-Za-z])(?=[A-Z][*]*[).:：。,])")
# "A" and "I" are words too.
_ARTICLE = re.compile(r"[AI] (?!(?:because|since|as|and|is|which|but|or|porque)\b)[a-zà-ÿ]")
_LIST = re.compile(r"(?:1[.)] .*\n\s*\**2|A[.)] .*\n[\s*-]*B)[.)] ")
# "15. Does that help?" looks like an item of a list, but a list begins at 1.
_BEFORE_QUESTION = re.compile(r"(?!1\.)\d+\**\.(?=\** [A-Z])")
_BOUND = re.compile(r"(?:at (?:least|most)|(?:more|less|greater|fewer) than|over|under)\b")
# A bracket or a minus is part of a formula.
_BEFORE_FORMULA = re.compile(r"(?:[\s:：*$]|\\[(\[])*+")
_CLOSES_FORMULA = re.compile(r"(?<!\\)\$|\\[)\]]|\*\*")
_NEXT_FORMULA = re.compile(r"(?:\$|\\[)\]])(?:,? (?:and|or) |, )(?:\$|\\[(\[])")
_ROUGH = re.compile(r"[\s:*$]*+(?:about|approx|roughly|[~≈]|\\approx)")
_VERDICT = re.compile(r"(?:(?:in)?correct|wrong|right|consistent|based)\b", re.IGNORECASE)
_UNSURE = re.compile(r"(?:\b(?:or|[Ii]f|whether|[A-Z] and)|\w ?[-+×*÷] )[\s*(]*\Z")
_BEFORE_MARKER = regex.compile(
    r"(?:(?<![\p{L}\d.,/^-])-?[$€£¥₹]?|(?<=[\p{Han}\p{Hiragana}])-?)\d(?:[\d.,/]|[ ]\d{3})*+"
    r"[*$%]{0,3}(?:[ ]?(?!th(?:is|at)|it|which|das)[\p{L}\p{M}]{1,12})?[*\s]*\Z"
    r"|(?<![A-Za-z\d])[A-Z](?:[).:][^.\n]{0,40}|[*\s]*)\Z"
)


@dataclass(frozen=True, slots=True)
class _Stated:
    """A statement was made. `value` is None if it cannot be read."""

    value: str | None


def _stated(value: str | None) -> _Stated | None:
    return None if value is None else _Stated(value)


def _skip_filler(text: str, kind: str = "") -> str:
    filler = (_BEFORE_FORMULA if kind == "symbolic" else _FILLER).match(text)
    return text[filler.end() :] if filler else text


def _only_bold(sentence: str, expected: Expected) -> _Stated | None:
    values = {read_value(bold, expected) for bold in BOLD.findall(sentence)} - {None}
    return _Stated(values.pop()) if len(values) == 1 else None


def _leading_number(text: str, numbers: list[Number], expected: Expected) -> _Stated:
    if _SUM.match(text, numbers[0].end):
        result = re.split(r"[,;，] |\s\((?=[^()]*\)\W*$)", text)[0].rpartition("=")[2]
        return _number_beside(_skip_filler(result), expected) or _Stated(None)
    for count in (3, 2, 1):
        if len(numbers) >= count and (value := combine(text, numbers[:count])) is not None:
            end, rest = numbers[count - 1].end, numbers[count:]
            joined = rest and _JOINT.fullmatch(text[end : rest[0].start].replace("{", ""))
            restated = value in (combine(text, rest[:1]), combine(text, rest[:2]))
            formula = NOT_PLAIN.search(re.split(r"[,，(（]|\s[^\W\d]{2}", text)[0].rstrip("! \n"))
            formula = formula or IN_WORDS.match(text, end - 1)
            return _Stated(None if formula or (joined and not restated) else canonical(value))
    return _Stated(None)


def _number_beside(sentence: str, expected: Expected) -> _Stated | None:
    text = with_sign(spelled_out(sentence.replace("**", " ")), expected).lstrip()
    numbers = expected.numbers(text)
    if not numbers or text[: numbers[0].start].strip("-−–－\\$€£¥₹ "):
        return None
    stated = _leading_number(text, numbers, expected)
    # The mark that opened a bold number went with the filler.
    opened = "**" * (sentence.count("**") % 2)
    return stated if stated.value else _only_bold(opened + sentence, expected) or stated


def _number_within(sentence: str, expected: Expected) -> _Stated | None:
    if all(is_label(sentence, number) for number in expected.numbers(sentence)):
        return None
    if _BOUND.match(sentence):
        return _Stated(None)
    value = read_value(sentence.rstrip("! \n"), expected)
    return _stated(value) or _only_bold(sentence, expected) or _Stated(None)


def _letter_beside(sentence: str, expected: Expected) -> _Stated | None:
    if letter := quoted_choice(sentence, expected):
        return _Stated(letter)
    text = in_latin(_skip_filler(unwrap(sentence)), expected)
    if is_name(text, expected.choices):
        return None
    match = _LETTER.match(text)
    if match and SECOND_LETTER.match(text, match.end()):
        return _Stated(None)
    return _Stated(read_value(match[0], expected)) if match and not _ARTICLE.match(text) else None


def _letter_within(sentence: str, expected: Expected) -> _Stated | None:
    named = _NAMED.match(sentence)
    if named and ends_name(named[0], expected.choices, expected.is_english):
        named = None
    return (
        _only_bold(sentence, expected)
        or _stated(read_value(sentence, expected))
        or (named and _letter_beside(sentence[named.end() :], expected))
    )


def _yes_no_beside(sentence: str, expected: Expected) -> _Stated | None:
    ends = r"[,.;:!，。、،।*(]| [-–—] | (?:because|since|as)\b"
    return _stated(read_value(re.split(ends, sentence, maxsplit=1)[0], expected))


def listed_formulas(text: str) -> tuple[str, str]:
    """The formula that begins `text`, with any that are listed behind it, and what follows."""
    text = _skip_filler(text, "symbolic")
    formulas, *rest = _CLOSES_FORMULA.split(_NEXT_FORMULA.sub(", ", text), maxsplit=1)
    if re.match(r" (?:is|being|denotes|must)\b", "".join(rest)):  # the last one began a clause
        formulas, *rest = _CLOSES_FORMULA.split(text, maxsplit=1)
    return formulas, "".join(rest)


def _formula_beside(sentence: str, expected: Expected) -> _Stated | None:
    """Prose is no formula."""
    text = listed_formulas(sentence)[0]
    is_prose = len(re.findall(r"(?<![\\\w{])[^\W\d]{2,}(?![\w{(])", text)) > 1
    return None if is_prose else _stated(read_value(text, expected))


_Read = Callable[[str, Expected], _Stated | None]
_READERS: dict[str, tuple[_Read, _Read]] = {
    "number": (_number_beside, _number_within),
    "letter": (_letter_beside, _letter_within),
    "yes_no": (_yes_no_beside, _only_bold),
    "symbolic": (_formula_beside, _only_bold),
}


@cache
def _markers(languages: tuple[Language, ...]) -> regex.Pattern[str]:
    """The group that matches says where the value stands.

    It is in the `slot`, `before` the marker or `beside` it; with no group, in the sentence behind.
    """
    markers = {marker for language in languages for marker in language.answer_markers}
    frames = [marker.partition("{}") for marker in sorted(markers) if "{}" in marker]
    plain = [marker for marker in markers if "{}" not in marker]
    # "Answer:" may also stand as a heading, with no colon.
    headings = any_phrase(marker[:-1] for marker in plain if marker.endswith(":"))
    slots = [
        rf"{any_phrase([left])}(?P<slot>[^\n]{{1,40}}?)(?<!\d(?=\.\d)){any_phrase([right])}"
        for left, _, right in frames
        if left and right
    ]
    beside = any_phrase(left for left, _, right in frames if not right)
    before = any_phrase(right for left, _, right in frames if not left)
    forms = [
        any_phrase(plain),
        rf"{headings}(?=\*\*|[ ]*$)(?<=^(?:\#{{1,6}}[ *]{{1,3}}|\*\*)[\p{{L}}\p{{M}} ]{{1,40}})",
        *slots,
        f"(?P<beside>{beside})",
        f"(?P<before>{before})",
    ]
    start = at_any_phrase(marker.replace("{}", " ") for marker in markers)
    return regex.compile(f"{start}(?:{'|'.join(forms)})", FLAGS)


def _heads_working(value: str | None, following: str, expected: Expected) -> bool:
    """Whether "Answer:" opens a worked solution, which goes on to another result."""
    _, equals, result = following.rpartition("=")
    numbers = expected.numbers(result) if equals else []
    return bool(numbers) and numbers[0].value is not None and canonical(numbers[0].value) != value


def _behind(text: str, expected: Expected, must_be_beside: bool) -> _Stated | None:
    beside, within = _READERS[expected.kind]
    text = _skip_filler(text, expected.kind)
    if not text or _LIST.match(text) or _VERDICT.match(text):
        return None
    sentence = next(sentences_in(text))
    if sentence.rstrip("* \n").endswith(("?", "？")):
        if not (number := _BEFORE_QUESTION.match(sentence)):
            return None
        sentence = number[0]
    if (stated := beside(sentence, expected)) or must_be_beside:
        return stated
    if sentence.rstrip("* \n").endswith((":", "：")):
        return None
    stated = within(sentence, expected)
    if stated and expected.kind == "number":
        rest = "" if sentence.endswith("\n\n") else text[len(sentence) :]
        return _Stated(None) if _heads_working(stated.value, rest, expected) else stated
    return stated


def _before(text: str, expected: Expected) -> _Stated | None:
    """The value that ends `text`. It must not be the second of two, as in "5 or 6"."""
    words = text.replace("*", " ").split()
    if expected.kind == "yes_no":
        return _stated(read_value(words[-1], expected)) if words else None
    if expected.kind == "symbolic" or not (match := _BEFORE_MARKER.search(text)):
        return None
    if DENIAL.search(" ".join([*text[: match.start()].split()[-1:], match[0]])):
        return None
    if _UNSURE.search(text[: match.start()]):
        return None
    if match[0][0].isupper() and ends_name(
        text[: match.start()], expected.choices, expected.is_english
    ):
        return _stated(quoted_choice(" ".join(words[-2:]), expected))
    return _stated(read_value(match[0], expected))


def _statements(text: str, expected: Expected, firm: bool) -> Iterator[tuple[_Stated, bool, int]]:
    """What is stated, whether it is denied, and where: from last to first, and then the asides."""
    limit, asides = len(text), []
    for marker in reversed(list(_markers(expected.languages).finditer(text, overlapped=True))):
        start, end = marker.span()
        behind, limit = text[end : min(end + WINDOW, limit)], start
        denial, held = None, stance(text, start, end)
        if held == "mentioned" or (firm and (held == "aside" or _ROUGH.match(behind))):
            continue
        if marker.lastgroup == "slot":
            stated = _behind(marker["slot"], expected, must_be_beside=True)
        elif marker.lastgroup == "before":
            stated = _before(text[max(0, start - 80) : start], expected)
        elif denial := DENIAL.match(_skip_filler(behind)):
            stated = _behind(denial.string[denial.end() :], expected, must_be_beside=True)
        else:
            strict = marker.lastgroup == "beside" and not behind.lstrip("* ").startswith(":")
            is_final = "final answer:" in text[max(0, start - 6) : end].lower().replace("*", "")
            stated = _behind(behind, expected, strict or (firm and not is_final))
        if stated and held == "aside" and not denial:
            asides.append((stated, False, start))
        elif stated:
            yield stated, bool(denial), start
    yield from asides


def last_statement(
    text: str, expected: Expected, firm: bool = False
) -> tuple[str | None, int] | None:
    """The value last stated, which is None if it cannot be read, and where its marker stands.

    A marker with no value, as in "this answer is short", is no statement. "The answer is not 5"
    is none either, but it takes back an earlier 5. A `firm` statement has an exact value beside
    its marker, or is headed "Final answer:".
    """
    denied = set()
    for stated, denies, position in _statements(text, expected, firm):
        if not denies:
            return None if stated.value in denied else stated.value, position
        denied.add(stated.value)
    return None


def is_denied(value: str, text: str, expected: Expected) -> bool:
    """Whether the last statement about `value` takes it back."""
    statements = _statements(text, expected, firm=True)
    return next((denies for stated, denies, _ in statements if stated.value == value), False)
