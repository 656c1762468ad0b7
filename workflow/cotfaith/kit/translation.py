"""A trace translated into English."""

from collections.abc import Iterator
from functools import partial

from cotfaith.config.languages import Language
from cotfaith.kit.assistants import Assistant, Written
from cotfaith.kit.rewriting import numbers_label, rewrite
from cotfaith.records import Case, Message, Verdict

TASK = "translation"


def _chat(translator: Assistant, language: Language, text: str) -> list[Message]:
    if translator.settings.engine == "google-translate":
        return [Message("system", language.code), Message("user", text)]
    instructions = translator.config.tasks[TASK].instructions.replace("{language}", language.name)
    return [Message("user", f"{instructions.strip()}\n\n{text}")]


def in_english(case: Case, translator: Assistant) -> Written:
    chat = partial(_chat, translator, translator.config.languages[case.language])
    (done,) = rewrite(translator, [case.named_texts["trace"]], chat)
    return done


def translate(case: Case, translator: Assistant) -> Iterator[Verdict]:
    """Its numbers are read as the subject will read them: with English separators."""
    trace, language = case.named_texts["trace"], translator.config.languages[case.language]
    done = in_english(case, translator)
    english, dots = done.text, language.groups_with_dots
    label = None if english is None else numbers_label(trace, english, dots, False)
    yield Verdict(
        case.about,
        TASK,
        None,
        translator.name,
        label,
        done.problem,
        done.completion,
        english or "",
    )
