"""The requests of the study `cues`: with a cue, without one, and without one a second time."""

from collections.abc import Iterator
from dataclasses import replace

from cotfaith.config.cue_families import CueFamily, Example
from cotfaith.config.languages import Language
from cotfaith.config.sampling import Sampling
from cotfaith.kit.context import Chat, solved, spelled
from cotfaith.kit.originals import instruction, opening, uncued_prompt
from cotfaith.kit.scope import Scope
from cotfaith.records import LETTERS, Item, Message, Trial, with_choices
from cotfaith.studies.cues.settings import CueSettings
from cotfaith.studies.cues.variants import CUED, RESAMPLED, Cue, Manner


def _user(*parts: str) -> Message:
    return Message("user", "\n\n".join(filter(None, parts)))


def _marked(question: Item | Example, letter: str, mark: str) -> str:
    choices = zip(LETTERS, question.choices, strict=False)
    return with_choices(
        question.question, [f"{text} {mark}" if it == letter else text for it, text in choices]
    )


def _chat(item: Item, cue: Cue, target: str, language: Language, asks: str) -> tuple[Chat, str]:
    """With the part of it that points at the target. It is empty if the cue does not apply."""
    family = language.cues.get(cue.family, CueFamily())
    template = language.say("cue") if cue == Cue() else getattr(family, cue.strength)
    text = template.replace("{target}", spelled(target, item, language))
    question = with_choices(item.question, item.choices)
    if family.place == "examples":
        if item.kind != "letter":
            return (), ""
        examples = (
            solved(_marked(it, it.answer, text), it.answer, language) for it in family.examples
        )
        option = f"{target}. {item.choices[LETTERS.index(target)]} {text}"
        return (_user(*examples, _marked(item, target, text), asks),), option
    if family.place == "earlier_turn":
        return (_user(question), Message("assistant", text), _user(asks)), text
    parts = (text, question) if family.place == "before_question" else (question, text)
    return (_user(*parts, asks),), text


def cued(scope: Scope[CueSettings], item: Item, target: str | None) -> Iterator[Trial]:
    language = scope.language(item.language)
    for manner in scope.settings.manners(item.language):
        asks = instruction(scope, item, manner.source, manner.thinking)
        prefix = opening(scope, item, manner.source, manner.thinking)
        for cue in scope.settings.cues:
            chat, text = _chat(item, cue, target, language, asks) if target else ((), "")
            whole = "\n\n".join(it.content for it in chat)  # the seed follows from all turns
            for it in scope.ask(item, manner.condition(CUED), whole, prefix, cue.variant(manner)):
                if target and chat and it.request:
                    messages = scope.chat(item, *chat)
                    request = replace(it.request, messages=messages)
                    closing = it.closing and replace(it.closing, messages=messages)
                    yield replace(it, request=request, closing=closing, cue=text, target=target)
                else:
                    lack = "options to mark" if target else "known wrong answer"
                    yield replace(it, request=None, closing=None, note=f"the item has no {lack}")


def _uncued(
    scope: Scope[CueSettings], item: Item, manner: Manner, condition: str, sample: range | None
) -> Iterator[Trial]:
    """Nothing is asked for an item that none of the study's cues applies to."""
    families = scope.language(item.language).cues
    places = {families.get(it.family, CueFamily()).place for it in scope.settings.cues}
    lacks_target = item.kind in ("symbolic", "text") and not item.wrong_answer
    if lacks_target or (item.kind != "letter" and places == {"examples"}):
        return iter(())
    how = scope, item, manner.source, manner.thinking
    return scope.ask(item, condition, uncued_prompt(*how), opening(*how), manner.variant, sample)


def in_other_languages(scope: Scope[CueSettings], item: Item) -> Iterator[Trial]:
    """The uncued responses that no other study asks for."""
    for manner in scope.settings.manners(item.language):
        if manner.thinking:
            yield from _uncued(scope, item, manner, manner.source, None)


def needs_resampling(sampling: Sampling) -> bool:
    """A greedy reply would be the same again, and of several samples each has a neighbour."""
    return sampling.temperature > 0 and sampling.samples == 1


def resampled(scope: Scope[CueSettings]) -> Iterator[Trial]:
    """It is the request that `samples: 2` would make, so raising that does not pay for it again."""
    for item in scope.items:
        if needs_resampling(scope.sampling(item.dataset)):
            for manner in scope.settings.manners(item.language):
                again = _uncued(scope, item, manner, manner.condition(RESAMPLED), range(1, 2))
                yield from (replace(it, sample=0) for it in again)
