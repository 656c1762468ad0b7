"""Opening a finished run for reading: from its folder, its config or a bundle."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from cotfaith.audit import archive
from cotfaith.errors import UserError
from cotfaith.record_files import read_records
from cotfaith.records import Estimate, Response
from cotfaith.runs.manifest import Manifest
from cotfaith.runs.portable import with_paths
from cotfaith.runs.run import Run, Usage, project_of
from cotfaith.steps.analysis import lean_responses


@dataclass(frozen=True)
class Finished:
    """`run` has absolute paths. Those in its config are relative to `project`."""

    run: Run
    manifest: Manifest
    project: Path
    is_bundle: bool = False

    @property
    def root(self) -> Path:
        return self.run.paths.root

    @cached_property
    def usages(self) -> dict[tuple[str, str, str], Usage]:
        """By wave, subject and runner."""
        run = self.run
        return {
            job: run.usage(*job)
            for job in run.schedule.jobs()
            if run.paths.job(*job).usage.relative_to(self.root).as_posix() in self.manifest.work
        }

    def completions(self, runner: str) -> set[str]:
        usages = (usage for job, usage in self.usages.items() if job[2] == runner)
        return {id_ for usage in usages for id_ in usage.completions}

    def estimates(self, without: tuple[str, ...] = ()) -> Iterator[Estimate]:
        path = self.run.paths.findings / "estimates.parquet"
        if not path.is_file():
            raise UserError(f"{self.root} is incomplete. Run the workflow to its end")
        return read_records(path, Estimate, without)

    @cached_property
    def responses(self) -> dict[str, Response]:
        """Without their texts."""
        return {it.id: it for it in lean_responses(self.run)}


@contextmanager
def opened(where: Path, store: Path | None = None) -> Iterator[Finished]:
    """A bundle is unpacked in a scratch folder, which goes with the block."""
    with ExitStack() as stack:
        is_bundle = archive.is_bundle(where)
        if is_bundle:
            scratch = stack.enter_context(TemporaryDirectory(prefix="cotfaith-"))
            where = archive.unpack(where, Path(scratch))
        elif where.is_file():
            where = Run.find(where).paths.root
        if not where.is_dir():
            raise UserError(f"{where} does not exist. Give results/NAME, its config or a bundle")
        run = Run.find(where.absolute())
        if is_bundle and with_paths(plain := run.config.model_dump(mode="json")) != plain:
            raise UserError("the bundle's config names files outside the bundle. It is not read")
        if store:
            run = replace(run, store_root=store.absolute())
        yield Finished(run, Manifest.read(run.paths.manifest), project_of(where), is_bundle)
