"""The files, stamps and resources of probing, for its rules and for the statistics."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cotfaith.cluster.allocation import Allocation
from cotfaith.hashing import digest
from cotfaith.record_files import read_records, read_stamp
from cotfaith.records import Comparison, Estimate
from cotfaith.runs.paths import JobPaths
from cotfaith.runs.run import Run
from cotfaith.studies.probing import NAME, SOURCE, tests_of
from cotfaith.studies.rationalization.labels import raters

# Its job has the files of a wave, so that it is sized and retried like any that loads a model.
ACTIVATIONS = "activations"
ANSWER_WAVES = "traces", "verdicts"

_FIT_CORES, _FIT_MEMORY_GB, _FIT_MINUTES = 4, 16, 120


@dataclass(frozen=True)
class ProbeFiles:
    run: Run

    @property
    def subjects(self) -> list[str]:
        return self.run.config.subjects(NAME) if NAME in self.run.config.studies else []

    def job(self, subject: str) -> JobPaths:
        return self.run.paths.job(ACTIVATIONS, subject, subject)

    def plan(self, subject: str) -> Path:
        return self.run.paths.plan("comparisons", subject)

    def answers(self, subject: str) -> list[Path]:
        """The responses to the comparisons, and their labels."""
        return [self.run.paths.outcome(wave, subject) for wave in ANSWER_WAVES]

    def fits(self) -> list[Path]:
        return [self.run.paths.probes(it) for it in self.subjects]

    def targets(self) -> list[Path]:
        return [*self.fits(), *(self.job(it).workload for it in self.subjects)]

    def stamp(self, subject: str, of_answers: bool = True) -> str:
        config = self.run.config
        own = config.studies[NAME].model_dump(mode="json", exclude={"models"})
        common = self.run.snapshot.code, config.seed, config.report.confidence
        answers = of_answers and self.run.stamps.of_study(SOURCE, "verdicts", subject)
        return digest(subject, own, common, raters(config, SOURCE)[0], answers, length=16)

    def current(self, subject: str) -> bool:
        """After a failure the file may be missing, or left from an earlier config."""
        path = self.run.paths.probes(subject)
        return path.exists() and read_stamp(path) == self.stamp(subject)

    def estimates(self) -> Iterator[Estimate]:
        for subject in filter(self.current, self.subjects):
            yield from read_records(self.run.paths.probes(subject), Estimate)

    def tests(self) -> list[Comparison]:
        return tests_of(self.run.config, list(self.estimates()))

    def unfinished(self) -> list[str]:
        return [f"{it}: probes" for it in self.subjects if not self.current(it)]

    @property
    def fit_cores(self) -> int:
        cluster = self.run.snapshot.cluster
        return min(_FIT_CORES, (cluster and cluster.cpu.cores) or _FIT_CORES)

    def fit_resources(self) -> dict[str, str | int]:
        """A fit is too heavy for a login node, and needs no GPU."""
        if not (cluster := self.run.snapshot.cluster):
            return {}
        cpu = cluster.cpu
        memory = int(1024 * min(_FIT_MEMORY_GB, cpu.host_memory_gb or _FIT_MEMORY_GB))
        given = Allocation(cluster, cpu, 0, self.fit_cores, memory, min(_FIT_MINUTES, cpu.minutes))
        named = {name: it for name, it in given.slurm_resources().items() if it is not None}
        return named | {"drmaa": given.drmaa_specification(self.run.paths.slurm_logs)}
