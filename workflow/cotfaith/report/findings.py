"""All that the statistics hand to the report."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cotfaith.files import write_text
from cotfaith.kit.disagreements import Disagreement
from cotfaith.kit.quality import Quality
from cotfaith.record_files import read_records, write_records
from cotfaith.records import BY_RESPONSE, Comparison, Estimate

ESTIMATES = "estimates.parquet"


@dataclass(frozen=True, slots=True)
class ModelNote:
    name: str
    source: str
    engine: str
    format: str
    version: str = ""


@dataclass(frozen=True)
class Findings:
    """`unfinished` names the parts of the run that are missing after a failure.

    `load` keeps to the rows over all items, and puts the groups' estimates apart in `grouped`, so
    that no sentence, warning or figure takes one for a main result.
    """

    estimates: Sequence[Estimate]
    comparisons: Sequence[Comparison]
    quality: Sequence[Quality]
    models: Sequence[ModelNote]
    disagreements: Sequence[Disagreement] = ()
    notes: Sequence[str] = ()
    unfinished: Sequence[str] = ()
    grouped: Sequence[Estimate] = ()

    def save(self, folder: Path) -> None:
        write_records(folder / ESTIMATES, Estimate, [*self.estimates, *self.grouped])
        write_records(folder / "comparisons.parquet", Comparison, self.comparisons)
        write_records(folder / "quality.parquet", Quality, self.quality)
        write_records(folder / "models.parquet", ModelNote, self.models)
        write_records(folder / "disagreements.parquet", Disagreement, self.disagreements)
        write_text(folder / "remarks.json", json.dumps([self.notes, self.unfinished]))

    @classmethod
    def load(cls, folder: Path) -> "Findings":
        estimates = list(read_records(folder / ESTIMATES, Estimate, without=BY_RESPONSE))
        comparisons = read_records(folder / "comparisons.parquet", Comparison)
        notes, unfinished = json.loads((folder / "remarks.json").read_bytes())
        return cls(
            [it for it in estimates if not it.key.group],
            [it for it in comparisons if not it.key.group],
            list(read_records(folder / "quality.parquet", Quality)),
            list(read_records(folder / "models.parquet", ModelNote)),
            list(read_records(folder / "disagreements.parquet", Disagreement)),
            notes,
            unfinished,
            [it for it in estimates if it.key.group],
        )
