"""The stamps of rounds and waves. Each covers what its step reads, so an edit reruns no other."""

from collections.abc import Iterator
from functools import cache

from cotfaith.config.run import TRANSLATOR, judge_runner
from cotfaith.hashing import digest
from cotfaith.kit.originals import ORIGINALS
from cotfaith.kit.own_edits import EditSettings
from cotfaith.kit.scorers import scorer_names
from cotfaith.kit.study import PREPARE, WAVES, Review, Round
from cotfaith.records import POOLED
from cotfaith.runs.own_names import may_give
from cotfaith.runs.paths import RECORDED
from cotfaith.runs.schedule import Schedule
from cotfaith.runs.snapshot import Snapshot
from cotfaith.studies.registry import BUILT_IN
from cotfaith.studies.rubric import RubricSettings

_ORDER = [RECORDED, *WAVES]


class Stamps:
    def __init__(self, snapshot: Snapshot, schedule: Schedule) -> None:
        self._snapshot, self._schedule, self._config = snapshot, schedule, snapshot.config
        self._rounds, self._tasks = cache(schedule.rounds), cache(self._tasks_of)
        self._questions, self._got = cache(self._questions_of), cache(self._got_before)

    def of_round(self, rule: str, subject: str) -> str:
        """Of the plan that one or more studies make under a rule."""
        own = (it for it in self._rounds(subject) if it[1].rule == rule)
        return digest([self._plan(*it, subject) for it in own], length=16)

    def of_study(self, study: str, wave: str, subject: str) -> str:
        """Of all that a study has got for a subject when a wave is over."""
        return self._got(study, subject, _ORDER.index(wave) + 1)

    def of_wave(self, wave: str, subject: str) -> str:
        """Of a wave's responses or verdicts."""
        studies = {study for study, it in self._rounds(subject) if it.wave == wave}
        studies.update(study for study, _ in self._takers(wave, subject))
        return digest({it: self.of_study(it, wave, subject) for it in studies}, length=16)

    def _takers(self, wave: str, subject: str) -> Iterator[tuple[str, object]]:
        """The studies that get responses of a wave without planning them, and which those are."""
        for study in [] if subject == POOLED else self._config.studies_of(subject):
            settings, own = self._config.studies[study], self._schedule.studies[study]
            if wave == RECORDED:
                conditions = sorted(own.conditions(settings))
                yield study, (conditions, settings.datasets, settings.languages)
            elif any(self._lent(study, subject, wave)):
                yield study, sorted(own.borrows)

    def _lent(self, study: str, subject: str, wave: str) -> Iterator[tuple[str, Round]]:
        """The rounds of a wave from which a study may borrow, each with its own study."""
        borrowed = self._schedule.studies[study].borrows
        for other, it in self._rounds(subject) if borrowed else ():
            if isinstance(it, Round) and it.wave == wave and other != study:
                lender = self._schedule.studies[other]
                if any(may_give(lender, it, name, self._config) for name in borrowed):
                    yield other, it

    def _got_before(self, study: str, subject: str, place: int) -> str:
        """`place` counts the waves that are over."""
        parts: list[object] = [self._questions(study, subject)]
        if subject != POOLED and place > 1 and study in self._schedule.prepared(subject):
            parts.append(self.of_study(study, PREPARE, POOLED))
        for wave in _ORDER[:place]:
            own = [it for it in self._rounds(subject) if (it[0], it[1].wave) == (study, wave)]
            parts += (self._plan(*it, subject) for it in (*own, *self._lent(study, subject, wave)))
            parts += (self._assistants(study, wave) for _ in own[:1])
            if wave != RECORDED or wave in self._schedule.waves(subject):
                parts += (taken for name, taken in self._takers(wave, subject) if name == study)
        return digest(parts, length=16)

    def _plan(self, study: str, round_: Round | Review, subject: str) -> str:
        """An unedited response rests on none of a study's own keys."""
        earlier = self._got(study, subject, _ORDER.index(round_.wave))
        own = None if round_ in ORIGINALS.values() else self._own_keys(study)
        return digest(study, round_.rule, own, earlier)

    def _is_plugin(self, study: str) -> bool:
        return study not in BUILT_IN and not isinstance(self._config.studies[study], RubricSettings)

    def reads_all(self, study: str) -> bool:
        """A plugin's whole study is handed the config and every verdict, and may use any."""
        return self._is_plugin(study) and not isinstance(self._config.studies[study], EditSettings)

    def _own_keys(self, study: str) -> object:
        studies = self._snapshot.plain["studies"]
        keys = {it: studies[it] | {"models": None} for it in studies}
        read = keys if self.reads_all(study) else keys[study]
        return read, self._config.judges_of(study), self._tasks(study)

    def _tasks_of(self, study: str) -> str:
        """All but those that belong to other studies alone."""
        own, tasks = self._schedule.studies[study], self._snapshot.plain["tasks"]
        others = {task for it in BUILT_IN.values() for task in (*it.tasks, *it.filters)}
        others |= {name for name, it in self._config.tasks.items() if it.is_rubric}
        left_out = set() if self.reads_all(study) else others - {*own.tasks, *own.filters}
        return digest({name: it for name, it in tasks.items() if name not in left_out})

    def _assistants(self, study: str, wave: str) -> list[str]:
        judges = map(judge_runner, self._config.judges_of(study))
        runners = {"subject": (), "translator": (TRANSLATOR,), "judge": judges}[WAVES[wave]]
        return [self._snapshot.assistant_stamp(it) for it in runners]

    def _questions_of(self, study: str, subject: str) -> str:
        """What is asked of whom, and how the replies are read."""
        snapshot, config, plain = self._snapshot, self._config, self._snapshot.plain
        tables = sorted(config.tables(study))
        datasets = {it: (snapshot.dataset_stamp(it), plain["datasets"][it]) for it in dict(tables)}
        # A recorded file may hold any data set, also one that no study generates on.
        is_recorded = subject != POOLED and config.models[subject].recorded
        groups = {key: it.group_by for key, it in config.datasets.items() if is_recorded}
        scorers = {k: v for k, v in scorer_names(config).items() if k in {*datasets, *groups}}
        plugins = [it.text for it in config.plugins if scorers or self._is_plugin(study)]
        model = subject == POOLED or (
            snapshot.model_stamp(subject),
            (plain["sampling"], plain["models"][subject]["sampling"]),
            plain["studies"][study]["sampling"],
        )
        identifies = self._schedule.studies[study].identifies_languages
        identifier = identifies and (plain["language_id"], snapshot.identifier_file)
        return digest(
            snapshot.common, model, tables, datasets, groups, scorers, plugins, identifier
        )
