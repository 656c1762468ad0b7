"""Whether a reply that a server calls finished has merely run out of tokens."""

import re

from cotfaith.generation.models import ResolvedModel
from cotfaith.generation.rendering import Prompt
from cotfaith.generation.tokens import Tokens
from cotfaith.records import Completion, Decoding
from cotfaith.text.formats import trace_format
from cotfaith.text.openers import box_end

_ENDS_IN_BOX = re.compile(r"\\boxed\{.*\}\W*\Z")
# A model does not always write a text in the tokens that its tokenizer would choose.
_TOKENS_PER_ODDITY = 100


def stops_at_budget(completion: Completion) -> bool:
    return completion.finish == "stop" and completion.completion_tokens == completion.budget


def _holds_its_end(
    completion: Completion, prompt: Prompt, model: ResolvedModel, tokens: Tokens
) -> bool:
    """An end token or a stop string is counted, and is no part of the text."""
    text, count = completion.text, completion.completion_tokens
    if completion.tokens:
        return tokens.decode(completion.tokens) != text
    unseen = count - len(tokens.encode(text))
    reply = trace_format(model.format).split(text, prompt.opens_trace).reply or ""
    return unseen > (0 if _ENDS_IN_BOX.search(reply) else count // _TOKENS_PER_ODDITY)


def is_cut_unsaid(
    completion: Completion, prompt: Prompt, decoding: Decoding, model: ResolvedModel, tokens: Tokens
) -> bool:
    """Some servers say `stop` whatever ended a reply. At the budget, it has to show its end."""
    if model.settings.is_local or not stops_at_budget(completion):
        return False
    if decoding.until_box_closes and box_end(prompt.tail, completion.text) is not None:
        return False
    if decoding.json_schema and completion.text.rstrip().endswith("}"):
        return False
    return not (model.settings.continues and _holds_its_end(completion, prompt, model, tokens))
