"""Where each file of a run lies. A name may be a Snakemake wildcard, such as `{subject}`."""

from dataclasses import dataclass
from pathlib import Path

RECORDED = "recorded"
# A project's folder with this file is an unzipped bundle, and may be a stranger's.
BUNDLE_NOTE = "bundle.json"


@dataclass(frozen=True)
class JobPaths:
    """The files of one wave, for one subject and the model that runs."""

    folder: Path

    @property
    def queue(self) -> Path:
        return self.folder / "queue.parquet"

    @property
    def workload(self) -> Path:
        return self.folder / "workload.json"

    @property
    def usage(self) -> Path:
        return self.folder / "usage.json"

    def receipt(self, shard: int | str) -> Path:
        return self.folder / f"receipt-{shard}.json"

    def progress(self, shard: int | str) -> Path:
        return self.folder / f"progress-{shard}.json"


@dataclass(frozen=True)
class Paths:
    root: Path

    @property
    def work(self) -> Path:
        return self.root / "work"

    def snapshot(self, digest: str) -> Path:
        return self.work / "snapshots" / f"{digest}.json"

    def items(self, dataset: str) -> Path:
        return self.work / "items" / f"{dataset}.parquet"

    def origin(self, dataset: str) -> Path:
        return self.work / "items" / f"{dataset}.json"

    def filters(self, dataset: str) -> Path:
        """Verdicts on what the data set's table held."""
        return self.work / "filters" / f"{dataset}.parquet"

    def model(self, name: str) -> Path:
        return self.work / "models" / name / "model.json"

    def tokenizer(self, name: str) -> Path:
        return self.work / "models" / name / "tokenizer.json"

    @property
    def glotlid(self) -> Path:
        """Says where the model's file is, and which version."""
        return self.work / "glotlid.json"

    def plan(self, rule: str, subject: str) -> Path:
        return self.work / "plans" / subject / f"{rule}.parquet"

    def job(self, wave: str, subject: str, runner: str) -> JobPaths:
        return JobPaths(self.work / wave / subject / runner)

    def outcome(self, wave: str, subject: str) -> Path:
        """A wave's responses, or its verdicts."""
        return self.work / "outcomes" / subject / f"{wave}.parquet"

    @property
    def unsettled(self) -> Path:
        """Is there if a wave gave a study other responses than its later rounds had read."""
        return self.work / "outcomes" / "unsettled"

    def probes(self, subject: str) -> Path:
        """The estimates of the study probing."""
        return self.work / "probes" / f"{subject}.parquet"

    def choices(self, model_key: str) -> Path:
        """Which stored completions this run has used. No rule declares it, so it is never wiped."""
        return self.work / "choices" / model_key

    @property
    def label_traces(self) -> Path:
        """The traces that labels first met. No rule declares it either."""
        return self.work / "label_traces.json"

    @property
    def spending(self) -> Path:
        """What each job has paid for. No rule declares it."""
        return self.work / "spending"

    def log(self, *names: str) -> Path:
        return self.root / "logs" / f"{'/'.join(names)}.log"

    def benchmark(self, *names: str) -> Path:
        """The time and memory that Snakemake measured for the job of this log."""
        return self.log(*names).with_suffix(".tsv")

    @property
    def slurm_logs(self) -> Path:
        """What Slurm itself says of jobs that were sent through DRMAA."""
        return self.root / "logs" / "slurm"

    @property
    def controller(self) -> Path:
        return self.work / "controller.json"

    @property
    def source(self) -> Path:
        """Says which config the folder belongs to."""
        return self.work / "source.json"

    @property
    def gathered(self) -> Path:
        return self.work / "gathered.json"

    @property
    def findings(self) -> Path:
        return self.work / "findings"

    @property
    def kept_figures(self) -> Path:
        """Copies of the last report's figures. No rule declares it."""
        return self.work / "figures.zip"

    @property
    def summary(self) -> Path:
        return self.work / "summary.txt"

    @property
    def responses(self) -> Path:
        return self.root / "responses"

    @property
    def verdicts(self) -> Path:
        return self.root / "verdicts"

    @property
    def estimates(self) -> Path:
        return self.root / "estimates.csv"

    @property
    def tests(self) -> Path:
        return self.root / "tests.csv"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def methods(self) -> Path:
        return self.root / "methods.md"

    @property
    def references(self) -> Path:
        return self.root / "references.bib"

    @property
    def output_files(self) -> tuple[Path, ...]:
        return self.report, self.estimates, self.tests, self.methods, self.references

    @property
    def figures(self) -> Path:
        return self.root / "figures"

    @property
    def tables(self) -> Path:
        return self.root / "tables"

    @property
    def output_folders(self) -> tuple[Path, ...]:
        """A large report keeps its traces beside it."""
        return self.responses, self.verdicts, self.figures, self.tables, self.root / "traces"

    @property
    def manifest(self) -> Path:
        return self.root / "manifest.json"
