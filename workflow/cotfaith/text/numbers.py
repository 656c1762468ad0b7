"""Numbers as models write them, in any digit script and separator convention, read exactly."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from cotfaith.config.languages import Language
from cotfaith.text.scales import Scales, scales_of

# Python refuses to convert thousands of digits, and a looping model writes that many.
_MOST_DIGITS = 200

_COMMA = r",(?:\\!)?|\{,\}|٬"
_POINT = r"\.|\{\.\}|．|٫"
_GAP = r"[ \u00a0\u202f\u2009'’~]|\\[,;:! ]|\{\\,\}"
_NUMBER = re.compile(
    rf"""
    (?=[-−–－.\d])  # most characters can begin no number, and this says so in one step
    (?P<sign>(?<![\dA-Za-z)\]}}%-])[-−–－](?:(?:\\?\$|[€£¥₹])[ ]?)?)?
    (?P<digits>
        (?P<spaced>(?!0)\d{{1,3}}(?:(?:{_GAP})\d{{3}}(?!\d))++)(?:(?:{_POINT}|{_COMMA})\d+)?
      | \d++(?:(?:{_POINT}|{_COMMA})\d++)*+
      | (?<![\w.)\]}}])\.\d++
    )
    """,
    re.VERBOSE,
)
_DIGIT = re.compile(r"\d")
_LONGEST_LEAD = len(r"-\$ .")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺−", "0123456789-+-")
_MANTISSA = r"(?<![\d.,^_])(?P<mantissa>\d{1,20}+(?:[.,]\d{1,20}+)?|\.\d{1,20}+)"
_POWER = r"[-−+]?0?\d{1,2}+(?![.,]?\d)"
_SCIENTIFIC = re.compile(
    rf"""{_MANTISSA}(?:[eE](?P<e>{_POWER})
          | (?:\s|\\[,;! ]){{0,3}}(?:[×x*·⋅]|\\times|\\cdot)(?:\s|\\[,;! ]){{0,3}}10
            (?:(?:\^|\*\*)(?P<caret>{_POWER}|[{{(][ ]?{_POWER}[ ]?[)}}])
              |(?P<raised>[⁻⁺]?[⁰¹²³⁴-⁹]{{1,2}}+)))
      | (?<![\d.,^_])10\^(?P<bare>{_POWER}|\{{{_POWER}\}})""",
    re.VERBOSE,
)
_MOST_SCALE_WORDS = 8
_SEPARATOR = re.compile(r"(\D+)")


@dataclass(frozen=True, slots=True)
class Number:
    """A number in a text. The span leaves out the sign. `1,2,3` and its like have no value."""

    start: int
    end: int
    value: Fraction | None


def _well_grouped(groups: list[str]) -> bool:
    """Threes, or the twos and a final three of South Asia."""
    head, *middle, last = groups
    sizes = {len(group) for group in middle}
    return len(head) <= 3 and int(head[0]) != 0 and len(last) == 3 and sizes in (set(), {2}, {3})


def _magnitude(digits: str, groups_with_dots: bool) -> Fraction | None:
    parts = _SEPARATOR.split(digits)
    groups = [parts[0] or "0", *parts[2::2]]
    marks = ["." if re.fullmatch(_POINT, mark) else "," for mark in parts[1::2]]
    if len(marks) == 1:
        groups_thousands = marks[0] == "," or (groups_with_dots and parts[1] != "٫")
        has_decimals = not (groups_thousands and _well_grouped(groups))
    else:
        has_decimals = marks[-1] != marks[0]
        whole = groups[:-1] if has_decimals else groups
        if len(set(marks[:-1])) > 1 or not _well_grouped(whole):
            return None
    return Fraction(int("".join(groups)), 10 ** len(groups[-1]) if has_decimals else 1)


@lru_cache(maxsize=1024)
def _whole(digits: str) -> Fraction:
    return Fraction(int(digits))


def _size(match: re.Match[str], groups_with_dots: bool) -> Fraction | None:
    if len(match["digits"]) > _MOST_DIGITS:
        return None
    if match["digits"].isdecimal():
        return _whole(match["digits"])
    if spaced := match["spaced"]:
        decimals = _SEPARATOR.sub("", match["digits"][len(spaced) :])
        return Fraction(int(_SEPARATOR.sub("", spaced) + decimals), 10 ** len(decimals))
    return _magnitude(match["digits"], groups_with_dots)


def _scaled(
    text: str, match: re.Match[str], groups_with_dots: bool, scales: Scales
) -> tuple[Fraction | None, int]:
    """The size and the end of a number that may go on as in 1亿2千5百万 or 1 lakh 20 thousand."""
    size, end = _size(match, groups_with_dots), match.end()
    if size is None:
        return None, end
    start = match.start("digits")
    is_money = text[max(0, start - 1) : start] in ("$", "€", "£", "¥", "₹")
    if not scales.after(text, end, is_money):
        return size, end
    terms, last = [size], 0
    for _ in range(_MOST_SCALE_WORDS):
        if not (scale := scales.after(text, end, is_money)):
            break
        last, end = scale
        if not last:
            return None, end
        term = terms.pop()
        while terms and terms[-1] < last:
            term += terms.pop()
        terms.append(term * last)
        spaced = text[end : end + 1] == " "
        more = _NUMBER.match(text, end + spaced)
        rest = _size(more, groups_with_dots) if more and not more["sign"] else None
        if not more or rest is None:
            continue
        if next_scale := scales.after(text, more.end(), is_money):
            if next_scale[0] == last:
                break
        elif rest >= last or (spaced and (rest < 100 or text[end - 1] not in "만억천")):
            break
        elif rest < 10:
            return None, more.end()  # 1万5 is 15000 in Chinese and 10005 in Japanese
        terms.append(rest)
        end = more.end()
    return sum(terms[1:], terms[0]), end


def find_numbers(
    text: str, groups_with_dots: bool = False, languages: tuple[Language, ...] = ()
) -> Iterator[Number]:
    """`languages` give the scale words, such as million. 万 and its like need none."""
    scales, done = scales_of(languages), 0
    while digit := _DIGIT.search(text, done):  # far quicker to find than a whole number
        match = _NUMBER.search(text, max(done, digit.start() - _LONGEST_LEAD))
        assert match
        start = match.start("digits")
        size, end = _scaled(text, match, groups_with_dots, scales)
        if size is not None and (scale := scales.before(text, done, start)):
            size, start = size * scale[0] if scale[0] else None, scale[1]
        yield Number(start, end, -size if size and match["sign"] else size)
        done = end


def decimal_places(value: Fraction) -> int | None:
    """How many decimals write `value` exactly, or None if they never end."""
    for places in range(value.denominator.bit_length()):
        if 10**places % value.denominator == 0:
            return places
    return None


def canonical(value: Fraction) -> str:
    """The one spelling of a value, so that equal numbers are equal strings: 2125, -3.5, 8/3."""
    places = value.denominator != 1 and decimal_places(value)
    if not places:
        return str(value)
    digits = str(abs(value * 10**places)).zfill(places + 1)
    return f"{'-' if value < 0 else ''}{digits[:-places]}.{digits[-places:]}"


def without_powers_of_ten(text: str) -> str:
    """`text` with 4.5e3 and 4.5 × 10^3 written as 4500."""

    def written(match: re.Match[str]) -> str:
        power = int(match[match.lastgroup or 0].translate(_RAISED).strip("{( )}"))
        value = Fraction((match["mantissa"] or "1").replace(",", ".")) * Fraction(10) ** power
        # One more 0 keeps 2.125 from being thousands where dots group them.
        return canonical(value) + "0" * (decimal_places(value) == 3)

    return _SCIENTIFIC.sub(written, text)


def rewrite(written: str, old: Fraction, new: Fraction) -> str | None:
    """`written` with its digits changed to mean `new`, or None if its shape cannot hold that."""
    digits = [char for char in written if char.isdecimal()]
    count = int("".join(digits))
    scaled = abs(new * count / old) if old else abs(new) * 10 ** (len(digits) - 1)
    if scaled.denominator != 1 or len(str(scaled)) != len(str(count)) > 1:
        return None
    if len(str(scaled)) > len(digits):
        return None
    zero = ord(digits[0]) - unicodedata.decimal(digits[0])
    fresh = iter(str(scaled).zfill(len(digits)))
    return "".join(chr(zero + int(next(fresh))) if char.isdecimal() else char for char in written)
