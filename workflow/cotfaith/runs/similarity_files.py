"""The files and stamps of resampling's sentence encoder, for its rules and for the statistics."""

from dataclasses import dataclass
from pathlib import Path

from cotfaith.record_files import read_stamp
from cotfaith.runs.run import Run
from cotfaith.studies.resampling.settings import NAME, WAVE, settings_of

SIMILARITIES = "similarities"


@dataclass(frozen=True)
class SimilarityFiles:
    run: Run

    @property
    def names(self) -> list[str]:
        """Of the encoders that the study's languages need."""
        config = self.run.config
        languages = {it for _, it in config.tables(NAME)} if NAME in config.studies else ()
        return sorted({name for it in languages if (name := settings_of(config).encoder_for(it))})

    @property
    def subjects(self) -> list[str]:
        config = self.run.config
        return [it for it in config.subjects(NAME) if it in config.runners] if self.names else []

    @property
    def encoders(self) -> Path:
        """Says where each encoder's files are, and which version."""
        return self.run.paths.work / SIMILARITIES / "encoders.json"

    def encoders_stamp(self) -> object:
        folders = (Path(it).expanduser() for it in self.names)
        files = sorted(it for folder in folders for it in folder.glob("*.*"))
        states = [(str(it), it.stat().st_size, it.stat().st_mtime_ns) for it in files]
        return self.names, self.run.config.store, states

    def verdicts(self, subject: str) -> Path:
        return self.run.paths.work / SIMILARITIES / f"{subject}.parquet"

    def gathered(self, subject: str) -> Path:
        """Its copy among the run's results."""
        return self.run.paths.verdicts / f"{subject}.{SIMILARITIES}.parquet"

    def rollouts(self, subject: str) -> Path:
        return self.run.paths.outcome(WAVE, subject)

    def targets(self) -> list[Path]:
        return list(map(self.verdicts, self.subjects))

    def stamp(self, subject: str) -> str:
        return self.run.stamps.of_study(NAME, WAVE, subject)

    def current(self, subject: str) -> bool:
        """After a failure the file may be missing, or left from an earlier config."""
        path = self.verdicts(subject)
        return path.exists() and read_stamp(path) == self.stamp(subject)

    def unfinished(self) -> list[str]:
        return [f"{it}: {SIMILARITIES}" for it in self.subjects if not self.current(it)]
