"""The run of the benchmark `scale`, and then the same with ten times the items."""

from collections.abc import Iterator

from benchmarks import scale
from benchmarks.figures import Bench, Figure


def measure(bench: Bench) -> Iterator[Figure]:
    once = scale.figures_at(bench, scale.items_of(bench), 2)
    tenfold = scale.figures_at(bench, 10 * scale.items_of(bench), 4)
    yield from (*once, *tenfold)
    yield Figure("time at ten times the items", tenfold[0].value / once[0].value, "x", at_most=11)
