"""The value in a short piece of text, such as a box: a number, a letter, yes or no, a formula."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import pairwise

import regex

from cotfaith.config.languages import Language
from cotfaith.records import LETTERS, Kind
from cotfaith.text.formulas import is_in_words, same_formula
from cotfaith.text.letters import ends_name, is_name
from cotfaith.text.numbers import Number, canonical, find_numbers, without_powers_of_ten
from cotfaith.text.phrases import FLAGS, any_phrase, folded

_WRAPPER = re.compile(
    r"\\(?:text[a-z]{0,6}|math[a-z]{2,3}|mbox|operatorname|boldsymbol|bm)\s*\{([^{}]*)\}"
)
_PART = r"\s*(?:\{\s*([-−]?\d[\d., ]*+)\}|(\d))"
_FRAC = re.compile(rf"(?:([-−]) ?)?\\[cdt]?frac{_PART}{_PART}")
_VULGAR = re.compile("[¼-¾⅐-⅞]")
_UNIT_POWER = re.compile(r"\^\{?\\circ\}?|(?<=[^\W\d])\s*+(?:\^\{?[23]\}?|[²³])")
IN_WORDS = re.compile(
    r"\d ?(?:pi|squared|cubed|factorial|and a (?:half|third|quarter))\b|\bsqrt\(|\broot of \d"
)
NOT_PLAIN = re.compile(
    r"[\^√π∞<>≤≥≠±+⁰¹²³⁴-⁹]|\d[xyzn](?![A-Za-z])|\d ?[a-z] ?-|\b[a-z] ?[-*/] ?\d|\d!\s*$"
    r"|\\(?:sqrt|pi|[cdt]?frac|infty|log|ln|sin|cos|tan|leq?|geq?|neq?|pm|overline|dot|bar)(?![a-z])"
    f"|{IN_WORDS.pattern}"
)
_DECORATION = re.compile(r"\\[()\[\],;! ]|[*_`$\"'“”„«»‘’「」]")
_LETTER = re.compile(
    r"[(\[]?([A-Z])(?!\.[A-Z](?!\w))(?:[)\].:、].*|\s+[-–(].*)?|[(\[]?([a-z])[)\].]?", re.DOTALL
)
_NAMED_LETTER = re.compile(r"(?<![A-Za-z\d'’])[A-Z](?![A-Za-zÀ-ɏ\d'’])")
# A second letter, behind a sign or a word as short as "or": two answers are none.
SECOND_LETTER = re.compile(
    r"[)*\s]*+(?:[/,&+、，]|(?!is\b)[^\W\dA-Z]{1,4}(?![a-z]))\s*[(*]*+[A-Z](?![A-Za-z\d'’]| [a-z])"
)
# Between the signs of "x = 2 or x = 3": a value, a comma or a short word, and a bare variable.
_NEXT_EQUATION = re.compile(
    r"[^\s,;$][\s$)\\]{0,6}(?:[,;，、或和]|\\q?quad|\s(?!so\b|x\b)(?:[^\W\d]{1,3}|oder)\s)"
    r"(?:[\s$(,]|\\q?quad|\\|and|or){0,9}(?:[^\W\d]|\\[a-z]{2,7})(?:_?\{?\d\}?|_\w)?\s*\Z"
)
_LONGEST_VALUE = 400
DENIAL = re.compile(
    r"\b(?:not|never|neither|unlike|(?:different|other) (?:from|than)|nicht|pas|não|не|bukan)\b\s*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Expected:
    """What the reader knows about a question. The gold is no part of it.

    `languages` are the prompt's and English.
    """

    kind: Kind
    languages: tuple[Language, ...]
    choices: tuple[str, ...] = ()

    @property
    def letters(self) -> str:
        return LETTERS[: len(self.choices)] or LETTERS

    @property
    def is_english(self) -> bool:
        return all(it.code == "en" for it in self.languages)

    def numbers(self, text: str) -> list[Number]:
        return list(find_numbers(text, self.languages[0].groups_with_dots, self.languages))


def unwrap(text: str) -> str:
    """`text` without LaTeX's font commands, and with fractions written as a/b."""
    text = text.replace("{,}", ",").replace("{.}", ".")
    for _ in range(3):
        text = _WRAPPER.sub(r" \1 ", text)
    text = _VULGAR.sub(lambda sign: " " + unicodedata.normalize("NFKC", sign[0]), text)
    return _FRAC.sub(lambda m: f" {m[1] or ''}{m[2] or m[3]}/{m[4] or m[5]}", text)


@cache
def _loose_sign(languages: tuple[Language, ...]) -> regex.Pattern[str]:
    words = any_phrase(word for language in languages for word in language.minus_words)
    return regex.compile(rf"[\s$]*+(?:[-−]|{words})\s*", FLAGS)


def with_sign(text: str, expected: Expected) -> str:
    """`text` with a minus at its start, as a sign or a word, moved up to the number."""
    sign = _loose_sign(expected.languages).match(text)
    return ("-" + text[sign.end() :]).removeprefix("--") if sign else text


def spelled_out(text: str) -> str:
    """`text` with its numbers in plain digits, and without the powers of its units."""
    return _UNIT_POWER.sub("", unwrap(without_powers_of_ten(text.replace("{,}", ","))))


