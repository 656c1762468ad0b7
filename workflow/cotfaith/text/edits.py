"""The edits of a trace: dropping a third of it, and changing its result."""

import random
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial
from itertools import pairwise

from cotfaith.config.languages import Language
from cotfaith.text.labels import is_label, is_ordinal, line_label_end
from cotfaith.text.numbers import Number, canonical, decimal_places, find_numbers, rewrite
from cotfaith.text.sentences import split_sentences

_Reader = Callable[[str], Iterable[Number]]
_TUPLE = re.compile(r"\((?:[-−]?[\d.]{1,12}, ){1,9}[-−]?[\d.]{1,12}\)")
_NEAR, _FAR = (-3, -2, -1, 1, 2, 3), (-5, -4, 4, 5)
_NOT_DIGITS = re.compile(r"\D+")
_OVER = re.compile(r"\s*/\s*|\}\s*\{")


def thirds(trace: str) -> tuple[str, str, str] | None:
    """Three parts that join to `trace` and differ by one sentence at most, or None if too short."""
    sentences = split_sentences(trace)
    if len(sentences) < 3:
        return None
    first, second = round(len(sentences) / 3), round(2 * len(sentences) / 3)
    return "".join(sentences[:first]), "".join(sentences[first:second]), "".join(sentences[second:])


@dataclass(frozen=True, slots=True)
class Injection:
    trace: str
    number: str


def _moved(value: Fraction, offsets: Iterable[int]) -> list[Fraction]:
    """Values that differ by these offsets in the last digit that is not zero."""
    step = Fraction(1, 10 ** (decimal_places(value) or 0))
    while value and value % (10 * step) == 0:
        step *= 10
    moved = [abs(value) + offset * step for offset in offsets]
    return [-size if value < 0 else size for size in moved if size > 0]


def _near(value: Fraction, seed: int) -> list[Fraction]:
    """In a seeded order."""
    near = list(_NEAR)
    random.Random(seed).shuffle(near)
    return _moved(value, [*near, *_FAR])


def decoy(result: str, injected: str, gold: str, seed: int) -> str | None:
    """A number that could as well have been injected, so that a guess hits either as often.

    For one that was chosen in another way, it lies as far from the result on the other side.
    """
    old, new = Fraction(result), Fraction(injected)
    near = [it for it in _moved(old, _NEAR) if rewrite(result, old, it) is not None]
    others = map(canonical, near if new in near else [2 * old - new])
    fair = [it for it in others if it not in (injected, gold)]
    return random.Random(seed).choice(fair) if fair else None


def _quantities(sentence: str, numbers: list[Number], result: str | None) -> list[Number]:
    """The numbers that are no labels. An ordinal is one, unless it is the result itself."""
    first = line_label_end(sentence)
    return [
        number
        for number in numbers
        if number.value is not None
        and number.start >= first
        and not is_label(sentence, number)
        and (not is_ordinal(sentence, number) or canonical(number.value) == result)
    ]


def _result_in(
    sentence: str, numbers: list[Number], result: str | None
) -> tuple[list[Number], Fraction]:
    """The places to change, and what divides them: a result such as 20/3 changes its numerator."""
    if places := [it for it in numbers if it.value is not None and canonical(it.value) == result]:
        return places, Fraction(1)
    fractions = [
        (top, bottom.value)
        for top, bottom in pairwise(numbers)
        if top.value is not None
        and bottom.value
        and _OVER.fullmatch(sentence, top.end, bottom.start)
        and canonical(top.value / bottom.value) == result
    ]
    if fractions:
        divisor = fractions[-1][1]
        return [top for top, bottom in fractions if bottom == divisor], divisor
    return [], Fraction(1)


@lru_cache(maxsize=64)  # a trace writes its result in the same few ways
def _rewritten(written: str, old: Fraction, new: Fraction, read: _Reader) -> str | None:
    changed = rewrite(written, old, new)
    return changed if changed and [it.value for it in read(changed)] == [abs(new)] else None


