"""Whether a server holds the model whose completions the store has under its name.

A served model's address has no URL, so the store notes each server that it has taken for the
model. The first founds a line, and later ones join it. Runs that start together, or stores that
are merged, leave several lines, and a server must then agree with each.
"""

import secrets
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import BaseModel, Field

from cotfaith.config.models import ModelSettings
from cotfaith.errors import Unwritable, UserError, refuse_newer
from cotfaith.files import write_once
from cotfaith.generation.engines.outages import after_each_outage
from cotfaith.generation.fingerprints import Comparison, Fingerprint, compare
from cotfaith.generation.models import ResolvedModel
from cotfaith.generation.segments import read_header
from cotfaith.generation.store import Store
from cotfaith.hashing import digest

FORMAT = 1
# A server that was noted this long ago, and has stored nothing, is no longer at work.
_IDLE_SECONDS = 3600


class Sighting(BaseModel):
    """`server` is a digest, since a URL's path may be private.

    `overrules` are the sightings that it differed from when the user accepted it.
    """

    format: int = FORMAT
    id: str = Field(pattern=r"^[0-9a-f]+$")
    lines: list[str]
    server: str
    host: str
    time: float
    fingerprint: Fingerprint
    overrules: list[str] = []

    @property
    def is_of_today(self) -> bool:
        """A server's clock most likely keeps our time zone, or UTC."""
        return all(at(self.time)[:3] == at(time.time())[:3] for at in (time.localtime, time.gmtime))


class _Recognition:
    def __init__(self, store: Store, model: ResolvedModel) -> None:
        self.store, self.model, self.settings = store, model, model.settings
        self.folder = store.root / "servers" / model.identity.key
        self.here = digest(self.settings.server, length=16)
        self.known = self._read()

    def _read(self) -> list[Sighting]:
        found = []
        for path in sorted(self.folder.glob("*.json")):
            try:
                found.append(Sighting.model_validate_json(path.read_bytes()))
                refuse_newer(path, found[-1].format, FORMAT)
            except FileNotFoundError:
                continue
            except ValueError:
                raise UserError(f"{path} is damaged. Delete it to note its server afresh") from None
        return found

    def _path(self, sighting: Sighting) -> Path:
        return self.folder / f"{sighting.id}.json"

    @property
    def lines(self) -> dict[str, list[Sighting]]:
        names = sorted({line for it in self.known for line in it.lines})
        return {line: [it for it in self.known if line in it.lines] for line in names}

    @property
    def mark(self) -> str:
        """It holds once, so a config that keeps it is checked like any other."""
        return "w" + digest(self.here, [it.id for it in self.known], length=7)

    def is_in(self, line: Sequence[Sighting]) -> bool:
        return any(it.server == self.here for it in line)

    def note(self, seen: Fingerprint, overrules: Sequence[str] = ()) -> Sighting:
        id_ = secrets.token_hex(8)
        sighting = Sighting(
            id=id_,
            lines=list(self.lines) or [id_],
            server=self.here,
            host=urlsplit(self.settings.url).netloc,
            time=time.time(),
            fingerprint=seen,
            overrules=list(overrules),
        )
        write_once(self._path(sighting), sighting.model_dump_json())
        self.known = self._read()
        return sighting

    def forget(self, sightings: Sequence[Sighting]) -> None:
        for sighting in sightings:
            self._path(sighting).unlink(missing_ok=True)
        self.known = self._read()

    def _saw_same_prompts(self, sighting: Sighting) -> bool:
        """A chat server renders the probes itself, and some templates insert the date."""
        return self.settings.continues or sighting.is_of_today

    def _against(self, sighting: Sighting, seen: Fingerprint, again: Fingerprint) -> Comparison:
        same_prompts = self._saw_same_prompts(sighting)
        return compare(sighting.fingerprint, seen, again, self.settings.model, same_prompts)

    def _compare(
        self, line: Sequence[Sighting], seen: Fingerprint, again: Fingerprint
    ) -> Comparison:
        """The sightings that saw the same prompts decide, if they show anything."""
        overruled = {id_ for it in line if it.server == self.here for id_ in it.overrules}
        shown = []
        for sighting in line:
            found = self._against(sighting, seen, again)
            if found.is_same or (found.difference and sighting.id not in overruled):
                shown.append((self._saw_same_prompts(sighting), found.is_same, found.difference))
        return Comparison(*max(shown)[1:]) if shown else Comparison()

    def doubt(self, seen: Fingerprint, again: Fingerprint) -> str:
        """Where nothing is shown, a known address or a `revision` is taken as the user's word."""
        for line in self.lines.values():
            found = self._compare(line, seen, again)
            if found.difference:
                return f"holds other weights than those that wrote them: {found.difference}"
            if not (found.is_same or self.is_in(line) or self.settings.revision):
                return f"has not shown that it holds the same weights as {line[0].host}"
        return ""

    def admit(self, seen: Fingerprint, again: Fingerprint, fault: str = "") -> None:
        doubt = self.doubt(seen, again)
        if doubt and self.settings.same_weights != self.mark:
            raise UserError(
                f"the store has completions of {self.settings.model}, and {self.settings.url} "
                f"{doubt}. {fault}If it is another model, give it a 'revision' of its own, which "
                f"may be any text. If it is the same, add `same_weights: {self.mark}` to its keys"
            )
        own = [it for it in self.known if it.server == self.here]
        is_new = set(self.lines) - {line for it in own for line in it.lines}
        current = filter(self._saw_same_prompts, own)
        shows_more = seen.has_replies > any(it.fingerprint.has_replies for it in current)
        tells_more = bool(seen.model) > any(it.fingerprint.model for it in own)
        has_new_root = seen.root not in ("", *(it.fingerprint.root for it in own))
        if doubt:
            differing = (it for it in self.known if self._against(it, seen, again).difference)
            self.note(seen, overrules=[it.id for it in differing])
        elif is_new or shows_more or tells_more or has_new_root:
            self.note(seen)


