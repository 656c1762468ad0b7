"""What a pilot's requests read and wrote, and what follows from that for a larger run.

The pilot is planned anew from the present config and answered from the store. So a pilot that an
edit has outdated gives no figures, and a wave that the edit leaves alone still does.
"""

import collections
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from cotfaith.cluster.timing import Load
from cotfaith.config.run import pilot_name
from cotfaith.errors import UserError
from cotfaith.generation.desk import Desk, Pending, Reply
from cotfaith.generation.engines.billing import with_reasoning
from cotfaith.generation.orders import Refusal
from cotfaith.generation.segments import Entry
from cotfaith.record_files import read_columns
from cotfaith.records import POOLED, Case, Request
from cotfaith.runs.looping import Start
from cotfaith.runs.paths import RECORDED, Paths
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot
from cotfaith.runs.source import last_stamp
from cotfaith.runs.work import Work
from cotfaith.steps.stored import Count, Counter, Kind, kinds_in

Job = tuple[str, str, str]


def last_limit(run: Run) -> int | None:
    """That of the config's pilot, if one has been started."""
    paths = Paths(run.snapshot.paths.root.with_name(pilot_name(run.config.full_name)))
    with suppress(UserError):
        return Snapshot.read(paths.snapshot(last_stamp(paths)), runs_plugins=False).config.limit
    return None


class _Listener(Desk):
    """A desk that notes the tokens of its replies, by their completions."""

    def __init__(self, run: Run, runner: str) -> None:
        super().__init__(run.model(runner), run.tokens(runner), run.store)
        self.heard: dict[str, Load] = {}

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        return {it.id: it for own in self._index.values() for it in own}

    def ask(self, request: Request) -> Reply | Refusal:
        reply = super().ask(request)
        if isinstance(reply, Reply):
            thought = self._entries[reply.completion].load().reasoning_tokens
            written = with_reasoning(reply.completion_tokens, thought)
            self.heard.setdefault(reply.completion, Load(1, reply.prompt_tokens, written))
        return reply


@dataclass
class _Tally:
    """Of one kind of work: how many pieces of it asked the model, and what that took in all.

    `rest` is the most that the larger run adds to the same pieces, where they are loops.
    """

    pieces: int = 0
    load: Load = field(default_factory=Load)
    rest: Load = field(default_factory=Load)


def _sizes(counter: Counter, subject: str) -> collections.Counter[str]:
    """The rows that a subject's work grows with, in each data set."""
    run = counter.run
    if run.config.models[subject].recorded:
        counter.need(counter.outcome, RECORDED, subject)
        files = [run.paths.outcome(RECORDED, subject)]
    else:
        tables = (it for study in run.config.studies_of(subject) for it in run.config.tables(study))
        for dataset in (datasets := dict(tables)):
            counter.need(counter.items, dataset)
        files = list(map(run.paths.items, datasets))
    return collections.Counter(name for it in files for (name,) in read_columns(it, "dataset"))


@dataclass(frozen=True)
class Outlook:
    """`stored` are the pilot's own requests, and `missing` what the larger run adds."""

    stored: int
    missing: Load


class Pilot:
    """`own` counts the pilot, and `larger` the run to be forecast. Ask for its jobs in order."""

    def __init__(self, own: Counter, larger: Counter) -> None:
        self._own, self._larger = own, larger
        self._paid: set[str] = set()

    def _tallies(self, job: Job) -> dict[Kind, _Tally]:
        """Raises Pending if the pilot has not finished the job. Equal requests count once."""
        wave, subject, runner = job
        run, tallies = self._own.run, collections.defaultdict[Kind, _Tally](_Tally)
        desk, kind_of = _Listener(run, runner), kinds_in(run, subject)
        with suppress(FileNotFoundError):
            desk.refusals.update(Run(run.snapshot).usage(*job).refusals)
        work = Work(run, wave, subject, desk)
        for planned in work:
            desk.heard.clear()
            work.settle(planned)
            if not desk.heard:
                continue
            load = sum((it for id_, it in desk.heard.items() if id_ not in self._paid), Load())
            if isinstance(planned, Case) and desk.model.settings.engine == "google-translate":
                characters = sum(len(it.text) for it in planned.texts)
                load = Load(load.requests, characters * load.requests / len(desk.heard))
            self._paid.update(desk.heard)
            tally = tallies[kind_of(planned)]
            tally.pieces, tally.load = tally.pieces + 1, tally.load + load
            if isinstance(planned, Start):
                tally.rest += self._rest_of(job, planned, sum(desk.heard.values(), Load()))
        return tallies

    def _rest_of(self, job: Job, start: Start, asked: Load) -> Load:
        """A loop that the pilot's bound has ended may go on to the larger run's."""
        wave, subject, _ = job
        loops = (it.run.schedule.loops(wave, subject) for it in (self._own, self._larger))
        small, large = (start.most(it[start.rule][1]) for it in loops)
        return asked.share(max(0, large / small - 1)) if asked.requests >= small else Load()

    def _by_items(self, job: Job, tallies: Mapping[Kind, _Tally]) -> Iterator[Load]:
        """For a wave that cannot be planned yet. Its share of requests stays the pilot's."""
        wave, subject, _ = job
        small, large = _sizes(self._own, subject), _sizes(self._larger, subject)
        run = self._larger.run
        loops = run.schedule.loops(wave, subject)
        for (dataset, rule), tally in tallies.items():
            times = large[dataset] / small[dataset] if dataset else large.total() / small.total()
            if rule in loops and (most := loops[rule][1].most_items) is not None:
                languages = sum(it == dataset for it, _ in run.config.tables(loops[rule][0]))
                times = min(times, most * languages / tally.pieces)
            yield tally.load.share(max(0, times - 1)) + tally.rest.share(times)

    def _by_pieces(self, count: Count, tallies: Mapping[Kind, _Tally]) -> Iterator[Load]:
        """For a wave whose missing work is known. A kind that is new is taken to be as the rest."""
        loads = (it.load for it in tallies.values())
        whole = _Tally(sum(it.pieces for it in tallies.values()), sum(loads, Load()))
        for kind, pieces in count.waiting.items():
            tally = tallies.get(kind, whole)
            yield (tally.load + tally.rest).share(pieces / tally.pieces)

    def outlook(self, job: Job, count: Count | None) -> Outlook | None:
        """None where the pilot has not finished the job, or made no request in it."""
        if not self._own.count(*job) or (job[1] == POOLED and not count):
            return None
        with suppress(Pending, UserError):
            if tallies := self._tallies(job):
                loads = self._by_pieces(count, tallies) if count else self._by_items(job, tallies)
                return Outlook(sum(it.load.requests for it in tallies.values()), sum(loads, Load()))
        return None
