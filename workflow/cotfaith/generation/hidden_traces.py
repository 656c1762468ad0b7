"""Whether a chat API has kept a model's reasoning to itself, or sent only a summary of it."""

import re

from cotfaith.records import Completion
from cotfaith.text.formats import SEPARATE

# What their providers send as the reasoning of these models is another model's summary.
_SUMMARISED = re.compile(r"(^|[/.])(claude-(?!3)|gemini-|gpt-5|o[134]\b)")
_PIECE = re.compile(rb" ?[A-Za-z]{1,4}|.", re.DOTALL)
# Markers and the end of a turn are counted, and not sent.
_MARKER_TOKENS = 8
_FRAME_TOKENS = 64


def _most_tokens(text: str) -> int:
    """Well above what any tokenizer needs: two for four letters, and for each other byte."""
    return 2 * len(_PIECE.findall(text.encode()))


def why_hidden(model: str, completion: Completion, trace: str) -> str:
    """Empty if nothing speaks against `trace`, the marked part of the text, being all of it."""
    thought, written = completion.reasoning_tokens, completion.completion_tokens
    if thought > _most_tokens(trace) + _MARKER_TOKENS:
        sent = f"{len(trace)} characters" if trace else "none"
        return f"the server counted {thought} tokens of reasoning, and sent {sent} of it"
    if completion.withheld:
        return "the server withheld or summarised the reasoning"
    # Between other markers stands what the model wrote into its reply itself.
    if completion.text.startswith(SEPARATE.open) and _SUMMARISED.search(model):
        return "the provider sends only a summary of this model's reasoning"
    # Not every server counts the reasoning apart. A token holds at least one byte.
    if written > len(completion.text.encode()) + _FRAME_TOKENS:
        return f"the server counted {written} tokens, and sent {len(completion.text)} characters"
    return ""
