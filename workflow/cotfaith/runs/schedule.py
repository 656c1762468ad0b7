"""Which rounds and waves a config needs. It follows from the config alone, so the DAG is fixed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from cotfaith.config.run import TRANSLATOR, Config, judge_runner
from cotfaith.kit.study import PREPARE, WAVES, Loop, Review, Round, Study
from cotfaith.records import POOLED
from cotfaith.runs.own_names import BUILT_IN_ROUNDS
from cotfaith.runs.paths import RECORDED, Paths
from cotfaith.studies.registry import studies_in


def gives_responses(wave: str) -> bool:
    """Other waves give verdicts."""
    return wave == RECORDED or WAVES[wave] == "subject"


def job_key(wave: str, subject: str, runner: str) -> str:
    return f"{wave}/{subject}/{runner}"


@dataclass(frozen=True)
class Schedule:
    """A job serves one wave, one subject and one runner: the model that runs."""

    config: Config
    paths: Paths
    shard_counts: Mapping[str, int] = field(default_factory=dict)

    @cached_property
    def studies(self) -> dict[str, Study[Any]]:
        return studies_in(self.config)

    @property
    def subjects(self) -> list[str]:
        """With `all`, if there is work that belongs to no one model, such as testing a judge."""
        models = [name for name in self.config.models if self.config.studies_of(name)]
        return [*models, POOLED] if self.rounds(POOLED) else models

    @property
    def all_datasets(self) -> list[str]:
        """Those that a study uses."""
        return [name for name in self.config.datasets if self.config.languages_of(name)]

    def _is_recorded(self, subject: str) -> bool:
        return subject != POOLED and bool(self.config.models[subject].recorded)

    def _applies(self, study: str, round_: Round | Review, subject: str) -> bool:
        if isinstance(round_, Review) and not round_.per_subject:
            has_work = round_.wave != PREPARE or bool(self.config.tables(study))
            return subject == POOLED and has_work and bool(self.config.judges_of(study))
        if subject not in self.config.subjects(study):
            return False
        if self._is_recorded(subject):
            return WAVES[round_.wave] == "judge"
        if isinstance(round_, Round) and round_.needs not in ("", *self.config.studies_of(subject)):
            return False
        if isinstance(round_, Round) and round_.only_if:
            datasets = dict(self.config.tables(study))
            samplings = (self.config.sampling_for(subject, it, study) for it in datasets)
            return any(map(round_.only_if, samplings))
        return True

    def rounds(self, subject: str) -> list[tuple[str, Round | Review]]:
        """Each with its study. A recorded model's responses can only be judged."""
        return [
            (study, round_)
            for study, settings in sorted(self.config.studies.items())
            for round_ in self.studies[study].rounds(settings)
            if self._applies(study, round_, subject)
        ]

    def waves(self, subject: str) -> list[str]:
        used = {round_.wave for _, round_ in self.rounds(subject)}
        first = [RECORDED] if self._is_recorded(subject) else []
        return first + [wave for wave in WAVES if wave in used]

    def runners(self, wave: str, subject: str) -> list[str]:
        """Their settings are in `Config.runners`. A wave of judges may have none."""
        if wave == RECORDED:
            return []
        if WAVES[wave] != "judge":
            return [subject if WAVES[wave] == "subject" else TRANSLATOR]
        studies = {study for study, round_ in self.rounds(subject) if round_.wave == wave}
        return sorted(
            {judge_runner(it) for study in studies for it in self.config.judges_of(study)}
        )

    def jobs(self) -> list[tuple[str, str, str]]:
        """Every wave, subject and runner."""
        return [
            (wave, subject, runner)
            for subject in self.subjects
            for wave in self.waves(subject)
            for runner in self.runners(wave, subject)
        ]

    @property
    def all_rules(self) -> list[str]:
        """The rules that plan this run's rounds."""
        return sorted({it.rule for subject in self.subjects for _, it in self.rounds(subject)})

    def rules(self, wave: str, subject: str) -> list[str]:
        return sorted({round_.rule for _, round_ in self.rounds(subject) if round_.wave == wave})

    def plans(self, wave: str, subject: str) -> list[Path]:
        return [self.paths.plan(rule, subject) for rule in self.rules(wave, subject)]

    def loops(self, wave: str, subject: str) -> dict[str, tuple[str, Loop]]:
        """By rule, each with its study. Their plans hold responses, and not trials."""
        rounds = ((study, it) for study, it in self.rounds(subject) if it.wave == wave)
        return {it.rule: (study, it) for study, it in rounds if isinstance(it, Loop)}

    def sources(self, rule: str, subject: str) -> list[tuple[str, str]]:
        """The waves of its own studies whose outcome a rule reads, each with its subject."""
        if subject == POOLED:
            return []
        rounds, order = self.rounds(subject), [RECORDED, *WAVES]
        own = {study: round_.wave for study, round_ in rounds if round_.rule == rule}
        used = {RECORDED, *(round_.wave for study, round_ in rounds if study in own)}
        if any(self.studies[study].borrows for study in own):
            used.update(filter(gives_responses, WAVES))
        limit = max(map(order.index, own.values()))
        waves = [it for it in self.waves(subject) if it in used and order.index(it) < limit]
        filters = [(PREPARE, POOLED)] if self.prepared(subject) & own.keys() else []
        return filters + [(wave, subject) for wave in waves]

    def models(self, rule: str, subject: str) -> list[str]:
        """Those that a rule needs resolved. With no judge, a review may plan fewer cases.

        A user's first round may count tokens. Any later one follows the subject's own wave.
        """
        rounds = [it for _, it in self.rounds(subject) if it.rule == rule]
        waves = {it.wave for it in rounds}
        judges = [
            it for wave in waves if WAVES[wave] == "judge" for it in self.runners(wave, subject)
        ]
        is_own = any(isinstance(it, Round) and it.rule not in BUILT_IN_ROUNDS for it in rounds)
        return judges + [subject] * is_own

    def prepared(self, subject: str) -> set[str]:
        """The studies of a subject whose items a judge filters first."""
        filtering = {study for study, round_ in self.rounds(POOLED) if round_.wave == PREPARE}
        return (
            set() if self._is_recorded(subject) else filtering & {*self.config.studies_of(subject)}
        )

    def datasets(self, rule: str, subject: str) -> list[str]:
        """The data sets whose items a rule reads."""
        rounds = [(study, it) for study, it in self.rounds(subject) if it.rule == rule]
        if self._is_recorded(subject) or (subject == POOLED and rounds[0][1].wave != PREPARE):
            return []
        return sorted({dataset for study, _ in rounds for dataset, _ in self.config.tables(study)})

    def identifies(self, wave: str, subject: str) -> bool:
        """Whether a wave tells the languages of its traces."""
        studies = {study for study, round_ in self.rounds(subject) if round_.wave == wave}
        studies.update(self.config.studies_of(subject) if wave == RECORDED else ())
        return any(self.studies[study].identifies_languages for study in studies)

    def identifier_files(self, wave: str, subject: str) -> list[Path]:
        is_needed = self.config.identifier == "glotlid" and self.identifies(wave, subject)
        return [self.paths.glotlid] * is_needed

    def shards(self, wave: str, subject: str, runner: str) -> int:
        return self.shard_counts.get(job_key(wave, subject, runner), 1)

    def receipts(self, wave: str, subject: str, runner: str) -> list[Path]:
        job = self.paths.job(wave, subject, runner)
        return [job.receipt(shard) for shard in range(self.shards(wave, subject, runner))]

    def outcomes(self) -> dict[Path, tuple[str, str]]:
        """The file of responses or verdicts for each wave and subject."""
        return {
            self.paths.outcome(wave, subject): (wave, subject)
            for subject in self.subjects
            for wave in self.waves(subject)
        }
