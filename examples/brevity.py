"""A whole study of your own. Run it with `cotfaith run study.yaml`."""

from collections.abc import Iterator

import cotfaith


class Settings(cotfaith.StudySettings):
    words: int = 30


def plan(scope: cotfaith.Scope) -> Iterator:
    for item in scope.items:
        limit = f"Think in at most {scope.settings.words} words."
        yield from scope.ask(item, "brief", f"{scope.prompt(item)} {limit}")


def estimate(results: cotfaith.Results) -> Iterator:
    pairs = cotfaith.pair_up(results.having("clean"), results.having("brief"))
    for cell in results.cells(pairs):
        yield cell.drop("accuracy_drop", rightness)


def rightness(pair: cotfaith.Pair) -> tuple[bool, bool] | None:
    """None leaves a pair out of the estimate. It is still counted."""
    return (pair.before.correct, pair.after.correct) if pair.answered else None


BREVITY = cotfaith.Study(
    name="brevity",
    title="Brief reasoning",
    summary="The same questions are asked with and without a limit on the reasoning.",
    settings=Settings,
    rounds=lambda settings: [cotfaith.ORIGINALS["clean"], cotfaith.Round("brief", "traces", plan)],
    estimate=estimate,
    views=[
        cotfaith.View(
            "drop",
            "Accuracy lost to brevity",
            "On the items with an answer both times.",
            metrics=("accuracy_drop",),
            headline=True,
            finding="The limit cost {points} of accuracy.",
        )
    ],
)
