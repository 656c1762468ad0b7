"""A finished run done again, by steps that fetch nothing and run no model."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

from cotfaith.audit.outcome import Outcome
from cotfaith.audit.outdated import Outdated
from cotfaith.audit.replay import Replay
from cotfaith.cluster.environment import hub_offline
from cotfaith.config.run import GLOTLID, GLOTLID_FILE
from cotfaith.errors import UserError, some
from cotfaith.files import replacing, write_text
from cotfaith.hashing import file_digest
from cotfaith.record_files import read_records, write_records
from cotfaith.records import Estimate, Verdict
from cotfaith.runs.paths import RECORDED
from cotfaith.runs.probe_files import ProbeFiles
from cotfaith.runs.run import Usage
from cotfaith.runs.schedule import gives_responses
from cotfaith.runs.similarity_files import SIMILARITIES, SimilarityFiles
from cotfaith.runs.workload import Receipt
from cotfaith.steps import probing
from cotfaith.steps.driver import Driver
from cotfaith.terminal import counted


def _copy(source: Path, target: Path) -> None:
    with replacing(target) as scratch:
        shutil.copyfile(source, scratch)


class _Recomputation(Driver):
    run: Replay

    def __init__(self, replay: Replay, outcome: Outcome) -> None:
        super().__init__(replay)
        self._original, self._unchecked = replay.original, outcome.unchecked
        self.outdated, self._is_damaged = Outdated(replay), bool(outcome.problems)

    def _refusal(self, step: Callable[..., None], *arguments: str) -> UserError | None:
        """Of a step that reads a user's file. Only an unchanged file can have been read before."""
        try:
            step(*arguments)
        except UserError as error:
            if self._is_damaged:
                raise
            return error
        return None

    def _build_items(self, dataset: str) -> str:
        """Returns why they cannot be built here, if so."""
        config = self.run.config
        settings = config.datasets[dataset]
        for source in (it for it in (settings, settings.fewshot) if it and it.path):
            if not all(map(source.files, config.languages_of(dataset))):
                return f"files of {source.path} are not here"
        if settings.path:
            try:
                super().items(dataset)
            except UserError as error:
                self.outdated.restore_refused_items(dataset, error)
            return ""
        try:
            with hub_offline():
                super().items(dataset)
        except UserError:
            return "its files are not in this machine's hub cache"
        return ""

    def items(self, dataset: str) -> None:
        kept, again = self._original.run.paths, self.run.paths
        if not self._original.manifest.complete and not kept.items(dataset).exists():
            return
        if reason := self._build_items(dataset):
            self._unchecked.append(f"The items of {dataset} are the run's own: {reason}.")
            _copy(kept.items(dataset), again.items(dataset))
            if self.run.config.datasets[dataset].compare:
                _copy(kept.verdicts / f"{dataset}.filters.parquet", again.filters(dataset))
        else:
            self.outdated.restore_items(dataset)

    def model(self, runner: str) -> None:
        """The replay gives the run's own."""

    def identifier(self) -> None:
        language_id, version = self.run.config.language_id, self._original.manifest.glotlid
        if language_id == "glotlid":
            from huggingface_hub import try_to_load_from_cache

            found = try_to_load_from_cache(GLOTLID, GLOTLID_FILE, revision=version)
            cure = f"run `hf download {GLOTLID} {GLOTLID_FILE} --revision {version}`"
        else:
            file = Path(language_id).expanduser()
            found = str(file) if file.is_file() and file_digest(file) == version else None
            cure = f"put the file with SHA-256 {version} at {language_id}"
            cure += " in the unzipped bundle" if self._original.is_bundle else ""
        if isinstance(found, str):
            write_text(self.run.paths.glotlid, json.dumps({"file": found, "version": version}))
        else:
            self._unchecked.append(
                "The languages of the traces are the run's own: GlotLID's file is not here. "
                f"To check them, {cure}."
            )

    def plan(self, wave: str, subject: str) -> None:
        super().plan(wave, subject)
        for plan in self.run.schedule.plans(wave, subject) if gives_responses(wave) else ():
            if plan.stem not in self.run.schedule.loops(wave, subject):
                self.outdated.restore_requests(plan.stem, subject)

    def generate(self, wave: str, subject: str, runner: str) -> None:
        usage = self._original.usages.get((wave, subject, runner), Usage())
        self.run.serving[runner], receipt = usage, Receipt(refusals=usage.refusals)
        for shard in range(self.run.schedule.shards(wave, subject, runner)):
            path = self.run.paths.job(wave, subject, runner).receipt(shard)
            write_text(path, receipt.model_dump_json())

    def outcome(self, wave: str, subject: str) -> None:
        if wave != RECORDED:
            super().outcome(wave, subject)
        elif error := self._refusal(super().outcome, wave, subject):
            stamp = self.run.wave_stamp(wave, subject)
            self.outdated.restore_refused_responses(subject, error, stamp)
        self.outdated.restore_responses(wave, subject)
        self.outdated.restore_verdicts(wave, subject)

    def gather(self) -> None:
        self.outdated.restore_labels(error := self._refusal(super().gather))
        if error:
            write_text(self.run.paths.gathered, "[]")

    def compare(self, subject: str) -> None:
        if (SIMILARITIES, subject) not in self._original.manifest.unfinished:
            self._unchecked.append(
                f"The similarities of the rollouts of {subject} are the run's own: an audit loads "
                "no encoder."
            )
            kept = read_records(SimilarityFiles(self._original.run).gathered(subject), Verdict)
            files = SimilarityFiles(self.run)
            write_records(files.verdicts(subject), Verdict, kept, files.stamp(subject))

    def probe(self, subject: str) -> None:
        """Activations are too large for a bundle, and taking them needs the weights."""
        if ("probes", subject) in self._original.manifest.unfinished:
            return
        original, probes = self._original.run, ProbeFiles(self.run)
        kept, own = ProbeFiles(original).job(subject), probes.job(subject)
        try:
            _copy(kept.queue, own.queue)
            for file in kept.folder.rglob("*.npy"):
                link = own.folder / file.relative_to(kept.folder)
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(file)
            probing.fit_probes(self.run, subject)
        except (FileNotFoundError, UserError):
            self._unchecked.append(
                f"The probes of {subject} are the run's own: its activations are not here."
            )
            fitted = read_records(original.paths.probes(subject), Estimate)
            write_records(self.run.paths.probes(subject), Estimate, fitted, probes.stamp(subject))


def _weigh_refusals(replay: Replay, outcome: Outcome) -> None:
    """A local engine refuses nothing, and the desk finds a prompt too long by itself."""
    for runner, addresses in replay.trusted.items():
        if not addresses:
            continue
        refusals = counted(len(addresses), "refusal")
        if replay.model(runner).settings.is_local:
            outcome.fail(
                "usage.json",
                f"{refusals} by the local model {runner} that its context and tokenizer do "
                f"not explain: {some(sorted(addresses), 3)}",
            )
        else:
            outcome.unchecked.append(
                f"{refusals} by the server of {runner} taken on trust: refusals are not stored."
            )


def recompute(replay: Replay, outcome: Outcome) -> None:
    """What has to be taken on trust is noted in `outcome`."""
    recomputation = _Recomputation(replay, outcome)
    recomputation.estimates(without=replay.original.manifest.unfinished)
    recomputation.outdated.restore_estimates()
    outcome.outdated += recomputation.outdated.lines()
    _weigh_refusals(replay, outcome)
