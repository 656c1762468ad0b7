"""All that the statistics hand to the report."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cotfaith.files import write_text
from cotfaith.kit.disagreements import Disagreement
from cotfaith.kit.quality import Quality
from cotfaith.record_files import read_records, write_records
from cotfaith.records import Comparison, Estimate

_BY_RESPONSE = ("responses", "terms", "weights")
ESTIMATES = "estimates.parquet"


@dataclass(frozen=True, slots=True)
class ModelNote:
    name: str
    source: str
    engine: str
    format: str
    version: str = ""
    parameters: float | None = None


@dataclass(frozen=True)
class Findings:
    """`unfinished` names the parts of the run that are missing after a failure."""

    estimates: Sequence[Estimate]
    comparisons: Sequence[Comparison]
    quality: Sequence[Quality]
    models: Sequence[ModelNote]
    disagreements: Sequence[Disagreement] = ()
    notes: Sequence[str] = ()
    unfinished: Sequence[str] = ()

    def save(self, folder: Path) -> None:
        write_records(folder / ESTIMATES, Estimate, self.estimates)
        write_records(folder / "comparisons.parquet", Comparison, self.comparisons)
        write_records(folder / "quality.parquet", Quality, self.quality)
        write_records(folder / "models.parquet", ModelNote, self.models)
        write_records(folder / "disagreements.parquet", Disagreement, self.disagreements)
        write_text(folder / "remarks.json", json.dumps([self.notes, self.unfinished]))

    @classmethod
    def load(cls, folder: Path) -> "Findings":
        return cls(
            list(read_records(folder / ESTIMATES, Estimate, without=_BY_RESPONSE)),
            list(read_records(folder / "comparisons.parquet", Comparison)),
            list(read_records(folder / "quality.parquet", Quality)),
            list(read_records(folder / "models.parquet", ModelNote)),
            list(read_records(folder / "disagreements.parquet", Disagreement)),
            *json.loads((folder / "remarks.json").read_bytes()),
        )
