"""`cotfaith run`: the packaged workflow, in the current folder."""

import sys
from collections.abc import Sequence

from cotfaith.cluster.profiles import with_packaged_profiles
from cotfaith.home import SNAKEFILE
from cotfaith.runs.snapshot import Snapshot


def snakemake_command(snapshot: Snapshot, given: Sequence[str]) -> list[str]:
    """`given` are the user's options for Snakemake."""
    options = list(with_packaged_profiles(given))
    # On a cluster this would hold every job to the login node's cores.
    cores = ["--cores", "all"] if options == list(given) else []
    workflow = ["--snakefile", SNAKEFILE, "--configfile", str(snapshot.save())]
    return [sys.executable, "-m", "snakemake", *workflow, *cores, *options]
