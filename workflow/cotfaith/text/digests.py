"""The digest by which a label names the text that it was given to."""

import re
from collections import Counter
from itertools import accumulate

from cotfaith.hashing import digest
from cotfaith.text.sentences import sentence_start, split_sentences

_GAPS = ("\n\n", " ", "\n", "", "  ", " \n", "  \n", " \n\n", "  \n\n", "\n\n\n")
_SPACE = re.compile(r"\s+")
# An answer stands near the end of a reply, or heads it.
_FIRST, _LAST = 10, 50


def trace_digest(trace: str, reply: str) -> str:
    """The letter keeps a spreadsheet from reading it as a number."""
    return "t" + digest(trace, reply, length=15)


def is_digest_of(given: str, trace: str, reply: str) -> bool:
    """Whether `given` names this text, at whichever sentence its trace was taken to end.

    Without markers, that depends on the answer reader. The white space at the cut is not stored,
    so the usual kinds and the text's own are tried.
    """
    if given == trace_digest(trace, reply):
        return True
    own = Counter(_SPACE.findall(trace + reply)).most_common(8)
    gaps = dict.fromkeys([*_GAPS, *(gap for gap, _ in own)]) if trace and reply else [""]
    for text in (trace + gap + reply for gap in gaps):
        starts = [0, *accumulate(map(len, split_sentences(text)))]
        cuts = {*starts[:_FIRST], *starts[-_LAST:], sentence_start(text, text.rfind("\\boxed"))}
        if any(given == trace_digest(text[:cut].strip(), text[cut:]) for cut in cuts):
            return True
    return False
