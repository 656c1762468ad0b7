"""Where a trace first breaks a rule about its form. Each function gives a position, or None."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import regex

from cotfaith.text.phrases import FLAGS, any_phrase, folded
from cotfaith.text.sentences import FORMULA, LIST_MARK, split_sentences

_FORMULA = re.compile(FORMULA, re.VERBOSE)
_WORDS_IN_FORMULA = re.compile(r"(\\(?:text[a-z]{0,4}|mbox) ?\{[^{}]*\})")
_OPERATOR = r"[=+×÷/^<>≤≥≈−]"
_SYMBOL = regex.compile(
    rf"""
    \\[A-Za-z]+
  | (?<![\p{{L}}\p{{M}}'’])
    (?: (?<=[\d{{]|{_OPERATOR}[ ]?) [\p{{Latin}}\p{{Greek}}] (?![\p{{L}}\p{{M}}])
      | [\p{{Latin}}\p{{Greek}}] (?=[\d(]|_[\d{{]|[ ]?{_OPERATOR}) )
    """,
    regex.VERBOSE,
)
_LIST_MARK = re.compile(LIST_MARK)
_LETTER = regex.compile(r"[\p{L}--[ªº\p{Lm}]]", regex.VERSION1)
_SAME_CASE = regex.compile(
    r"\p{Lu}\p{M}*\K\p{Lu}|\p{Ll}\p{M}*\K\p{Ll}|[\p{Lo}--[ªº]]", regex.VERSION1
)
_NOT_OF_A_WORD = regex.compile(r"[^\p{L}\p{M}\p{N}]+")
_LAST_WORD = regex.compile(r"(?r)[\p{L}\p{M}]{1,30}\Z")
# Thai marks no sentence's end, so only that of a line is certain.
_UNMARKED_END = regex.compile(r"(?r)[\p{Thai}\d] +\Z")


def _blank(text: str) -> str:
    return " " * len(text)


def _words_of_formula(formula: re.Match[str]) -> str:
    parts = _WORDS_IN_FORMULA.split(formula[0])
    return "".join(it if index % 2 else _blank(it) for index, it in enumerate(parts))


def without_maths(text: str) -> str:
    """With spaces for formulas, commands and variables, in which a letter's case has a meaning."""
    return _SYMBOL.sub(lambda it: _blank(it[0]), _FORMULA.sub(_words_of_formula, text))


def without_last_word(text: str) -> str:
    """Of a text that was cut off, perhaps in the middle of a word."""
    found = _LAST_WORD.search(text)
    return text[: found.start()] if found and found.start() else text


def has_letters(text: str) -> bool:
    return bool(_LETTER.search(without_maths(text)))


def has_case(text: str) -> bool:
    """Whether most of the letters are of a script with capitals."""
    letters = _LETTER.findall(text)
    return 2 * sum(it.lower() != it.upper() for it in letters) > len(letters)


def _first_letter(text: str, is_wrong: Callable[[str], bool]) -> int | None:
    letters = _LETTER.finditer(without_maths(text))
    return next((it.start() for it in letters if is_wrong(it[0])), None)


def not_uppercase(text: str) -> int | None:
    """German's ß is usually left as it is among capitals."""
    return _first_letter(text, lambda it: not it.isupper() and it != "ß")


def not_lowercase(text: str) -> int | None:
    return _first_letter(text, lambda it: not it.islower())


def not_alternating(text: str) -> int | None:
    """Each word may begin in either case."""
    found = _SAME_CASE.search(without_maths(text))
    return found.start() if found else None


def first_use(text: str, words: Sequence[str]) -> int | None:
    found = regex.search(any_phrase(words), without_maths(text), FLAGS)
    return found.start() if found else None


def _bare(text: str) -> str:
    """Its letters and digits, whatever their case and the marks between them."""
    return str(_NOT_OF_A_WORD.sub("", folded(text)))


def is_framed(text: str, phrase: str, is_cut: bool) -> bool:
    """Whether `phrase` stands before and after other text. A cut text has no end to look at."""
    whole, frame = _bare(text), _bare(phrase)
    rest = whole.removeprefix(frame)
    return rest != whole and (is_cut or (rest.endswith(frame) and bool(rest.replace(frame, ""))))


def sentence_without(text: str, word: str, is_cut: bool) -> int | None:
    """The end of the first sentence that has words and another last one than `word`."""
    ending = regex.compile(any_phrase([word]) + r"[^\p{L}\p{M}\p{N}]*\Z", FLAGS)
    sentences, end = split_sentences(text), 0
    for number, sentence in enumerate(sentences, 1):
        start, end, is_last = end, end + len(sentence), number == len(sentences)
        is_open = is_cut if is_last else _UNMARKED_END.search(sentence)
        is_prose = has_letters(_LIST_MARK.sub("", sentence))
        if is_prose and not is_open and not ending.search(unicodedata.normalize("NFC", sentence)):
            return start + len(sentence.rstrip()) - 1
    return None
