"""A finished run as its audit sees it: in a scratch folder, with only the completions it used."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from cotfaith.audit.finished import Finished
from cotfaith.errors import UserError
from cotfaith.generation.desk import Desk, Pending, Reply
from cotfaith.generation.models import Identity, ResolvedModel
from cotfaith.generation.orders import Refusal
from cotfaith.generation.segments import Entry
from cotfaith.generation.store import Store
from cotfaith.generation.tokens import Tokens
from cotfaith.records import LanguageCount, Request, Response
from cotfaith.runs.run import Run, Usage


class SealedStore(Store):
    """A store as one run saw it: its completions and its commits. It is never written."""

    def __init__(self, finished: Finished) -> None:
        super().__init__(finished.run.store.root)
        self._finished = finished
        self._indexes: dict[str, defaultdict[str, list[Entry]]] = {}

    def pinned(self, kind: str, name: str) -> str:
        for commits in self._finished.manifest.hub_data.values():
            if commit := commits.get(name.rpartition("@")[0]):
                return commit
        raise UserError(f"manifest.json has no commit for {name}")

    def set_aside(self, segment: Path, damaged: Mapping[int, bytes]) -> str:
        return ""  # an audit names what the run has lost by it

    def index(self, model: Identity) -> defaultdict[str, list[Entry]]:
        if model.key not in self._indexes:
            models = self._finished.manifest.models
            names = (name for name, it in models.items() if it.key == model.key)
            used = {id_ for name in names for id_ in self._finished.completions(name)}
            self._indexes[model.key] = defaultdict(list)
            for address, entries in super().index(model).items():
                if own := [entry for entry in entries if entry.id in used]:
                    self._indexes[model.key][address] = own
        return self._indexes[model.key]


class ClosedDesk(Desk):
    """It takes no orders. What the store lacks is refused, so that the rest can be recomputed.

    Of the refusals that the run `claims`, those that it cannot work out itself go into `trusted`.
    """

    is_finished = True
    claims: Mapping[str, Refusal]
    trusted: set[str]
    unanswered: set[str]

    def ask(self, request: Request) -> Reply | Refusal:
        try:
            return super().ask(request)
        except Pending as pending:
            address = pending.order.address
        if address not in self.claims:
            self.unanswered.add(address)
            return Refusal("missing", "not in the store")
        self.trusted.add(address)
        self.refusals[address] = self.claims[address]
        return super().ask(request)

    def ask_if_possible(self, request: Request) -> Reply | None:
        """A run that did without it is not damaged."""
        try:
            reply = super().ask(request)
        except Pending:
            return None
        return reply if isinstance(reply, Reply) else None


@dataclass(frozen=True, kw_only=True)
class Replay(Run):
    """Run it with the project's folder as the current one. The sets are addresses, by runner."""

    original: Finished
    unanswered: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    trusted: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    serving: dict[str, Usage] = field(default_factory=dict)

    @classmethod
    def of(cls, finished: Finished, folder: Path) -> "Replay":
        return cls(finished.run.snapshot, folder, original=finished)

    @cached_property
    def store(self) -> SealedStore:
        return SealedStore(self.original)

    def desk(self, name: str, refusals: Mapping[str, Refusal] | None = None) -> Desk:
        run, choices = self.original.run, set(self.serving[name].completions)
        desk = ClosedDesk(run.model(name), run.tokens(name), self.store, choices)
        desk.claims = refusals or {}
        desk.trusted, desk.unanswered = self.trusted[name], self.unanswered[name]
        return desk

    def model(self, name: str) -> ResolvedModel:
        return self.original.run.model(name)

    def tokens(self, name: str) -> Tokens:
        return self.original.run.tokens(name)

    def label_notes(self) -> list[Path]:
        return [self.original.run.paths.label_traces]

    def known_scores(self) -> dict[str, Response] | None:
        return self.original.responses if self.original.skips_plugins else None

    def known_languages(self, response: Response) -> tuple[LanguageCount, ...] | None:
        if not self.original.manifest.glotlid or self.paths.glotlid.exists():
            return None
        kept = self.original.responses.get(response.id)
        return kept.trace_languages if kept else ()
