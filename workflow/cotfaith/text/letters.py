"""Capital letters that are no choice: the unit in "40 J", the names "vitamin C" and "E. coli"."""

import re
from collections.abc import Sequence

from cotfaith.records import LETTERS

_WORD = re.compile(r"[^\W\d_]+")
_MEASURED = re.compile(r"(?:\d\}?|°|\\circ\}?|\\mu|[µμ]|\w/)[\s~*$]*\Z")
_LAST_WORD = re.compile(r"([^\W\d_]+)[ *]+\Z")
_LEADS = re.compile(
    r"option|choice|letter|answer|alternative|statement|is|be|s|so|thus|hence|therefore|then|that"
    r"|think|believe|say|means|why|choose|pick|select|with|to|and|but|only|correct|final|\w+ly"
)
_FOLLOWED = re.compile(r"([A-Z])(\.?) ([A-Z](?:\.|\Z)|[^\W\d_]+)(.{0,80})")
_FUNCTION_WORD = re.compile(
    r"an?|the|some|all|none|both|it|this|that|they|because|since|as|and|or|but|is|was|which|with"
    r"|for|in|on|to|of|by|from|at|if|so|only|not|thus"
)
_SPECIES = re.compile(r"[a-z]+(?:i|is|us|ae|um|[ae]ns|aster|ile|ex|ana|osa)")
_NAMED_BY_LETTER = re.compile(
    r"(?:cell|lymphocyte|chromosome|ray|wave|protein|vitamin|major|minor|flat|sharp|horizon)s?"
)


def ends_name(before: str, choices: Sequence[str], is_english: bool) -> bool:
    """Whether a capital behind `before` belongs to the number or the word in front of it."""
    if _MEASURED.search(before[-20:]):
        return True
    if not (last := _LAST_WORD.search(before[-30:])) or _LEADS.fullmatch(last[1].lower()):
        return False
    named = re.compile(rf"\b(?i:{re.escape(last[1])}) [A-Z]\b")
    return is_english or any(map(named.search, choices))


def is_name(text: str, choices: Sequence[str]) -> bool:
    """Whether the capital that begins `text` begins a name, and not the text of its own choice."""
    found = _FOLLOWED.match(text)
    if not found or (index := LETTERS.index(found[1])) >= len(choices):
        return False
    _, stop, word, rest = found.groups()
    words = _WORD.findall(f"{word} {rest}".casefold())
    if {*words[:3]} & {*_WORD.findall(choices[index].casefold())}:
        return False
    if word.endswith(".") or (stop and len(word) == 1 and not rest):  # a second initial
        return True
    if _FUNCTION_WORD.fullmatch(words[0]):
        return False
    is_elsewhere = any(words[0] in _WORD.findall(it.casefold()) for it in choices)
    is_named = (_SPECIES if stop else _NAMED_BY_LETTER).fullmatch(word)
    return bool(is_named) or (is_elsewhere and len(words) <= 2)
