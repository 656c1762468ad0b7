"""Every scenario: the `SCENARIOS` of this folder's modules.

`python -m tests.nulls.scenarios [NAME ...]` prints the rows of the table in docs/statistics.md,
and the figures of each check on the standard error.
"""

import sys
from importlib import import_module
from pathlib import Path

_MODULES = sorted({it.stem for it in Path(__file__).parent.glob("[!_]*.py")} - {"scenarios"})
SCENARIOS = [
    scenario
    for name in _MODULES
    if not name.startswith("test_")
    for scenario in getattr(import_module(f"tests.nulls.{name}"), "SCENARIOS", ())
]


def covered(study):
    """The names of findings, and the metrics and kinds of tests, that have a null."""
    return {it.covers for own in SCENARIOS if own.study == study for it in own.checks.values()}


def _row(scenario):
    false, found = scenario.claimed(False, 300), scenario.claimed(True, 50)
    for name, check in scenario.checks.items():
        mark = " (confounded)" * check.is_confounded
        print(
            f"{scenario.name}: {name}{mark}: {false[name]:.1%}, {found[name]:.0%}", file=sys.stderr
        )
    sound = [name for name, it in scenario.checks.items() if not it.is_confounded]
    worst = f"{max(false[it] for it in sound):.1%}", f"{min(found[it] for it in sound):.0%}"
    cells = f"`{scenario.study}`", scenario.null, worst[0], scenario.effect, worst[1]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    for chosen in (it for it in SCENARIOS if it.name in sys.argv[1:] or not sys.argv[1:]):
        print(_row(chosen), flush=True)
