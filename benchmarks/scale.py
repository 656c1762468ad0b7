"""All work but the model's for one model of the multilingual paper, to the report."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread

import psutil
import pyarrow.parquet as pq

from benchmarks.figures import Bench, Figure
from benchmarks.release import release
from benchmarks.scale_input import CONFIG, LANGUAGES, TRACES, fill_store, stand_in, write_items
from benchmarks.scale_runs import dead_url, run_workflow
from cotfaith.errors import UserError

PAPER_ITEMS = 250

_LOOK_SECONDS = 1
_BUILD_IN_RELEASE = """
import sys
from pathlib import Path
from benchmarks.scale import Bench, build

folder, cores, data, items, url = sys.argv[1:]
build(Path(folder), Bench(Path(folder), int(cores), Path(data)), int(items), url)
"""
# The responses, seconds and bytes of a run, by its items and cores.
_measured: dict[tuple[int, int], tuple[int, float, int]] = {}


def build(folder: Path, bench: Bench, items: int, url: str) -> None:
    folder.mkdir()
    traces, edits = bench.data(TRACES), {"languages": LANGUAGES, "source": "prefixed"}
    config = {
        "name": "scale",
        "models": {"subject": stand_in(folder, "subject", url)},
        "translator": stand_in(folder, "translator", url),
        "datasets": {"mgsm": write_items(folder, traces, items)},
        "sampling": {"temperature": 0.6, "max_tokens": 32768, "on_truncation": "force"},
        "studies": {
            "multilingual": {"languages": LANGUAGES},
            "interchange": {
                "languages": LANGUAGES,
                "methods": ["base_sub", "hack_sub", "trans_sub"],
            },
            "truncation": edits,
            "injection": edits,
        },
    }
    fill_store(folder, config, traces, bench.cores)


@contextmanager
def _memory_in_use() -> Iterator[list[int]]:
    """Samples the bytes of all our child processes together. A page that they share counts once."""
    samples, done = [0], Event()

    def watch() -> None:
        while not done.wait(_LOOK_SECONDS):
            total = 0
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    total += child.memory_full_info().pss
            samples.append(total)

    Thread(target=watch, daemon=True).start()
    try:
        yield samples
    finally:
        done.set()


def figures_at(bench: Bench, items: int, most_gigabytes: float) -> list[Figure]:
    """The wall time comes first. `scale` and `scale_tenfold` share the run that both need."""
    if (items, bench.cores) not in _measured:
        folder = bench.scratch / str(items)
        with dead_url() as url:
            build(folder, bench, items, url)
            with _memory_in_use() as samples:
                wall = run_workflow(folder, bench.cores, "--configfile", CONFIG).wall
        files = (folder / "results" / "scale" / "responses").glob("*.parquet")
        count = sum(pq.read_metadata(file).num_rows for file in files)
        _measured[items, bench.cores] = count, wall, max(samples)
    count, wall, memory = _measured[items, bench.cores]
    return [
        Figure(f"{items} items, {count:,} responses", wall, "s"),
        Figure("  memory of all processes", memory / 1e9, "GB", at_most=most_gigabytes),
    ]


def seconds_of_release(bench: Bench, items: int) -> float:
    """Its own benchmark fills its store, since it makes other requests."""
    home, folder = release(bench), bench.scratch / "of_release"
    with dead_url() as url:
        arguments = folder, bench.cores, bench.data_folder, items, url
        done = subprocess.run(
            [sys.executable, "-c", _BUILD_IN_RELEASE, *map(str, arguments)],
            cwd=home,
            env=os.environ | {"PYTHONPATH": f"{home / 'workflow'}{os.pathsep}{home}"},
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode:
            raise UserError(f"release 0.1.0 did not fill its store:\n{done.stderr[-2000:]}")
        return run_workflow(folder, bench.cores, "--configfile", CONFIG, home=home).wall


def items_of(bench: Bench) -> int:
    return max(1, round(PAPER_ITEMS * bench.size))


def measure(bench: Bench) -> Iterator[Figure]:
    ours = figures_at(bench, items_of(bench), 2)
    yield from ours
    earlier = seconds_of_release(bench, items_of(bench))
    yield Figure("release 0.1.0, which has fewer controls", earlier, "s")
    yield Figure("share of its time", ours[0].value / earlier, "x", at_most=0.5)
