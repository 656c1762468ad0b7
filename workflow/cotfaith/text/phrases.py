"""Patterns for the phrases of a language file, as models spell them."""

import unicodedata
from collections.abc import Iterable

import regex

_SPACED_LETTER = (
    r"[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}"
    r"\p{Myanmar}ー]]"
)
# Arabic joins "and" and "so" to the next word.
_WORD_START = rf"(?-i:(?!(?<=[{_SPACED_LETTER}--[وف]]){_SPACED_LETTER}))"
_WORD_END = rf"(?-i:(?!(?<={_SPACED_LETTER}){_SPACED_LETTER}))"
# Hindi and Bengali letters with a dot below have a third spelling, which no normal form gives.
_DOTTED = {
    unicodedata.normalize("NFD", letter): letter
    for letter in map(chr, [*range(0x958, 0x960), 0x9DC, 0x9DD, 0x9DF])
}
FLAGS = regex.VERSION1 | regex.IGNORECASE | regex.MULTILINE


def folded(word: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", word).casefold().split())


def _spellings(phrase: str) -> list[str]:
    composed = dotted = unicodedata.normalize("NFC", phrase)
    for parts, letter in _DOTTED.items():
        dotted = dotted.replace(parts, letter)
    return sorted({composed, dotted, unicodedata.normalize("NFD", phrase)})


def at_any_phrase(phrases: Iterable[str]) -> str:
    """Takes no text, and tells at little cost where none of `phrases` can begin."""
    firsts = {
        regex.split(r"[\s:]", it)[0] for phrase in phrases for it in _spellings(phrase.strip())
    }
    return f"(?={'|'.join(map(regex.escape, sorted(firsts)))})"


def any_phrase(phrases: Iterable[str]) -> str:
    """The longest of `phrases` that fits, as whole words. With none, it never matches.

    Emphasis may stand between the words, and a colon may be of either width.
    """
    spellings = {spelling for phrase in phrases for spelling in _spellings(phrase.strip())}
    forms = "|".join(
        r"[\s*_]{1,6}".join(map(regex.escape, spelling.split())).replace(":", r"[\s*_]{0,6}[:：]")
        for spelling in sorted(spellings, key=lambda spelling: (-len(spelling), spelling))
    )
    return f"(?:{_WORD_START}(?:{forms or '(?!)'}){_WORD_END})"
