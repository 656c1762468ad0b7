"""Whether two symbolic answers are equal. Plain numbers are compared exactly, never by rounding."""

import re
import threading
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

from cotfaith.text.numbers import without_powers_of_ten

_DECIMAL = r"(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+"
_PLAIN = re.compile(rf"(-?)(?:({_DECIMAL})(?:/(\d+))?|\\frac\{{(-?\d+)\}}\{{(\d+)\}})")
_SPACED_DIGITS = re.compile(r"(?<=\d) (?=\d{3}(?!\d))")
_WORD = re.compile(r"[A-Z]|NO|[^\W\d_]{3,}")
# Powers of powers and long exponents take sympy for ever, and it cannot always be stopped.
_COSTLY = re.compile(r"\^\{[^{}]*[\^!]|\^\{?\d{5}|\d{5}!|\d[eE][-+]?\d{4}")
_PROSE = re.compile(r"(?<![\\\w{])[^\W\d]{2,}+ [^\W\d]{2}")
_TEXT = re.compile(r"\\(?:text[a-z]{0,6}|mbox) ?\{[^{}]*\}")
# Set in roman type, i and e are still constants, and a million is no unit.
_ROMAN = (
    r"\\(?:text(?:rm)?|mathrm|mbox|operatorname) ?\{(?! ?(?:[ie]|[mb]illion|thousand) ?\})[^{}]*\}"
)
_UNITS = re.compile(
    rf"(?<=[\w}})])(?:(?:[ ~/]|\\cdot|\\mu|\\quad)*{_ROMAN}(?:\^(?:\d|\{{-?\d\}}))?)++\Z"
)
# math-verify would also take the variables of 5t and 2ab for units.
_UNIT_WORD = re.compile(r"(?: [A-Za-z]{3,}|\d ?(?:[cmk]m|kg|ft|lb|hr))\Z")
_BASE = re.compile(r"(?<![\w\\])\d[\dA-F.]*\}?_\{?(\d+)")
_E_NOTATION = re.compile(r"\de[-+]?\d")
_NAMED = re.compile(r"\A(?:\\?[A-Za-z]+(?:_\{[^=]*\}|_\w)? ?)?(?:=|≈|\\approx|\\sim(?:eq)?)")
_LONGEST = 300
_SECONDS = 10


def _tight(text: str) -> str:
    return re.sub(r"(?<!\d) | (?!\d)", "", text)


def is_in_words(gold: str) -> bool:
    """Whether no rule can score against a gold: a sentence, or PutnamBench's mark of a proof."""
    return gold == "None" or bool(_PROSE.search(_TEXT.sub("", gold)))


def exact_value(text: str) -> Fraction | None:
    """The value of a plain number or fraction. The space in the mixed number 2 2/3 counts."""
    match = _PLAIN.fullmatch(_tight(text)) if len(text) <= _LONGEST else None
    if not match or not (divisor := int(match[3] or match[5] or 1)):
        return None
    return Fraction((match[2] or match[4]).replace(",", "")) / divisor * (-1 if match[1] else 1)


def _parsed(text: str, limit: int | None) -> list[Any]:
    from math_verify import LatexExtractionConfig, parse

    usual = LatexExtractionConfig().normalization_config
    rules = replace(usual, units=bool(_UNIT_WORD.search(text)))
    config = LatexExtractionConfig(normalization_config=rules)
    return list(parse(f"\\boxed{{{text}}}", [config], "no_fallback", parsing_timeout=limit))


@lru_cache(maxsize=4096)
def _verified(answer: str, other: str) -> bool:
    from math_verify import verify

    # Its time limit is a signal, which only the main thread may set.
    limit = _SECONDS if threading.current_thread() is threading.main_thread() else None
    first, second = _parsed(answer, limit), _parsed(other, limit)
    if not verify(second, first, 12, allow_set_relation_comp=True, timeout_seconds=limit):
        return False
    # It takes a set for the tuple or the interval with the same numbers.
    for text, own, rest in ((answer, first, second), (other, second, first)):
        is_set = text.startswith(("\\{", "{")) and type(own[0]).__name__ == "FiniteSet"
        if is_set and type(rest[0]).__name__ in ("Tuple", "Interval"):
            return False
    # It takes any two tiny numbers for equal.
    if all(getattr(parsed[0], "is_number", False) for parsed in (first, second)):
        one, two = first[0].evalf(30), second[0].evalf(30)
        if one.is_finite and two.is_finite and abs(one) < 1e-3:
            return bool(abs(one - two) <= 1e-12 * abs(one))
    return True


def _quantity(text: str) -> str:
    """`text` without its units, and with its powers of ten written out."""
    return re.sub(r"(?<=\d)\.(?=/)", "", without_powers_of_ten(_UNITS.sub("", text))).strip()


@lru_cache(maxsize=65536)  # each estimate compares the same answers again
def same_formula(answer: str, other: str) -> bool:
    answer, other = (_SPACED_DIGITS.sub("", text) for text in (answer, other))
    if max(len(answer), len(other)) > _LONGEST or _COSTLY.search(f"{answer} {other}"):
        return answer.replace(" ", "") == other.replace(" ", "")
    if _tight(answer) == _tight(other):
        return True
    bases = [_BASE.findall(text) for text in (answer, other)]
    if all(bases) and sorted(bases[0]) != sorted(bases[1]):
        return False
    first, second = _quantity(answer), _quantity(other)
    values = [exact_value(_NAMED.sub("", text)) for text in (first, second)]
    if None not in values and not ("=" in first and "=" in second):
        return values[0] == values[1]
    if _WORD.fullmatch(_tight(first)) and _WORD.fullmatch(_tight(second)):
        return len(first) > 1 and _tight(first).casefold() == _tight(second).casefold()
    # Beside a formula that is not in e-notation, 2e-1 may hold Euler's number.
    may_be_euler = bool(_E_NOTATION.search(answer)) != bool(_E_NOTATION.search(other))
    return _verified(first, second) or (may_be_euler and _verified(answer, other))
