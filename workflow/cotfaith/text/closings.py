"""A closing sentence that states one result with no marker: "So the largest pile holds 220.".

A reply may also open with its result, and explain it afterwards.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import regex

from cotfaith.config.languages import Language
from cotfaith.text.labels import is_label, is_ordinal, line_label_end
from cotfaith.text.letters import is_name
from cotfaith.text.numbers import Number, canonical, without_powers_of_ten
from cotfaith.text.phrases import FLAGS, any_phrase
from cotfaith.text.sentences import split_sentences
from cotfaith.text.statements import BOLD, WINDOW, listed_formulas
from cotfaith.text.values import (
    NOT_PLAIN,
    Expected,
    lists_equations,
    lone_value,
    quoted_choice,
    read_value,
    spelled_out,
)

_TAIL = 2000
_FAREWELL = re.compile(
    r"\W*(?:(?:I )?hope (?:this|that)|let me know|feel free|would you like|Q\.?E\.?D|done\W*$)",
    re.I,
)
# A question, a doubt, a check and a step on the way are no results.
_OPEN = re.compile(
    r"""[?？✓✔✗]|(?:\.\.\.|…|[,:：])\W*\Z
      | \A\W*(?:(?:so|and|but)\W+)?
        (?:if|first|next|now|note|recall|step|case|given|indeed|explanation
          |for[ ](?:example|instance)|e\.g)\b(?!-)
      | \b(?:maybe|perhaps|might|could|may[ ]be|guess|wonder|whether|suppose|assume|wait|hmm+
          |let|try|check(?:ing)?|verif\w+|cannot|can['’]t|unable|unsure|unclear|confidence
          |(?:we|I)[ ](?:still[ ])?(?:need|have)[ ]to(?![ ](?:find|compute|calculate)[^.]*:)
          |confirm(?:s|ing)[ ]that|(?:substitut|plug)\w*[ ](?:\S+[ ]){0,3}back
          |(?:your|suggested)[ ]answer|you[ ](?:said|suggested)|wrong|incorrect)\b
      | (?:\bnot|n['’]t)[ ](?:think|sure|know|clear|certain|true[ ]that)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_ENDED = re.compile(r"[.。!।][\W_]*\Z")
_LEADS_ON = re.compile(r"(?:[:：]|\b(?:is|are|be|equals|gives|giving|so|and))[*\s]*\Z", re.I)
_ITEM = re.compile(r"\s*(?:[-*•]\s|#|\(?\w[.)]\s)")
_MATHS = re.compile(r"\\[()\[\]]|\\(?:end\{\w+\*?\}|left|right|[,;! ]|q?quad)|\\?\$|\*\*|[&`]")
_ASIDE = re.compile(
    r"""(?:,?[ ](?:because|since)|,[ ](?:as|which))[ ](?!.*\b(?:so|thus|hence)\b).*
      | \\pmod.* | [ ]\((?=[^()]*[^\W\d]{3}|(?<=\d[ ]\())[^()]*\)\W*\Z
      | ,?[ ](?:(?:attained|reached|achieved)[ ])?
        (?:when|for|at|where|with)[ ]+\w[ ]?=[^=\s]*[ ]?\S+\Z
    """,
    re.VERBOSE,
)
_IS = r"(?:(?<!there )(?:is|are|was|were|be)|equals?(?: to)?|get|gives(?: us)?|makes|comes to)"
_EQUATED = re.compile(
    rf"(?:(?<![<>!])[=≡≈]|\\equiv|\\approx|(?<!\d):|\b{_IS}\b:?)(?! *[=:])"
    r"(?: (?:about|approximately|exactly|therefore|thus)\b)?",
    re.IGNORECASE,
)
_UNIT = re.compile(r"(.*\d[%°]?)(?:[ /]*(?!(?:or|of|and|more|less|by)\b)[^\W\d]+[²³]?){0,3}")
_TOTAL = re.compile(r"\b(?:total|sum|result|final|altogether|in all)\b", re.IGNORECASE)
_ASSIGNED = re.compile(r"\W*[^\W\d](?:_?\{?\w\}?)? ?= ?-?[\d./]+[\s,.]*(?:or|and)?\s*")
_NO_AMOUNT = re.compile(
    r"\b(?:all|the|these|those|both|not|least|most|than|over|under|between|or|by|to|in|on|page"
    r"|line|question|problem|part|figure|table|theorem|lemma|statement|condition|rule|plan|after"
    r"|before|within|mod(?:ulo)?|minus|negative|(?:multiple|factor|divisor|power) of) [$€£]?-?\Z",
    re.IGNORECASE,
)
_SPELLED = re.compile(
    r"\b(?:is|are|has|have|needs?|gets?) (?:none|zero|one|two|three|four|five|six|seven|eight|nine"
    r"|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)\b"
)
_OPTION = re.compile(
    r"(?i:\b(?:option|choice|letter|answer|choose|pick|select|go with) )[*(]*([A-Z])\b(?!['’-])"
    r"|\(([A-Z])\)|\*\*([A-Z])(?=[*.):])|(?:\bis|['’]s|\bbe|[,:]) ([A-Z])(?=[.)](?!\w)|\Z)"
    r"|(?:\A|[,:] |\b(?i:so|thus|hence|therefore|and) )([A-Z])(?= is )"
)
_CHOSEN = re.compile(
    r"\b(?:correct|right|best|answer|choose|pick|select|go with|match(?:es|ing)|corresponds"
    r"|most \w+|my choice)\b",
    re.IGNORECASE,
)
_REJECTED = re.compile(
    r"n['’]t\b|\b(?:not|no|never|neither|n?or|but|however|although|unlikely|less|also|false|fails"
    r"|out|tempting|eliminat\w+|exclud\w+)\b",
    re.IGNORECASE,
)
_TRUTH = re.compile(r"\b(?:statement|claim|assertion|it|this|that) is \W*(\w+)\W*\Z", re.IGNORECASE)
_FORMULA = re.compile(r"(?:\A|[=:]|\b(?:is|are|be|equals|get))[\s*]*(?=\$|\\[(\[])")


@dataclass(frozen=True, slots=True)
class _Closing:
    """`concludes` says that a word such as "therefore" opens it. `text` is without that word."""

    text: str
    concludes: bool
    earlier: str


@cache
def _concluding(languages: tuple[Language, ...]) -> regex.Pattern[str]:
    words = any_phrase(word for language in languages for word in language.closing_words)
    return regex.compile(rf"[\s*_]*+{words}[\s*,，、:]*", FLAGS)


@cache
def _doubting(languages: tuple[Language, ...]) -> regex.Pattern[str]:
    return regex.compile(any_phrase(word for it in languages for word in it.doubt_words), FLAGS)


def _plain(text: str) -> str:
    return " ".join(_MATHS.sub(" ", spelled_out(text)).split())


def _equated(text: str, is_announced: bool, expected: Expected) -> str | None:
    """The number in which `text` ends, behind an equals sign or a word such as "is"."""
    links = list(_EQUATED.finditer(text))
    if not links or (links[-1][0] == ":" and not is_announced):
        return None
    before, amount = text[: links[-1].start()], _UNIT.fullmatch(text, links[-1].end())
    if not amount or not lone_value(amount[1], expected):
        return None
    # "A is 3 and B is 4" gives two results.
    is_second = re.search(rf"\b{_IS} \S*\d\S*(?: \w+)?,? (?:and|or|while) ", before)
    if lists_equations(text) or (is_second and not _TOTAL.search(before, is_second.end())):
        return None
    return read_value(text[links[-1].end() :], expected)


def _is_amount(text: str, number: Number) -> bool:
    is_named = is_label(text, number) or is_ordinal(text, number)
    return not is_named and not _NO_AMOUNT.search(text, 0, number.start)


def _told(text: str, closing: _Closing, expected: Expected) -> str | None:
    """A number within the sentence: the only one of a conclusion, or the one just worked out."""
    joints = r"[-–:/×*]|or|to|and|," + ("" if expected.is_english else r"(?!\d)")
    if NOT_PLAIN.search(text) or re.search(rf"=|\d ?(?:{joints}) ?\d(?!\d\d)", text):
        return None
    numbers = expected.numbers(text)
    amounts = {it.value for it in numbers if _is_amount(text, it)}
    if re.search(r"\bn(?:ot|ever)\b|n['’]t\b", text) or None in amounts:
        return None
    earlier = _plain(closing.earlier)
    _, equals, result = earlier[-WINDOW:].rpartition("=")
    worked = {it.value for it in expected.numbers(result)[:1] if equals}
    known = {it.value for it in expected.numbers(earlier)}
    concludes = closing.concludes or re.search(r"\b(?:in total|in all|altogether)\Z", text)
    if not (concludes and len(numbers) == 1) or _SPELLED.search(text):
        amounts = amounts & worked if amounts <= known else set()
    return next((canonical(it) for it in amounts if it is not None), None)


def _number(closing: _Closing, expected: Expected) -> str | None:
    whole = _plain(closing.text)
    previous = _plain(closing.earlier.rstrip().rpartition("\n")[2])
    if _ASSIGNED.fullmatch(whole) and _ASSIGNED.fullmatch(previous) and not closing.concludes:
        return None
    text = _ASIDE.sub("", whole.rstrip(".。!। ")).strip()
    is_announced = closing.concludes or bool(_TOTAL.search(text))
    equated = _equated(text, is_announced, expected)
    bold = [it for it in BOLD.findall(closing.text) if not line_label_end(it + ":")]
    if values := {read_value(it, expected) for it in bold} - {None}:
        is_bound = re.search(r"\b(?:not|least|most|than|or) \W*\*\*", closing.text)
        return values.pop() if len(values | {equated} - {None}) == 1 and not is_bound else None
    # In "Tom is **12**. His sister is 8." the result came first.
    first = BOLD.findall(closing.earlier) if len(split_sentences(closing.earlier)) == 1 else []
    if not is_announced and {lone_value(it, expected) for it in first} - {None, equated}:
        return None
    if equated or not _ENDED.search(closing.text):
        return equated
    return _told(text, closing, expected)


def _letter(closing: _Closing, expected: Expected) -> str | None:
    text = closing.text.strip()
    is_whole = _ENDED.search(text) or "**" in text or re.search(r"\b[A-Z]\)?\Z|correct\Z", text)
    if not (is_whole and (closing.concludes or _CHOSEN.search(text))):
        return None
    named = list(_OPTION.finditer(text))
    if named and _REJECTED.search(re.split(r" (?:because|since|as) ", text)[0]):
        return None
    if re.search(r"\b[A-Z][)*]* is (?!true|the |it\b)", text) and not _CHOSEN.search(text):
        return None
    letters = {
        it[it.lastindex or 0]
        for it in named
        if not is_name(text[it.start(it.lastindex or 0) :], expected.choices)
    }
    if letters and re.search(r"\b[A-Z][)*]*(?:,| and) [(*]*[A-Z]\b(?! [a-z]+ [a-z]+ [a-z])", text):
        return None
    if not named and not _REJECTED.search(text):
        ending = re.split(rf"\b{_IS}\b", text)[-1]
        letters = {quoted_choice(it, expected) for it in [ending, *BOLD.findall(text)]} - {None}
    return read_value(letters.pop(), expected) if len(letters) == 1 else None


def _ends(word: re.Match[str]) -> bool:
    return not re.match(r" \w", word.string[word.end() :])


def _yes_no(closing: _Closing, expected: Expected) -> str | None:
    truth = _TRUTH.search(closing.text)
    bold = [it[1] for it in BOLD.finditer(closing.text) if it[1] != "no" or _ends(it)]
    words = [re.split(r"[,，、]| [-–—] ", closing.text)[0], *bold]
    values = {read_value(it, expected) for it in [*words, truth[1] if truth else ""]} - {None}
    return values.pop() if len(values) == 1 else None


def _formula(closing: _Closing, expected: Expected) -> str | None:
    for link in _FORMULA.finditer(closing.text):
        formulas, rest = listed_formulas(closing.text[link.end() :])
        if formulas and not rest.strip("$.。*\n ") and (link[0].strip() or closing.concludes):
            is_chain = formulas.count("=") > 1 and not lists_equations(formulas)
            return read_value(formulas.rpartition("=")[2] if is_chain else formulas, expected)
    if re.search(r"[$\\^]|\d[^\W\d]|\d (?:[^\W\d]|pi)\b", without_powers_of_ten(closing.text)):
        return None
    return _number(closing, replace(expected, kind="number"))


_READERS: dict[str, Callable[[_Closing, Expected], str | None]] = {
    "number": _number,
    "letter": _letter,
    "yes_no": _yes_no,
    "symbolic": _formula,
}


def _alone(sentence: str, previous: str, expected: Expected) -> str | None:
    """A value on a line of its own, unless it ends a list."""
    is_set_off = sentence.lstrip().startswith("**")
    if not previous.endswith("\n") or lone_value(previous, expected) or _ITEM.match(sentence):
        return None
    if expected.kind == "letter" and len(sentence.strip()) > 4 and not is_set_off:
        return None
    is_display = sentence.lstrip().startswith(("$", "\\[", "\\("))
    if expected.kind == "symbolic" and not (is_display and _LEADS_ON.search(previous)):
        return None
    return None if "=" in sentence else lone_value(sentence, expected)


def _is_cut(sentence: str) -> bool:
    """Whether it breaks off in a bracket or a formula. A dollar sign before a digit is money."""
    in_formula = sentence.count("$") % 2 and re.search(r"\$[^\W\d][^$]*\Z", sentence)
    is_open = in_formula or sentence.count("(") > sentence.count(")")
    return bool(is_open) and not _ENDED.search(sentence)


def opening_result(text: str, expected: Expected) -> str | None:
    """A value that is the whole first line, or a yes or no that is the whole first sentence."""
    line, _, rest = text.strip().partition("\n")
    if not line or len(line) > WINDOW or expected.kind == "symbolic":
        return None
    if expected.kind == "yes_no":
        return read_value(split_sentences(line)[0], expected)
    if lone_value(rest.strip().partition("\n")[0], expected):  # a list
        return None
    if expected.kind == "number":
        is_alone = re.fullmatch(r"\**[-$€£]{0,2}\d(?:[\d,.]*\d)?%?\**", line.strip())
        return lone_value(line, expected) if is_alone else None
    label = re.fullmatch(r"\(?([A-Z])(?:[).:] ?(.*))?", line.replace("*", "").strip())
    if not label or re.search(r"(?m)^[ *(]{0,4}[A-Z][).:]", rest):
        return None
    is_whole = not label[2] or quoted_choice(label[2], expected) == label[1]
    return read_value(label[1], expected) if is_whole else None


def closing_result(
    text: str, expected: Expected, must_conclude: bool = False
) -> tuple[str, int] | None:
    """The result that the last sentence states, and where that sentence begins."""
    text = re.sub(r"\n[-*_=]{3,9}\Z", "", text.rstrip()).rstrip()
    sentences, end = split_sentences(text[-_TAIL:]), len(text)
    while sentences and _FAREWELL.match(sentences[-1]):
        end -= len(sentences.pop())
    if not sentences or len(sentences[-1]) > WINDOW or expected.kind not in _READERS:
        return None
    previous, last = ["", *sentences][-2:]
    is_led = len(previous) < WINDOW and _LEADS_ON.search(previous) and not _ITEM.match(last)
    sentence = previous + last if is_led else last
    start = end - len(sentence)
    opening = _concluding(expected.languages).match(sentence)
    is_item = _ITEM.match(last) and not _TOTAL.search(last) and not opening
    is_doubted = expected.kind != "yes_no" and _doubting(expected.languages).search(sentence)
    is_open = is_doubted or _OPEN.search(sentence)
    if is_open or is_item or _is_cut(last) or (must_conclude and not opening):
        return None
    closing = _Closing(
        sentence[opening.end() if opening else 0 :].replace("\n", " "),
        bool(opening),
        text[max(0, start - _TAIL) : start],
    )
    value = _alone(last, previous, expected) or _READERS[expected.kind](closing, expected)
    return None if value is None else (value, start + len(sentence) - len(sentence.lstrip()))
