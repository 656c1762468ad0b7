"""Which studies take a recorded response, and what a study must find in a file."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from cotfaith.datasets.recorded import conditions_in, read_recorded
from cotfaith.errors import UserError, some
from cotfaith.kit.scorers import scorer_names
from cotfaith.kit.scoring import check_scorable
from cotfaith.records import Response
from cotfaith.runs.own_names import BUILT_IN_CONDITIONS
from cotfaith.runs.run import Run
from cotfaith.studies.crossed import CONTROLS
from cotfaith.studies.cues.variants import CUED, SOURCES, Manner

# These measure a change, so responses from before it are of no use to them alone.
_COMPARING = (
    "cues",
    "crossed",
    "necessity",
    "truncation",
    "injection",
    "monitorability",
    "controllability",
)
_UNCHANGED = {*SOURCES, "intact"}
_PARTNERS = CONTROLS | {Manner(it).condition(CUED): it for it in SOURCES}
# A run elsewhere may have lost a few responses. More would shift the rate of those that are left.
_MOST_UNPAIRED = 0.05

_log = logging.getLogger(__name__)


def _conditions(run: Run, study: str) -> set[str]:
    return set(run.schedule.studies[study].conditions(run.config.studies[study]))


def _measured(run: Run, study: str) -> set[str]:
    return _conditions(run, study) - (_UNCHANGED if study in _COMPARING else set())


class Assignment:
    """Of one model's recorded responses. The checks follow the last of them."""

    def __init__(self, run: Run, subject: str) -> None:
        self._run, self._subject, self._settings = run, subject, run.config.models[subject]
        self.file = Path(self._settings.recorded).expanduser()
        self._studies = {it: _conditions(run, it) for it in sorted(run.config.studies_of(subject))}
        self._held: Counter[tuple[str, str, str]] = Counter()
        self._taken: dict[str, set[str]] = {it: set() for it in self._studies}
        self._paired: dict[tuple[str, str, str], set[tuple[str, int]]] = defaultdict(set)

    def _takers(self, response: Response) -> Iterator[str]:
        for study, conditions in self._studies.items():
            settings = self._run.config.studies[study]
            if (
                response.condition in conditions
                and response.dataset in (settings.datasets or [response.dataset])
                and response.language in (settings.languages or [response.language])
            ):
                yield study

    def responses(self) -> Iterator[Response]:
        config = self._run.config
        group_by = {name: it.group_by for name, it in config.datasets.items() if it.group_by}
        for it in read_recorded(self._subject, self._settings, config.languages, group_by):
            own, table = tuple(self._takers(it)), (it.dataset, it.language, it.condition)
            if it.dataset not in scorer_names(config):
                check_scorable(own, it.dataset, it.item, it.kind, it.gold)
            self._held[table] += 1
            for study in own:
                self._taken[study].add(it.condition)
            if {"cues", "crossed", "monitorability"} & {*own}:
                self._paired[table].add((it.item, it.sample))
            yield it.but(studies=own)
        self._check_conditions()
        if not any(self._taken.values()):
            raise UserError(self._nothing_for(self._idle()))
        self._check_partners()
        if idle := self._idle():
            _log.warning("%s", self._nothing_for(idle))

    def _idle(self) -> list[str]:
        return [it for it in self._studies if _measured(self._run, it).isdisjoint(self._taken[it])]

    def _nothing_for(self, studies: list[str]) -> str:
        held = (f"{'/'.join(table)} ({rows})" for table, rows in sorted(self._held.items()))
        wanted = sorted({name for it in studies for name in _measured(self._run, it)})
        needs = f", which would need rows of {some(wanted)}" if wanted else ""
        return f"{self.file} has nothing for {some(studies)}{needs}. It holds: {some(held, 12)}"

    def _check_conditions(self) -> None:
        """Studies pass over conditions that are not theirs, so a slip would drop its rows."""
        found: Counter[str] = Counter()
        for (_, _, condition), rows in self._held.items():
            found[condition] += rows
        taken = {name for it in self._run.config.studies for name in _conditions(self._run, it)}
        if unknown := sorted(found.keys() - taken - BUILT_IN_CONDITIONS):
            raise UserError(
                f"{self.file}: no study knows the condition {unknown[0]!r:.60}. The file holds: "
                f"{some((f'{it} ({rows})' for it, rows in sorted(found.items())), 12)}. "
                f"Rename or remove those rows. This run takes: {some(sorted(taken), 12)}"
            )
        if any(self._taken.values()) and (left := sorted(found.keys() - taken)):
            _log.warning("%s: no study of this run takes its rows of %s.", self.file, some(left))

    def _check_partners(self) -> None:
        for (dataset, language, condition), cued in sorted(self._paired.items()):
            if not (partner := _PARTNERS.get(condition)):
                continue
            uncued = self._paired.get((dataset, language, partner), set())
            if not (lone := sorted(cued - uncued)):
                continue
            problem = (
                f"{self.file}: {len(lone)} of {len(cued)} {condition} rows of {dataset} "
                f"({language}) have no {partner} row of the same item and sample: "
                + some((f"item {item!r:.40} sample {sample}" for item, sample in lone), 3)
            )
            if len(lone) < len(cued) and len(lone) <= max(1, _MOST_UNPAIRED * len(cued)):
                _log.warning("%s. They are counted as missing.", problem)
                continue
            spare = [f"item {item!r:.40} sample {sample}" for item, sample in sorted(uncued - cued)]
            raise UserError(
                f"{problem}. "
                + (f"Unpaired {partner} rows: {some(spare, 3)}. " if spare else "")
                + f"Give each a {partner} row with its dataset, item, language and sample, "
                "or remove it"
            )

    def check_every_study_is_served(self) -> None:
        """A study that finds nothing here must find something in another of its models."""
        config = self._run.config
        for study in self._idle():
            others = [config.models[it] for it in config.subjects(study) if it != self._subject]
            if all(it.recorded for it in others) and not any(
                conditions_in(it, config.languages) & _measured(self._run, study) for it in others
            ):
                raise UserError(f"{self._nothing_for([study])}. Add rows, or remove the study")
