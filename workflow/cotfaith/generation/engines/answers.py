"""Looking into a server's JSON, which may have any shape."""

from collections.abc import Mapping
from typing import Any


def field(answer: object, *path: str | int) -> Any:
    """What stands at `path` in a server's JSON. None if the JSON has another shape."""
    for step in path:
        if isinstance(answer, Mapping):
            answer = answer.get(step)
        elif isinstance(answer, list) and isinstance(step, int) and step < len(answer):
            answer = answer[step]
        else:
            return None
    return answer


def usage(answer: object, *path: str) -> int | None:
    count = field(answer, "usage", *path)
    return count if isinstance(count, int) else None
