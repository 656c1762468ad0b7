"""From the config that Snakemake was started with to the snapshot that its jobs read."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cotfaith.config.cluster import load_cluster
from cotfaith.home import HOME
from cotfaith.runs.forecast import Forecast, check_requests, on_cluster
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import MARK, Snapshot
from cotfaith.wiring.internals import Snakemake

QUICK_START = HOME / "config" / "config.yaml"
# The profiles give this resource a scope. A Snakefile is read before an executor is chosen.
ON_CLUSTER = "on_cluster"


def _default_config(snakemake: Snakemake) -> Path:
    """The one beside the Snakefile. The package may have been installed from another clone."""
    beside = snakemake.folder / "config" / "config.yaml"
    return Path(os.path.relpath(beside)) if beside.is_file() else QUICK_START


def freeze(snakemake: Snakemake, config: Mapping[str, Any]) -> tuple[Snapshot, Forecast | None]:
    """Snakemake's own reading of a config turns `no` into False, so the files are read again."""
    files = snakemake.config_files
    if snakemake.is_module:  # the config files are then another workflow's, and stay as they are
        snapshot = Snapshot.take([], config)
    elif MARK not in config:
        snapshot = Snapshot.take(files or [_default_config(snakemake)], snakemake.config_overrides)
    elif snakemake.is_controller:
        snapshot = Snapshot.read(files[0]).placed(None, {})
    else:
        return Snapshot.read(files[0]), None
    forecast = None
    if snakemake.has_scope(ON_CLUSTER):
        cluster = load_cluster(Path(snapshot.config.cluster).expanduser())
        snapshot, forecast = on_cluster(snapshot, cluster)
    check_requests(forecast or Forecast(Run(snapshot)))
    saved = snapshot.save().absolute()
    if not snakemake.is_module:
        snakemake.give_jobs_config(saved)  # so that a submitted job never sees a later edit
    return snapshot, forecast
