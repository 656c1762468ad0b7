"""From the config that Snakemake was started with to the snapshot that its jobs read."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cotfaith.config.cluster import load_cluster
from cotfaith.config.overrides import Overrides
from cotfaith.config.run import pilot_name
from cotfaith.errors import UserError
from cotfaith.home import HOME
from cotfaith.runs.controller import Controller
from cotfaith.runs.forecast import Forecast, check_requests, on_cluster
from cotfaith.runs.paths import Paths
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import MARK, Snapshot
from cotfaith.runs.source import SOURCE, Source, take
from cotfaith.wiring.internals import Snakemake

QUICK_START = HOME / "config" / "config.yaml"
# The profiles give this resource a scope. A Snakefile is read before an executor is chosen.
ON_CLUSTER = "on_cluster"


def _default_config(snakemake: Snakemake) -> Path:
    """The one beside the Snakefile. The package may have been installed from another clone."""
    beside = snakemake.folder / "config" / "config.yaml"
    return Path(os.path.relpath(beside)) if beside.is_file() else QUICK_START


def _handed_over(snakemake: Snakemake, config: Mapping[str, Any]) -> tuple[Snapshot, Source]:
    """By `cotfaith run`, which has applied the options that it saw."""
    file = snakemake.config_files[0]
    snapshot = Snapshot.read(file).placed(None, {})
    if snakemake.config_entries or len(snakemake.config_files) > 1 + (SOURCE in config):
        raise UserError(
            f"{file} is a frozen config, and takes no further settings. Give them to "
            "`cotfaith run` as --config or --configfile, and not in a profile"
        )
    if SOURCE not in config:
        return snapshot, Source(name=snapshot.config.name, files=[], is_named=True)
    if file.parent.resolve() != snapshot.paths.snapshot("any").parent.resolve():
        raise UserError("give `cotfaith run` its folder as --directory, and not in a profile")
    return snapshot, Source.model_validate(config[SOURCE])


def freeze(
    snakemake: Snakemake, config: Mapping[str, Any]
) -> tuple[Snapshot, Source, Forecast | None]:
    """Snakemake's own reading of a config turns `no` into False, so it is read again."""
    if snakemake.is_module:  # the config files are then another workflow's, and stay as they are
        snapshot, source = take([], config)
    elif MARK in config:
        snapshot, source = _handed_over(snakemake, config)
    else:
        files = snakemake.config_files or [_default_config(snakemake)]
        snapshot, source = take(files, Overrides(snakemake.config_entries))
    forecast = None
    if snakemake.has_scope(ON_CLUSTER):
        cluster = load_cluster(Path(snapshot.config.cluster).expanduser())
        snapshot, forecast = on_cluster(snapshot, cluster)
    check_requests(forecast or Forecast(Run(snapshot)))
    saved = snapshot.save().absolute()
    if not snakemake.is_module:
        snakemake.give_jobs_config(saved)  # so that a submitted job never sees a later edit
    return snapshot, source, forecast


def frozen_for_job(snakemake: Snakemake, config: Mapping[str, Any]) -> Snapshot | None:
    """In a submitted job, what its controller froze. A host's config may since have been edited."""
    if snakemake.is_controller:
        return None
    if not snakemake.is_module:
        return Snapshot.read(snakemake.config_files[0]) if MARK in config else None
    name = str(config.get("name"))
    paths = Paths(Path("results", pilot_name(name) if config.get("limit") else name))
    controller = Controller.read(paths)
    if controller and not controller.outcome:
        return Snapshot.read(paths.snapshot(controller.snapshot))
    return None
