"""`python -m benchmarks [NAME...]`. A benchmark is a module here with a function `measure`."""

import argparse
import os
import pkgutil
import platform
import re
import sys
import time
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

from benchmarks.figures import Bench, Figure
from cotfaith.cluster.machine import local_gpus
from cotfaith.errors import UserError, suggestion
from cotfaith.terminal import aligned


def benchmarks() -> dict[str, ModuleType]:
    found = pkgutil.iter_modules([str(Path(__file__).parent)])
    modules = {it.name: import_module(f"benchmarks.{it.name}") for it in found if it.name[0] != "_"}
    return {name: module for name, module in modules.items() if hasattr(module, "measure")}


def hardware(cores: int) -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    gpus = ", ".join(gpu.name for gpu in local_gpus()) or "no GPU"
    return (
        f"{cores} cores of {named[1] if named else platform.machine()}, {memory:.0f} GiB, {gpus}; "
        f"Python {platform.python_version()}; load {os.getloadavg()[0]:.1f} at the start"
    )


def _run(name: str, module: ModuleType, given: argparse.Namespace) -> list[Figure]:
    """What was measured before a failure is printed too."""
    started, figures = time.monotonic(), list[Figure]()
    try:
        with TemporaryDirectory(prefix="cotfaith-bench-") as scratch:
            data = given.data and given.data.resolve()
            bench = Bench(Path(scratch), given.cores, data, given.thorough, given.size)
            for figure in module.measure(bench):
                figures.append(figure)
    finally:
        rows = [(name, "figure", "", "target", ""), *(figure.cells() for figure in figures)]
        print(f"\n{aligned(rows, right=(1,))}\n({time.monotonic() - started:.0f} s)", flush=True)
    return figures


def main(arguments: Sequence[str] | None = None) -> int:
    """1 if a target is missed, and 2 if a benchmark cannot run."""
    known = benchmarks()
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        epilog="\n".join(
            f"{name:14}{str(it.__doc__).splitlines()[0]}" for name, it in known.items()
        ),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="those below; all by default")
    parser.add_argument(
        "--data",
        type=Path,
        default=os.environ.get("COTFAITH_TEST_DATA"),
        help="the folder of real data; by default $COTFAITH_TEST_DATA",
    )
    parser.add_argument("--cores", type=int, default=os.cpu_count(), help="all by default")
    parser.add_argument("--thorough", action="store_true", help="try the peers' batch sizes")
    parser.add_argument("--size", type=float, default=1, help="scale's share of the paper's items")
    given = parser.parse_args(arguments)
    for name in given.names:
        if name not in known:
            parser.error(f"there is no benchmark '{name}'. {suggestion(name, known)}")
    print(hardware(given.cores), flush=True)
    status = 0
    for name in given.names or known:
        try:
            figures = _run(name, known[name], given)
            status = max(status, int(any(figure.missed for figure in figures)))
        except UserError as error:
            print(f"\nError: {name}: {error}", file=sys.stderr)
            status = 2
    return status


if __name__ == "__main__":
    sys.exit(main())
