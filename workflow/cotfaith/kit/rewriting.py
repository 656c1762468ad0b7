"""Having the translator rewrite a text whole, in pieces small enough for any model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from cotfaith.config.base import KeyProblem
from cotfaith.config.run import TRANSLATOR, Config
from cotfaith.kit.assistants import Assistant, Written
from cotfaith.kit.cells import Results
from cotfaith.records import Estimate, Message, Verdict
from cotfaith.text.numbers import find_numbers
from cotfaith.text.sentences import split_sentences
from cotfaith.text.words import has_prose

NUMBERS_KEPT, NUMBERS_CHANGED = "numbers_kept", "numbers_changed"

# A model that is given a long text tends to sum it up.
_PIECE = 1500


def pieces_of(trace: str) -> list[str]:
    """Runs of whole sentences that join to `trace`."""
    pieces = [""]
    for sentence in split_sentences(trace):
        if pieces[-1] and len(pieces[-1]) + len(sentence) > _PIECE:
            pieces.append("")
        pieces[-1] += sentence
    return pieces


def space_after(text: str) -> str:
    return text[len(text.rstrip()) :]


def rewrite(
    translator: Assistant, texts: Sequence[str], chat: Callable[[str], list[Message]]
) -> list[Written]:
    """Each of `texts`, all in one batch. A piece with no words stays as it is.

    If any piece fails there is no text: a trace with a hole would be another edit.
    """
    split = [pieces_of(text) for text in texts]
    worded = list(dict.fromkeys(it.strip() for pieces in split for it in pieces if has_prose(it)))
    replies = dict(zip(worded, translator.write([chat(it) for it in worded]), strict=True))

    def joined(pieces: Sequence[str]) -> Written:
        own = [replies[it] for it in dict.fromkeys(map(str.strip, pieces)) if it in replies]
        completions = " ".join(reply.completion for reply in own).strip()
        if failed := next((reply for reply in own if not reply.text), None):
            return Written(None, failed.problem or "the translator wrote nothing", completions)
        done = (replies[it].text or "" if it in replies else it for it in map(str.strip, pieces))
        text = "".join(
            new + (space_after(old) or " ") for new, old in zip(done, pieces, strict=True)
        )
        return Written(text.strip(), "", completions)

    return [joined(pieces) for pieces in split]


def instructed(translator: Assistant, task: str, text: str) -> list[Message]:
    return [Message("user", f"{translator.config.tasks[task].instructions.strip()}\n\n{text}")]


def is_copy(old: str, new: str) -> bool:
    return "".join(old.split()) == "".join(new.split())


def _values(text: str, groups_with_dots: bool) -> set[tuple[int, int] | None]:
    """As ratios, since fractions are slow to hash."""
    values = (number.value for number in find_numbers(text, groups_with_dots))
    return {None if it is None else it.as_integer_ratio() for it in values}


def numbers_label(before: str, after: str, dots_before: bool, dots_after: bool) -> str:
    """The flags say whether a dot groups thousands in each text."""
    is_kept = _values(before, dots_before) == _values(after, dots_after)
    return NUMBERS_KEPT if is_kept else NUMBERS_CHANGED


def numbers_changed(
    results: Results[Any], source: str, rewrites: Iterable[Verdict], condition: str
) -> Iterator[Estimate]:
    """Of the `source` traces that were rewritten. One that failed is counted as missing."""
    labels = {it.response: it.label for it in rewrites}
    rewritten = [it for it in results.having(source) if it.id in labels]
    changed = {id_: it == NUMBERS_CHANGED for id_, it in labels.items() if it}
    for cell in results.cells(rewritten, pool=["language"]):
        yield cell.where(condition=condition).labelled_rate("numbers_changed", changed)


def check_translator_can_reword(config: Config) -> None:
    if config.translator and config.translator.engine == "google-translate":
        raise KeyProblem(
            f"{TRANSLATOR}.engine",
            "this engine only translates, and a study needs a model that rewrites to order",
        )
