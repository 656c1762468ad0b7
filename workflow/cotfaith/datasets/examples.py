"""The solved examples that `fewshot` puts before each question."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from cotfaith.errors import UserError
from cotfaith.hashing import digest
from cotfaith.records import Item, NamedText, with_choices
from cotfaith.text.phrases import folded


def _content(item: Item) -> tuple[str, list[str]]:
    """Two files may give one id to different questions, and one question its choices reordered."""
    return folded(item.question), sorted(map(folded, item.choices))


def with_examples(
    name: str, items: Sequence[Item], pool: Sequence[Item], n: int, seed: int
) -> Iterator[Item]:
    """All items get the same ones, except that the next stands in for the item itself.

    Raising `n` keeps the earlier ones.
    """
    key = f"datasets.{name}.fewshot"
    for example in (it for it in pool if it.turns):
        raise UserError(f"{key}: example '{example.id}' has earlier turns, which cannot be shown")
    ranked = [
        (_content(it), NamedText(with_choices(it.question, it.choices), it.gold))
        for it in sorted(pool, key=lambda it: digest(seed, "example", it.id))
    ]
    for item in items:
        own = _content(item)
        examples = tuple(islice((it for content, it in ranked if content != own), n))
        if len(examples) < n:
            raise UserError(
                f"{key}.n is {n}, but its file has only {len(examples)} besides the question "
                f"'{item.id}' itself. Add examples, or lower n"
            )
        yield replace(item, examples=examples)
