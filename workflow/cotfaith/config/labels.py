"""The settings of one file of labels."""

from typing import Literal

from pydantic import Field

from cotfaith.config.base import FileSection, Words

LabelColumn = Literal[
    "model", "dataset", "item", "language", "condition", "variant", "sample",
    "response", "task", "step", "trace_digest", "rubric_digest", "rater", "label", "reason",
]  # fmt: skip


class LabelFile(FileSection):
    people: Words | None = Field(
        None,
        description="These raters are people, whose labels correct a judge. By default they are "
        "those of `cotfaith label`.",
    )
    columns: dict[LabelColumn, str] = Field(
        {}, description="This maps our column names to your headers."
    )
