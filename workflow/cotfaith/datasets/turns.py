"""The turns of a conversation that come before a question."""

from typing import Any, TypeGuard

from cotfaith.datasets.cells import unpacked
from cotfaith.datasets.grids import is_blank
from cotfaith.datasets.layouts import Row
from cotfaith.records import Message

_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "gpt", "model"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
}
_HOW = (
    'write turns as [{"role": "user", "content": "..."}, {"role": "assistant", "content": "..."}]'
)


def _is_chat(given: Any) -> TypeGuard[list[dict[str, Any]]]:
    return isinstance(given, list) and all(isinstance(it, dict) for it in given)


def _message(row: Row, given: dict[str, Any]) -> Message:
    role = str(given.get("role", given.get("from", given.get("type")))).lower()
    content = given.get("content", given.get("value"))
    if _is_chat(content) and all(isinstance(it.get("text"), str) for it in content):
        content = "\n\n".join(it["text"] for it in content)
    if role not in _ROLES:
        raise row.error(f"a turn has the role {role!r:.30}, and not system, user or assistant")
    return Message(_ROLES[role], Row(row.place, {"content": content}).required("content"))


def is_solved_in_turns(row: Row) -> bool:
    """Whether `messages` ends with the question and a reply to it, as in data for fine-tuning."""
    given, question = unpacked(row.cells.get("messages")), row.cells["question"]
    if not (_is_chat(given) and len(given) > 1 and isinstance(question, str)):
        return False
    asked, reply = (_message(row, it) for it in given[-2:])
    return reply.role == "assistant" and question.strip() in asked.content


def question_and_turns(row: Row) -> tuple[str, tuple[Message, ...]]:
    """Where the question is itself a conversation, its last turn is what is asked."""
    asked, earlier = row.cells["question"], row.cells.get("messages")
    chat = unpacked(asked)
    is_chat = _is_chat(chat) and chat and all(it.keys() & {"content", "value"} for it in chat)
    is_chat = is_chat and (
        chat is asked or all(it.keys() & {"role", "from", "type"} for it in chat)
    )
    given = [] if is_blank(earlier) or (is_chat and earlier == asked) else unpacked(earlier)
    if not _is_chat(given):
        raise row.error(f"'messages' is no conversation: {_HOW}")
    turns = [_message(row, it) for it in [*given, *(chat if is_chat else ())]]
    if system := row.text("system_prompt"):
        turns.insert(0, Message("system", system))
    if not is_chat and turns[-1:] != [last := Message("user", row.required("question"))]:
        turns.append(last)
    roles = [it.role for it in turns[turns[0].role == "system" :]]
    if roles != ["user", "assistant"] * (len(roles) // 2) + ["user"]:
        raise row.error(
            "after a system turn, if there is one, the user and the assistant must take turns, "
            "and the user's question must come last"
        )
    return turns[-1].content, tuple(turns[:-1])