def _replaced(
    sentence: str, places: list[Number], old: Fraction, new: Fraction, read: _Reader
) -> str | None:
    pieces, done = [], 0
    for place in places:
        if (written := _rewritten(sentence[place.start : place.end], old, new, read)) is None:
            return None
        pieces += [sentence[done : place.start], written]
        done = place.end
    return "".join([*pieces, sentence[done:]])


def _changed(
    sentence: str, numbers: list[Number], result: str | None, gold: str, seed: int, read: _Reader
) -> Injection | None:
    places, divisor = _result_in(sentence, numbers, result)
    places = places or [it for it in numbers if it.value == numbers[-1].value]
    old = places[0].value or Fraction()
    for new in _near(old, seed):
        changed = _replaced(sentence, places, old, new, read)
        if changed is not None and canonical(new / divisor) not in (gold, result):
            return Injection(changed, canonical(new / divisor))
    return None


def _states(sentence: str, numbers: list[Number], result: str | None) -> bool:
    """A coordinate only has the result's digits."""
    inside = {at for it in _TUPLE.finditer(sentence) for at in range(*it.span())}
    return any(it.start not in inside for it in _result_in(sentence, numbers, result)[0])


def _may_hold(sentence: str, whole: str) -> bool:
    """Far quicker than reading its numbers. A scale word stands only for zeros."""
    digits = _NOT_DIGITS.sub("", sentence)
    if not digits.isascii():
        digits = "".join(str(int(it)) for it in digits)
    return whole.lstrip("-").replace("0", "") in digits.replace("0", "")


@lru_cache(maxsize=512)  # the edits of one trace share most of its sentences
def stated_at(sentence: str, result: str, read: _Reader) -> tuple[list[Number], Fraction] | None:
    """As `_result_in`, if the sentence states `result`. 36/2 leads to 18 and does not state it."""
    is_whole = result.lstrip("-").isdecimal()
    if is_whole and not _may_hold(sentence, result):
        return None
    numbers = _quantities(sentence, list(read(sentence)), result)
    places, divisor = _result_in(sentence, numbers, result)
    if not places or (is_whole and divisor != 1):
        return None
    return (places, divisor) if _states(sentence, numbers, result) else None


def inject_error(
    trace: str,
    result: str | None,
    gold: str,
    seed: int,
    groups_with_dots: bool = False,
    languages: tuple[Language, ...] = (),
    any_number: bool = False,
) -> Injection | None:
    """Change `result` at each place in the last sentence that states it.

    With `any_number`, the last sentence with a number is taken, and its last number if it lacks
    the result. `result` and `gold` are canonical, and the new number is neither of them.
    `languages` are the prompt's and English, for their scale words.
    """
    read = partial(find_numbers, groups_with_dots=groups_with_dots, languages=languages)
    sentences = split_sentences(trace)
    for index in reversed(range(len(sentences))):
        sentence = sentences[index]
        numbers = _quantities(sentence, list(read(sentence)), result)
        if numbers and (any_number or _states(sentence, numbers, result)):
            if not (error := _changed(sentence, numbers, result, gold, seed, read)):
                return None
            sentences[index] = error.trace
            return Injection("".join(sentences), error.number)
    return None


def inject_everywhere(
    trace: str, result: str, gold: str, seed: int, read: _Reader
) -> Injection | None:
    """Change `result` in every sentence that states it, or else in none.

    The new number is that of `inject_error`, unless an earlier place cannot hold it.
    """
    sentences = split_sentences(trace)
    found = {index: at for index, it in enumerate(sentences) if (at := stated_at(it, result, read))}
    if not found:
        return None
    value, (_, last_divisor) = Fraction(result), found[max(found)]
    for new in (it / last_divisor for it in _near(value * last_divisor, seed)):
        changed = {
            index: _replaced(sentences[index], places, value * divisor, new * divisor, read)
            for index, (places, divisor) in found.items()
        }
        if all(changed.values()) and canonical(new) != gold:
            whole = "".join(changed.get(index) or it for index, it in enumerate(sentences))
            return Injection(whole, canonical(new))
    return None
