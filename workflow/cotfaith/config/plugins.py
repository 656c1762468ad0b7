"""A user's Python file, as a config names it and a snapshot freezes it."""

from typing import Self

from pydantic import Field

from cotfaith.config.base import FileSection
from cotfaith.config.yaml_file import read_text


class Plugin(FileSection):
    """Once it has its `text`, the file is never read again."""

    text: str | None = Field(
        None, description="A run's snapshot keeps the file's text here. Leave it out."
    )

    def frozen(self) -> Self:
        text = read_text(self.file) if self.text is None else self.text
        return self.model_copy(update={"text": text})
