"""Following a loop from one response, as far as the store's completions reach."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from cotfaith.cluster.timing import TYPICAL_SHARE, Load
from cotfaith.errors import UserError
from cotfaith.generation.desk import Desk, Pending
from cotfaith.generation.responding import respond
from cotfaith.kit.scope import Scope
from cotfaith.kit.scorers import Scoring
from cotfaith.kit.study import Loop
from cotfaith.record_files import read_records
from cotfaith.records import Response, Trial
from cotfaith.runs.own_names import check_condition
from cotfaith.runs.plans import borrowers_of
from cotfaith.runs.run import Run


@dataclass(frozen=True, slots=True)
class Start:
    """A response from which the loop of a rule sets out."""

    rule: str
    source: Response

    def most(self, loop: Loop) -> int:
        return loop.most_from(self.source) if loop.most_from else loop.most


Key = tuple[str, str]


def _key(start: Start) -> Key:
    return start.rule, start.source.id


class Loops:
    """Those of one wave and subject.

    A loop is run from its beginning each time that the model has answered it. So what it has got
    so far is kept, and no reply is read twice.
    """

    def __init__(
        self,
        run: Run,
        wave: str,
        subject: str,
        desk: Desk,
        known_scores: Callable[[], dict[str, Response] | None] | None = None,
    ) -> None:
        self._run, self._subject, self._desk = run, subject, desk
        self._loops = run.schedule.loops(wave, subject)
        self._borrowers = borrowers_of(run, subject)
        self._score = Scoring(run.config, known_scores or run.known_scores)
        self._count_tokens = lru_cache(1024)(lambda text: len(desk.tokens.encode(text)))
        self._got: dict[Key, dict[str, Response]] = defaultdict(dict)

    def __iter__(self) -> Iterator[Start]:
        for rule in self._loops:
            sources = read_records(self._run.paths.plan(rule, self._subject), Response)
            yield from (Start(rule, it) for it in {it.id: it for it in sources}.values())

    def _most(self, start: Start) -> int:
        return start.most(self._loops[start.rule][1])

    def answered(self, start: Start) -> int:
        """Of a loop that has just raised Pending."""
        return len(self._got[_key(start)])

    def still_to_come(self, start: Start, ordered: Load) -> Load:
        """The most that such a loop may yet ask. Its prompts will be like those `ordered`."""
        study, _ = self._loops[start.rule]
        left = self._most(start) - self.answered(start)
        sampling = self._run.config.sampling_for(self._subject, start.source.dataset, study)
        read = ordered.prompt_tokens / ordered.requests
        return Load(left, left * read, left * TYPICAL_SHARE * sampling.max_tokens)

    def _respond(self, trial: Trial, got: dict[str, Response]) -> Response:
        if trial.id in got:
            return got[trial.id]
        place = trial.condition, trial.item.dataset, trial.item.language
        studies = tuple(sorted({*trial.studies, *self._borrowers.get(place, ())}))
        languages = self._run.config.languages
        response = self._score(respond(replace(trial, studies=studies), self._desk, languages))
        if not response.note:  # what a server has refused may yet be answered
            got[trial.id] = response
        return response

    def _check(self, trial: Trial, asked: dict[str, Trial], start: Start) -> None:
        study, loop = self._loops[start.rule]
        where = f"studies.{study}: {loop.rule}"
        if not isinstance(trial, Trial):
            raise UserError(f"{where} asks for {trial!r:.60}, no Trial")
        check_condition(trial, loop, study, self._run.config)
        if asked.setdefault(trial.id, trial).request != trial.request:
            raise UserError(
                f"{where} asks two different things of item '{trial.item.id}' under the condition "
                f"'{trial.condition}' and the variant '{trial.variant}'. Give each its own variant"
            )

    def follow(self, start: Start) -> list[tuple[Trial, Response]]:
        """All that the loop asks, each once. Raises Pending while the store lacks any of it."""
        config, got, most = self._run.config, self._got[_key(start)], self._most(start)
        study, loop = self._loops[start.rule]
        asked: dict[str, Trial] = {}
        responses: dict[str, Response] = {}

        def ask(trials: Iterable[Trial]) -> list[Response]:
            batch, pending = list(trials), None
            for trial in batch:
                self._check(trial, asked, start)
            if len(asked) > most:
                raise _beyond_its_bound(study, loop, start.source, most)
            for trial in batch:
                try:
                    responses[trial.id] = self._respond(trial, got)
                except Pending as waiting:  # the rest are ordered with it
                    pending = pending or waiting
            if pending:
                raise pending
            return [responses[it.id] for it in batch]

        scope = Scope(study, config.studies[study], config, self._subject, self._count_tokens)
        loop.follow(scope, start.source, ask)
        del self._got[_key(start)]
        return [(asked[id_], response) for id_, response in responses.items()]

    def leading_to(self, response: Response) -> Iterator[Trial]:
        """The trial of a response, if a loop asked for it."""
        for start in self:
            if (start.source.dataset, start.source.item) == (response.dataset, response.item):
                yield from (it for it, _ in self.follow(start) if it.id == response.id)


def _beyond_its_bound(study: str, loop: Loop, source: Response, most: int) -> UserError:
    return UserError(
        f"studies.{study}: {loop.rule} asks for more than {most:,} responses on item "
        f"'{source.item}'. Let it stop sooner, or raise its 'most'"
    )
