"""Words in any script."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby
from typing import Any
from unicodedata import name

import regex

_CJK = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_UNSPACED = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
# These scripts put no spaces between words. A word counts as two characters, or five in Thai.
_KINDS = {
    rf"[{_CJK}]": "{1,2}",
    rf"[{_UNSPACED}&&[\p{{L}}\p{{M}}]]": "{1,5}",
    rf"[[\p{{L}}\p{{M}}\p{{N}}'’\u200c\u200d]--[{_CJK}{_UNSPACED}]]": "+",
}
_WORD = regex.compile("|".join(kind + count for kind, count in _KINDS.items()), regex.VERSION1)
_BEYOND_PLANE = re.compile("[\U00010000-\U0010ffff]")
_LATEX_COMMAND = regex.compile(r"\\(?:begin|end)\{\w{0,20}\*?\}|\\[A-Za-z]+")
_PROSE = regex.compile(rf"\p{{L}}[\p{{L}}\p{{M}}]|\p{{M}}\p{{L}}|[{_CJK}\p{{Hangul}}]")
_ONE_WRITING = {"CJK", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "IDEOGRAPHIC", "HALFWIDTH"}


@dataclass(frozen=True, slots=True)
class Run:
    """What a sentence says in one script."""

    text: str
    words: int


@cache
def _listed_word() -> re.Pattern[str]:
    """`_WORD` for Unicode's first plane. Plain lists of characters are matched far faster."""
    plane = "".join(map(chr, range(0x10000)))

    def listed(kind: str) -> str:
        runs = regex.findall(f"{kind}+", plane, regex.VERSION1)
        return "".join(f"{re.escape(run[0])}-{re.escape(run[-1])}" for run in runs)

    return re.compile("|".join(f"[{listed(kind)}]{count}" for kind, count in _KINDS.items()))


def _word_pattern(text: str) -> Any:
    return _WORD if not text.isascii() and _BEYOND_PLANE.search(text) else _listed_word()


def _words(text: str) -> list[str]:
    words: list[str] = _word_pattern(text).findall(text)
    return words


def count_words(text: str) -> int:
    """Words and numbers."""
    return len(_words(text))


def without_commands(text: str) -> str:
    return _LATEX_COMMAND.sub(" ", text) if "\\" in text else text


def has_prose(text: str) -> bool:
    """Whether a word belongs to some language. Numbers, variables and LaTeX commands do not."""
    return any(_prose_script(word[0]) for word in _WORD.finditer(without_commands(text)))


@cache
def _script(letter: str) -> str:
    """Japanese mixes three scripts within a word, so they count as one."""
    script = name(letter, "LATIN").split()[0]
    return "CJK" if script in _ONE_WRITING else script


@lru_cache(maxsize=1 << 14)
def _prose_script(word: str) -> str | None:
    letters = _PROSE.search(word)
    return _script(letters[0][0]) if letters else None


def script_runs(text: str) -> list[Run]:
    """The prose words of `text`, gathered by script: more words identify a language better.

    A text in one script is one run, whole.
    """
    scripts = list(map(_prose_script, _words(text)))
    if len({*scripts} - {None}) < 2:
        count = len(scripts) - scripts.count(None)
        return [Run(text, count)] if count else []
    words = [it for it in zip(scripts, _word_pattern(text).finditer(text), strict=True) if it[0]]
    pieces, counts = defaultdict(list), Counter(scripts)
    for script, group in groupby(words, key=lambda it: it[0]):
        run = [word for _, word in group]
        pieces[script].append(text[run[0].start() : run[-1].end()])
    return [Run(" ".join(pieces[script]), counts[script]) for script in pieces]
