"""`cotfaith run`: the packaged workflow, on a snapshot that is taken before Snakemake starts."""

import os
import sys
from argparse import ArgumentError, ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path

from cotfaith.cluster.profiles import with_packaged_profiles
from cotfaith.config.overrides import Overrides
from cotfaith.errors import UserError
from cotfaith.home import SNAKEFILE
from cotfaith.runs.processes import SHOWS_PROGRESS
from cotfaith.runs.snapshot import Snapshot
from cotfaith.runs.source import Source


class Options:
    """Snakemake's options that decide the config, and the `rest`, which are left to it."""

    def __init__(self, given: Sequence[str], limit: int | None = None) -> None:
        settings = ArgumentParser(add_help=False, exit_on_error=False)
        settings.add_argument("--config", "-C", nargs="*", action="extend", default=[])
        settings.add_argument(
            "--configfile", "--configfiles", nargs="+", action="extend", type=Path, default=[]
        )
        settings.add_argument("--no-progress", action="store_true")
        place = ArgumentParser(add_help=False, exit_on_error=False)
        place.add_argument("--directory", "-d", type=Path, default=Path())
        try:
            found, self.rest = settings.parse_known_args(given)
            moved, self.foreign = place.parse_known_args(self.rest)
        except ArgumentError as error:
            raise UserError(str(error)) from None
        self.overrides = Overrides(found.config)
        if limit:
            self.overrides["limit"] = limit
        self._shows_progress = not found.no_progress
        self._files: list[Path] = found.configfile
        self._directory: Path = moved.directory

    @contextmanager
    def entered(self, *first: Path) -> Iterator[list[Path]]:
        """Work in the run's folder, with all config files. They were named from the current one."""
        files = [*first, *self._files]
        if self._directory != Path():
            files = [it.absolute() for it in files]
            self._directory.mkdir(parents=True, exist_ok=True)
        with chdir(self._directory):
            yield files

    def command(self, snapshot: Snapshot, source: Source) -> list[str]:
        """To be made in the run's folder, and started outside it."""
        options = list(with_packaged_profiles(self.rest))
        # On a cluster this would hold every job to the login node's cores.
        cores = ["--cores", "all"] if options == self.rest else []
        files = [str(it.absolute()) for it in (snapshot.save(), source.as_config_file())]
        workflow = ["--configfile", *files, "--snakefile", SNAKEFILE]
        quiet = ["--quiet", "host"] * self._shows_progress
        return [sys.executable, "-m", "snakemake", *quiet, *workflow, *cores, *options]

    @property
    def environment(self) -> dict[str, str]:
        return {**os.environ, SHOWS_PROGRESS: "1" * self._shows_progress}
