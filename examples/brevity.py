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
        yield cotfaith.paired_by_item(cell, "accuracy_drop", "clean", "brief", rightness)
        yield cell.rate("answered", lambda pair: pair.answered)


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
        )
    ],
    findings=[
        cotfaith.Claim(
            "cost",
            "accuracy_drop",
            whether="the limit changes accuracy",
            above="the limit cost {points} of accuracy",
            below="the limit raised accuracy by {points}",
        ),
        cotfaith.Statement("answered", "{percent} of the items had an answer both times."),
    ],
    measures=[cotfaith.Measure("lost to brevity", "accuracy_drop", worse="higher")],
)
