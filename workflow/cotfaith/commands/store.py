"""`cotfaith store`: what each of its commands finds, asks and says."""

import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from rich.filesize import decimal

from cotfaith.errors import UserError, suggestion
from cotfaith.generation import upkeep
from cotfaith.generation.checkpoints import newest_commit
from cotfaith.generation.claims import Claim, read_claims
from cotfaith.generation.store import Store
from cotfaith.generation.upkeep import Segment
from cotfaith.runs.manifest import Manifest
from cotfaith.runs.paths import Paths
from cotfaith.terminal import counted, grid

# Given what is about to happen, it returns whether to go on.
Ask = Callable[[str], bool]


def open_store(folder: Path) -> Store:
    if not any((folder / part).is_dir() for part in ("completions", "pins", "runs")):
        raise UserError(f"{folder} is no store. Name the config's 'store' with --store")
    return Store(folder)


def _size(segments: Iterable[Segment]) -> str:
    return decimal(sum(it.size for it in segments))


def _by_model(segments: Iterable[Segment]) -> list[list[Segment]]:
    groups = defaultdict(list)
    for segment in segments:
        groups[segment.model_key].append(segment)
    return list(groups.values())


def _uses(store: Store, claims: Sequence[Claim]) -> set[str]:
    """A run's folder that was copied or renamed has made no claim, but has a manifest."""
    folders = {store.root.absolute().parent, *(it.run.parent for it in claims)}
    pattern = str(Paths(Path("*")).manifest)
    uses = {it for claim in claims for it in claim.uses}
    for path in (it for folder in folders for it in folder.glob(pattern)):
        with suppress(PermissionError):  # another user's run, which its claim covers
            if (Paths(path.parent).work / "snapshots").is_dir():
                uses |= Manifest.read(path).batch_files
    return uses


def _runs(claims: Iterable[Claim]) -> str:
    rows = [
        [
            it.folder.name,
            os.path.relpath(it.run),
            "complete" if it.is_finished else "running, or stopped early",
            "" if it.is_visible else "not found from here",
        ]
        for it in claims
    ]
    return grid([["run", "folder", "state", ""], *rows]) if rows else "No run has used it."


def describe(store: Store) -> str:
    segments, claims = upkeep.segments_of(store), read_claims(store)
    uses = _uses(store, claims)
    models = [
        [
            upkeep.model_of(own),
            str(len(own)),
            _size(own),
            _size(it for it in own if not it.is_in(uses)),
        ]
        for own in _by_model(segments)
    ]
    pins = [[it.kind, it.name, it.value] for it in store.hub_pins()]
    parts = [
        f"{store.root}: {_size(segments)} in {counted(len(segments), 'file')} of completions",
        models and grid([["model", "files", "size", "unused"], *models]),
        _runs(claims),
        pins and grid([["pin", "name", "commit"], *pins]),
    ]
    return "\n\n".join(it for it in parts if isinstance(it, str))


def check(store: Store) -> str:
    if faults := list(upkeep.faults(store)):
        raise UserError("\n".join([f"{counted(len(faults), 'fault')} in {store.root}:", *faults]))
    segments = upkeep.segments_of(store)
    sound = f"{store.root} is sound: {_size(segments)} in {counted(len(segments), 'file')}."
    if earlier := store.lines_set_aside():
        return f"{sound} Lines that were found damaged earlier are in {earlier[0].parent}."
    return sound


def _forgotten(claims: Sequence[Claim], ids: Collection[str]) -> list[Claim]:
    known = {it.folder.name: it for it in claims}
    for id_ in ids:
        if id_ not in known:
            raise UserError(f"--forget: no run has the id '{id_}'. {suggestion(id_, known)}")
        if known[id_].is_visible:
            raise UserError(f"--forget: {known[id_].run} still exists. Delete that folder first")
    return [known[id_] for id_ in set(ids)]


def prune(store: Store, forget: Collection[str], ask: Ask) -> str:
    """Whole files only: one with a single completion in use stays, since none is rewritten."""
    upkeep.restore_interrupted(store)
    if not (store.root / "runs").is_dir():
        raise UserError(f"no run has noted in {store.root} what it uses, so nothing is pruned")
    claims = read_claims(store)
    forgotten = _forgotten(claims, forget)
    claims = [it for it in claims if it not in forgotten]
    uses = _uses(store, claims)
    unused = [it for it in upkeep.segments_of(store) if not it.is_in(uses)]
    kept = ""
    if unseen := [it for it in claims if not it.is_visible]:
        kept = (
            "\nThese runs may be on another machine, so what they use is kept. "
            f"If one is gone for good, add --forget RUN.\n{_runs(unseen)}"
        )
    if not unused and not forgotten:
        return f"Nothing to prune: a run uses each file.{kept}"
    rows = [[upkeep.model_of(own), str(len(own)), _size(own)] for own in _by_model(unused)]
    plan = [f"Forget {os.path.relpath(it.run)}." for it in forgotten]
    if unused:
        plan += ["No run's last config uses these. An earlier one would generate them again."]
        plan += [grid([["model", "files", "size"], *rows])]
    if not ask("\n".join(plan)):
        return "Nothing was deleted."
    for claim in forgotten:
        shutil.rmtree(claim.folder)
    deleted = upkeep.delete_unclaimed(store, unused)
    taken = len(unused) - len(deleted)
    since = f" Kept, since a run has begun to use them: {taken}." if taken else ""
    return f"Deleted {counted(len(deleted), 'file')}, {_size(deleted)}.{since}{kept}"


def update(store: Store, name: str, ask: Ask) -> str:
    """`name` is a hub id, with `@BRANCH` if several of its branches are pinned."""
    pins = store.hub_pins()
    own = [it for it in pins if name in (it.name, it.name.partition("@")[0])]
    if not own:
        known = {it.name.partition("@")[0] for it in pins}
        raise UserError(f"{store.root} has no pin for {name}. {suggestion(name, known)}")
    newest = [(it, newest_commit(it.kind, *it.name.split("@", 1))) for it in own]
    moves = [(pin, commit) for pin, commit in newest if commit != pin.value]
    if not moves:
        return f"{name} is at the hub's newest commit."
    plan = [f"{pin.kind} {pin.name}: {pin.value} becomes {commit}" for pin, commit in moves]
    plan.append(
        "Every run that shares this store follows when it is next run, and generates anew for a "
        "changed model or item. To hold one back, give the old commit as its 'revision'."
    )
    if not ask("\n".join(plan)):
        return "Nothing was moved."
    for pin, commit in moves:
        store.move_pin(pin, commit)
    return f"Moved {counted(len(moves), 'pin')}."