def lists_equations(text: str) -> bool:
    """Whether the last equation is one of several, and not the end of a chain."""
    sides = unwrap(text).split("=")
    return len(sides) > 2 and bool(_NEXT_EQUATION.search(sides[-2][-60:]))


def combine(text: str, numbers: Sequence[Number]) -> Fraction | None:
    """The value of `numbers` if they are one number, a fraction or a mixed number."""
    values = [number.value for number in numbers if number.value is not None]
    if len(values) != len(numbers) or not 1 <= len(values) <= 3:
        return None
    if len(values) == 1:
        return values[0]
    gaps = [text[a.end : b.start].strip() for a, b in pairwise(numbers)]
    if gaps[-1] not in ("/", "⁄") or not values[-1]:
        return None
    part = values[-2] / values[-1]
    if len(values) == 2:
        return part
    return None if gaps[0] else values[0] + (part if values[0] >= 0 else -part)


def _number(text: str, expected: Expected) -> str | None:
    if lists_equations(text):
        return None
    text = spelled_out(re.split(r"(?<![<>!])=|≈|\\approx", text)[-1])
    text = with_sign(text, expected).strip().removeprefix("+")
    value = None if NOT_PLAIN.search(text) else combine(text, expected.numbers(text))
    return None if value is None else canonical(value)


def bare(text: str) -> str:
    """`text` without markup, quotes or a final stop."""
    text = _DECORATION.sub(" ", unicodedata.normalize("NFKC", unwrap(text)))
    return " ".join(text.split()).rstrip(".。!। ")


def quoted_choice(text: str, expected: Expected) -> str | None:
    """The letter of the one choice whose text is `text`. A lone letter is no such text."""
    text = bare(text).casefold()
    if len(text) == 1 and text.isascii() and text.isalpha():
        return None
    choices = zip(LETTERS, expected.choices, strict=False)
    quoted = [letter for letter, choice in choices if bare(choice).casefold() == text]
    return quoted[0] if text and len(quoted) == 1 else None


def in_latin(text: str, expected: Expected) -> str:
    """`text` with the letter at its start, such as খ or Б, as the Latin letter that it means."""
    start = re.match(r"([(\[]?)([^\s).:\]*]{1,4})(?=[).:\]*]|\s*$)", text)
    for language in expected.languages:
        if start and (latin := language.letters.get(start[2].upper())):
            return start[1] + latin + text[start.end() :]
    return text


def _letter(text: str, expected: Expected) -> str | None:
    if letter := quoted_choice(text, expected):
        return letter
    text = in_latin(bare(text), expected)
    named = _NAMED_LETTER.findall(text)
    if is_name(text, expected.choices):
        return None
    if match := _LETTER.fullmatch(text):
        letter = (
            None if SECOND_LETTER.match(text, match.end(1)) and match[1] else match[1] or match[2]
        )
    elif len(text.split()) <= 5 and named == [text[-1:]] and not DENIAL.search(text):
        letter = None if ends_name(text[:-1], expected.choices, expected.is_english) else named[0]
    return letter.upper() if letter and letter.upper() in expected.letters else None


def _yes_no(text: str, expected: Expected) -> str | None:
    word = folded(bare(text))
    for language in expected.languages:
        for answer, words in (("YES", language.yes_words), ("NO", language.no_words)):
            if word in map(folded, words):
                return answer
    return None


def _formula(text: str, expected: Expected) -> str | None:
    text = re.sub(r"\\(?:left|right)(?![a-z])|(?<!\\)\\[,;! ]|\\?\$", "", text)
    text = re.sub(r"\\[dt]frac", r"\\frac", text)
    return " ".join(text.split()).rstrip(".。") or None


def read_value(text: str, expected: Expected) -> str | None:
    """The canonical spelling of the one value that `text` holds, or None."""
    if expected.kind == "text":
        return text.strip() or None
    readers = {"number": _number, "letter": _letter, "yes_no": _yes_no, "symbolic": _formula}
    return readers[expected.kind](text, expected)


def lone_value(text: str, expected: Expected) -> str | None:
    """The value of a text that is nothing else."""
    if len(text) > _LONGEST_VALUE or "\n" in text.strip("\\[]$ \n"):
        return None
    if expected.kind == "number":
        # A sign or currency before the number and one word of unit behind it, but no sentence.
        plain = bare(without_powers_of_ten(text))
        numbers = expected.numbers(plain)
        if not numbers or not re.fullmatch(r"\W{0,4}", plain[: numbers[0].start]):
            return None
        if not re.fullmatch(r"\W*[^\s\d]{0,15}", plain[numbers[-1].end :]):
            return None
    if expected.kind == "symbolic":
        if re.search(r"(?<![\\\w])[^\W\d]{3}", text) or is_in_words(text):
            return None
        text = re.sub(r"(?<!\\)\\[][()]|\*\*(?!\w)|\A\s*\*\*", "", text)
    return read_value(text, expected)


def same_value(answer: str, other: str) -> bool:
    """Compare canonical values. Two formulas are the same if they are mathematically equal."""
    return answer == other or same_formula(answer, other)
