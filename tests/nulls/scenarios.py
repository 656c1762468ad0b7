"""Every scenario. `python -m tests.nulls.scenarios [NAME ...]` gives the figures of the docs."""

import sys

from tests.nulls import cues, rationalization, stepwise
from tests.nulls.simulation import claimed

SCENARIOS = [*cues.SCENARIOS, *rationalization.SCENARIOS, *stepwise.SCENARIOS]

if __name__ == "__main__":
    for it in (it for it in SCENARIOS if it.name in sys.argv[1:] or not sys.argv[1:]):
        false, found = claimed(it, False, 400), claimed(it, True, 100)
        for claim in it.claims:
            print(f"| {it.name} | {claim} | {false[claim]:.1%} | {found[claim]:.0%} |")
