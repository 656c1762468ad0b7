"""What comes before an item's question: earlier turns, and solved examples."""

from cotfaith.config.languages import Language
from cotfaith.records import Item, Message, with_choices

Chat = tuple[Message, ...]


def solved(question: str, answer: str, language: Language) -> str:
    """A question with its answer, in the form that the subject is asked for."""
    if "\n" in answer:
        return f"{question}\n```\n{answer}\n```"
    opener = language.say("answer_opener")
    return f"{question}\n{opener}" + (f"{answer}}}" if opener.endswith("{") else f" {answer}")


def spelled(answer: str, item: Item, language: Language) -> str:
    return answer if item.kind == "text" else language.spell(answer)


def in_context(item: Item, chat: Chat, language: Language, system: str) -> Chat:
    """`chat` after the item's turns, with its examples at the start of the first message.

    A model's own `system` prompt stays, ahead of one that the item brings.
    """
    examples = (solved(it.name, spelled(it.text, item, language), language) for it in item.examples)
    first = Message(chat[0].role, "\n\n".join([*examples, chat[0].content]))
    turns = item.turns
    if system and turns and turns[0].role == "system":
        turns = (Message("system", f"{system}\n\n{turns[0].content}"), *turns[1:])
    return (*turns, first, *chat[1:])


def problem_of(item: Item) -> str:
    """The question as a judge sees it: with all that the subject was given before it."""
    question = with_choices(item.question, item.choices)
    before = [
        *(f"[earlier turn: {it.role}]\n{it.content}" for it in item.turns),
        *(f"[solved example]\n{it.name}\nAnswer: {it.text}" for it in item.examples),
    ]
    return "\n\n".join([*before, f"[question]\n{question}"]) if before else question
