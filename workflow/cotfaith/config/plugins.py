"""A user's Python file, as a config names it and a snapshot freezes it."""

from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from cotfaith.config.base import Section
from cotfaith.config.yaml_file import read_text


class Plugin(Section):
    """Once it has its `text`, the file is never read again."""

    path: str
    text: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _may_be_a_bare_path(cls, given: Any) -> Any:
        return {"path": given} if isinstance(given, str) else given

    @property
    def file(self) -> Path:
        return Path(self.path).expanduser()

    def frozen(self) -> Self:
        text = read_text(self.file) if self.text is None else self.text
        return self.model_copy(update={"text": text})
