"""The workflow's steps in one process, without Snakemake."""

from collections.abc import Callable, Collection, Hashable

from cotfaith.errors import UserError
from cotfaith.runs.paths import RECORDED
from cotfaith.runs.probe_files import ProbeFiles
from cotfaith.runs.run import Run
from cotfaith.runs.similarity_files import SimilarityFiles
from cotfaith.steps import (
    analysis,
    generating,
    importing,
    inputs,
    planning,
    probing,
    reading,
    similarities,
)


class Driver:
    """Takes each step once, after those that the schedule says it rests on, as the rules do.

    An audit and `cotfaith plan` override the steps that would fetch or run a model.
    """

    def __init__(self, run: Run) -> None:
        self.run = run
        self._taken: dict[Hashable, UserError | None] = {}

    def need(self, step: Callable[..., None], *arguments: str) -> None:
        """A step that has failed fails again at once."""
        key = step, arguments
        if key not in self._taken:
            self._taken[key] = None
            try:
                step(*arguments)
            except UserError as error:
                self._taken[key] = error
        if failure := self._taken[key]:
            raise failure

    def items(self, dataset: str) -> None:
        importing.items(self.run, dataset)

    def model(self, runner: str) -> None:
        inputs.model(self.run, runner)

    def identifier(self) -> None:
        inputs.glotlid(self.run)

    def plan(self, wave: str, subject: str) -> None:
        schedule = self.run.schedule
        for rule in schedule.rules(wave, subject):
            for source in schedule.sources(rule, subject):
                self.need(self.outcome, *source)
            for dataset in schedule.datasets(rule, subject):
                self.need(self.items, dataset)
            for runner in schedule.models(rule, subject):
                self.need(self.model, runner)
            planning.plan(self.run, rule, subject)

    def generate(self, wave: str, subject: str, runner: str) -> None:
        generating.queue(self.run, wave, subject, runner)
        for shard in range(self.run.schedule.shards(wave, subject, runner)):
            generating.generate(self.run, wave, subject, runner, str(shard))

    def outcome(self, wave: str, subject: str) -> None:
        """A wave's responses or verdicts."""
        runners = self.run.schedule.runners(wave, subject)
        for runner in runners:
            self.need(self.model, runner)
        if wave != RECORDED:
            self.need(self.plan, wave, subject)
        for runner in runners:
            self.generate(wave, subject, runner)
        if self.run.schedule.identifier_files(wave, subject):
            self.need(self.identifier)
        if wave == RECORDED:
            importing.recorded(self.run, subject)
        else:
            reading.read(self.run, wave, subject)

    def probe(self, subject: str) -> None:
        probing.queue_activations(self.run, subject)
        probing.take_activations(self.run, subject)
        probing.fit_probes(self.run, subject)

    def encoders(self) -> None:
        similarities.encoders(self.run)

    def compare(self, subject: str) -> None:
        self.need(self.encoders)
        similarities.compare_sentences(self.run, subject)

    def gather(self) -> None:
        analysis.responses(self.run)

    def estimates(self, without: Collection[tuple[str, str]] = ()) -> None:
        """All but the report. `without` are waves to leave out, each with its subject."""
        for dataset in self.run.schedule.all_datasets:
            self.need(self.items, dataset)
        for outcome in self.run.schedule.outcomes().values():
            if outcome not in without:
                self.need(self.outcome, *outcome)
        for subject in ProbeFiles(self.run).subjects:
            self.probe(subject)
        for subject in SimilarityFiles(self.run).subjects:
            self.compare(subject)
        self.gather()
        analysis.statistics(self.run)