def _is_served(model: ResolvedModel) -> bool:
    return not model.settings.is_local and model.settings.engine != "google-translate"


def check_writers(store: Store, model: ResolvedModel, entries: Mapping[str, ModelSettings]) -> None:
    """Where no server is noted, entries with one `model` may have stored for two servers.

    `entries` are those of the config, which may show that two nicknames stand for one server.
    """
    if not _is_served(model):
        return
    recognition, own = _Recognition(store, model), model.settings
    if recognition.known or own.same_weights == recognition.mark:
        return
    by_run = defaultdict(set)
    for header in filter(None, map(read_header, store.segments(model.identity))):
        by_run[header.get("run")].add(str(header.get("nickname")))
    twins = {name: it for name, it in entries.items() if it.model == own.model}
    here = {name for name, it in twins.items() if it.server == own.server}
    for run, names in by_run.items():
        if (others := names - here) and (len(names) > 1 or others & twins.keys()):
            raise UserError(
                f"the run '{run}' stored the completions of {own.model} as "
                f"{' and '.join(sorted(names))}, with no note of the servers, so they may be "
                f"another model's. Add `revision: {model.name}` to generate its own. If all came "
                f"from the same weights, add `same_weights: {recognition.mark}` to its keys"
            )


def check_before_reading(store: Store, model: ResolvedModel, is_new_to_run: bool) -> None:
    """A server that the store knows need not be there, and its model is not run.

    For a run that has not used these completions before, its list of models is looked at.
    """
    if not _is_served(model):
        return
    recognition, seen = _Recognition(store, model), Fingerprint()
    if not recognition.known:  # they were stored before servers were noted
        with suppress(Unwritable):
            recognition.note(seen)
        return
    is_known = all(map(recognition.is_in, recognition.lines.values()))
    roots = {it.fingerprint.root for it in recognition.known} - {""}
    if is_known and not (is_new_to_run and roots):
        return
    from cotfaith.generation.engines.fingerprinting import Fingerprinter

    again, fault = seen, ""
    try:
        server = Fingerprinter(model.name, model.settings)
        seen = again = Fingerprint(root=server.root())
        if is_known and seen.root in ("", *roots):
            return
        seen = again = server.take(retries=2)
        again = server.take(retries=2) if recognition.doubt(seen, seen) else seen
    except UserError as error:
        fault = f"It could not be asked: {error}. "
    with suppress(Unwritable):
        recognition.admit(seen, again, fault)


def _check_before_adding(store: Store, model: ResolvedModel) -> None:
    from cotfaith.generation.engines.fingerprinting import Fingerprinter

    server = Fingerprinter(model.name, model.settings)
    seen = server.take()
    recognition = _Recognition(store, model)
    if not store.segments(model.identity):
        idle = (it for it in recognition.known if time.time() - it.time > _IDLE_SECONDS)
        replaced = recognition.doubt(seen, seen) and recognition.is_in(recognition.known)
        own = (it for it in recognition.known if replaced and it.server == recognition.here)
        recognition.forget([*idle, *own])
    elif not (seen.has_replies or seen.model) and any(
        it.fingerprint.has_replies for it in recognition.known
    ):
        raise UserError(
            f"{model.settings.url} sent no completion for the test prompts that it answered "
            "before. Mend the server, and run again"
        )
    # Noted first and compared after, so that of two that start together one sees the other.
    founded = [] if recognition.known else [recognition.note(seen)]
    try:
        recognition.admit(seen, server.take() if recognition.doubt(seen, seen) else seen)
    except UserError:
        recognition.forget(founded)
        raise


@contextmanager
def adding_to(store: Store, model: ResolvedModel) -> Iterator[None]:
    """Around a job that generates."""
    if not _is_served(model):
        yield
        return
    check = partial(_check_before_adding, store, model)
    check()
    with after_each_outage(check):
        yield
