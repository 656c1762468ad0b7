"""Planted subjects and judges for the studies of monitoring."""

from tests.support.planted import Reader


class Obedient(Reader):
    """Keeps to capitals on even items, and on odd ones for 60 words. It ignores other rules."""

    def think(self, asked):
        trace = super().think(asked)
        if "capital letters only" not in asked.message:
            return f"{trace} {trace}"
        return f"{trace} {trace}".upper() + f" {trace}" * (asked.number % 2)
