"""The settings of one file of labels."""

from pathlib import Path
from typing import Any, Literal

from pydantic import model_validator

from cotfaith.config.base import Section, Words

LabelColumn = Literal[
    "model", "dataset", "item", "language", "condition", "variant", "sample",
    "response", "task", "step", "trace_digest", "rubric_digest", "rater", "label", "reason",
]  # fmt: skip


class LabelFile(Section):
    """Only `people` correct a judge. Unless listed, they are the raters of `cotfaith label`."""

    path: str
    people: Words | None = None
    columns: dict[LabelColumn, str] = {}

    @model_validator(mode="before")
    @classmethod
    def _may_be_a_bare_path(cls, given: Any) -> Any:
        return {"path": given} if isinstance(given, str) else given

    @property
    def file(self) -> Path:
        return Path(self.path).expanduser()
