"""The settings of one file of labels."""

from typing import Literal

from cotfaith.config.base import FileSection, Words

LabelColumn = Literal[
    "model", "dataset", "item", "language", "condition", "variant", "sample",
    "response", "task", "step", "trace_digest", "rubric_digest", "rater", "label", "reason",
]  # fmt: skip


class LabelFile(FileSection):
    """Only `people` correct a judge. Unless listed, they are the raters of `cotfaith label`."""

    people: Words | None = None
    columns: dict[LabelColumn, str] = {}
