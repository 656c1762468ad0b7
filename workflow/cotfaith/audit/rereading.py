"""Which differences a better answer reader, splitter or injection explains, and which it cannot."""

import re
import unicodedata
from dataclasses import replace

from cotfaith.records import Response, Trial
from cotfaith.text.sentences import PRICE_BEFORE_FORMULA

_READ = (
    *("trace", "reply", "answer", "correct", "status"),
    *("trace_words", "looping", "trace_languages", "trace_digest"),
)
_ENDS_IN_PLAIN_BOX = re.compile(r"\\boxed\{(?:-?\d+|[A-Z]|YES|NO)\}[\s.$*\\)\]]*\Z")


def _is_settled(text: str) -> bool:
    """Whether every release reads it alike: it ends in its only box, which holds a plain value."""
    return text.count("\\boxed") == 1 and bool(_ENDS_IN_PLAIN_BOX.search(text))


def _could_give(text: str, answer: str | None) -> bool:
    """No reader makes up a whole number. Scale words add zeros, and a fraction divides."""
    if not (answer and answer.isdecimal()) or re.search(r"\d ?/|frac", text):
        return True
    digits = "".join(str(unicodedata.decimal(it)) for it in text if it.isdecimal())
    return answer.replace("0", "") in digits.replace("0", "")


def is_read_otherwise(old: Response, new: Response) -> bool:
    """Whether the same text has another answer or another end of its trace, or scores otherwise."""
    if new.missing and old.parent and old.forced_completion:
        return True  # the answer was forced from a continued trace, which now ends elsewhere
    if replace(old, **{it: getattr(new, it) for it in _READ}) != new:
        return False
    if "".join((old.trace + old.reply).split()) != "".join((new.trace + new.reply).split()):
        return False
    if (old.answer, old.trace) == (new.answer, new.trace):
        is_formula = new.kind == "symbolic" and new.answer not in (None, new.gold)
        return is_formula and replace(old, correct=new.correct) == new
    text = new.trace + new.reply if old.trace != new.trace else new.reply
    return not _is_settled(text) and _could_give(text, old.answer)


def is_split_otherwise(text: str) -> bool:
    return bool(re.search(PRICE_BEFORE_FORMULA, text, re.VERBOSE))


def has_other_sentences(old: Response, new: Response) -> bool:
    is_same_else = replace(old, trace_languages=new.trace_languages) == new
    return is_same_else and is_split_otherwise(old.trace)


def is_edited_otherwise(old: Trial, new: Trial) -> bool:
    edits = [(it.request and it.request.trace, it.target, it.note) for it in (old, new)]
    return edits[0] != edits[1]


def is_injected_otherwise(old: Trial, new: Trial) -> bool:
    is_injected = new.condition == "injected" and "injection" in new.studies
    return is_injected and is_edited_otherwise(old, new)
