"""Opening a finished run for reading: from its folder, its config or a bundle."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from cotfaith.audit import archive
from cotfaith.errors import UserError, some
from cotfaith.kit.study import WAVES
from cotfaith.record_files import read_records
from cotfaith.records import Estimate, Response
from cotfaith.runs.manifest import Manifest
from cotfaith.runs.portable import with_paths
from cotfaith.runs.run import Run, Usage, is_in_bundle, project_of
from cotfaith.runs.source import differences
from cotfaith.steps.analysis import lean_responses


@dataclass(frozen=True)
class Finished:
    """`run` has absolute paths. Those in its config are relative to `project`."""

    run: Run
    manifest: Manifest
    project: Path
    is_bundle: bool = False
    skips_plugins: bool = False

    @property
    def root(self) -> Path:
        return self.run.paths.root

    @cached_property
    def usages(self) -> dict[tuple[str, str, str], Usage]:
        """By wave, subject and runner, as the run had them. Today's schedule may differ."""
        names = (Path(it).parts for it in self.manifest.work if it.endswith("/usage.json"))
        jobs = [(it[1], it[2], it[3]) for it in names if len(it) == 5 and it[1] in WAVES]
        jobs.sort(key=lambda it: list(WAVES).index(it[0]))
        return {job: self.run.usage(*job) for job in jobs}

    def completions(self, runner: str) -> set[str]:
        usages = (usage for job, usage in self.usages.items() if job[2] == runner)
        return {id_ for usage in usages for id_ in usage.completions}

    def estimates(
        self, without: tuple[str, ...] = (), with_scores: bool = False
    ) -> Iterator[Estimate]:
        path = self.run.paths.findings / "estimates.parquet"
        if not path.is_file():
            raise UserError(f"{self.root} is incomplete. Run the workflow to its end")
        return read_records(path, Estimate, without if with_scores else (*without, "scores"))

    @cached_property
    def responses(self) -> dict[str, Response]:
        """Without their texts."""
        return {it.id: it for it in lean_responses(self.run)}


def _with_plugins(finished: Finished) -> Finished:
    """A reviewer reads the bundle's files, but what runs is the text in its snapshot."""
    for plugin in finished.run.config.plugins:
        file = finished.project / plugin.path
        if not file.is_file() or file.read_bytes() != (plugin.text or "").encode():
            raise UserError(f"the bundle's {plugin.path} is not what its run used. It is not run")
    snapshot = Run.find(finished.root, trusts_bundle=True).snapshot
    return replace(finished, run=replace(finished.run, snapshot=snapshot), skips_plugins=False)


def _folder_of(config_file: Path) -> Path:
    """The results of a config, and never those that another left under its name."""
    wanted = Run.find(config_file)
    root = wanted.paths.root
    if root.is_dir():
        changed = differences(Run.find(root).snapshot, wanted.snapshot)
        if keys := [it for it in changed if it not in ("store", "cluster")]:
            raise UserError(
                f"{root} was made with other settings than those of {config_file}: see "
                f"{some(keys)}. Run that config, or give {root} to open the results as they are"
            )
    return root


@contextmanager
def opened(
    where: Path, store: Path | None = None, runs_plugins: bool = False
) -> Iterator[Finished]:
    """A bundle is unpacked in a scratch folder, which goes with the block.

    Its plugins run only with `runs_plugins`. Those of the user's own run always do.
    """
    with ExitStack() as stack:
        is_bundle = archive.is_bundle(where)
        if is_bundle:
            scratch = stack.enter_context(TemporaryDirectory(prefix="cotfaith-"))
            where = archive.unpack(where, Path(scratch))
        elif where.is_file():
            where = _folder_of(where)
        if not where.is_dir():
            raise UserError(f"{where} does not exist. Give results/NAME, its config or a bundle")
        run = Run.find(where.absolute())
        if is_bundle and with_paths(plain := run.config.model_dump(mode="json")) != plain:
            raise UserError("the bundle's config names files outside the bundle. It is not read")
        if store:
            run = replace(run, store_root=store.absolute())
        skips = bool(run.config.plugins) and is_in_bundle(where)
        finished = Finished(
            run, Manifest.read(run.paths.manifest), project_of(where), is_bundle, skips
        )
        yield _with_plugins(finished) if skips and runs_plugins else finished
