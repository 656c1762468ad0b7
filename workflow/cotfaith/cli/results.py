"""The commands for finished runs and for the store. Each imports what it needs, as in `cli`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()
store_app = typer.Typer()
app.add_typer(store_app, name="store")

Results = Annotated[Path, typer.Argument(help="results/NAME, its config, or a bundle.")]
MovedStore = Annotated[
    Path | None, typer.Option("--store", help="The run's store, if it has moved.")
]
StoreFolder = Annotated[Path | None, typer.Option("--store", help="By default results/store.")]
Yes = Annotated[bool, typer.Option("--yes", help="Go ahead without asking.")]


def _say(text: str) -> None:
    from cotfaith.terminal import printable

    typer.echo(printable(text))


def _asking(yes: bool) -> Callable[[str], bool]:
    def ask(plan: str) -> bool:
        _say(plan)
        return yes or typer.confirm("Go ahead?")

    return ask


@app.command()
def audit(
    results: Results,
    regenerate: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Also ask each model again for N of its responses."),
    ] = None,
    store: MovedStore = None,
    run_plugins: Annotated[
        bool, typer.Option("--run-plugins", help="Run a bundle's Python files. Read them first.")
    ] = False,
) -> None:
    """Check a run's digests, and recompute its estimates from the raw completions."""
    from cotfaith.audit import auditing, regenerating
    from cotfaith.audit.finished import opened
    from cotfaith.runs.run import is_in_bundle

    with opened(results, store, run_plugins) as finished:
        outcome = auditing.audit(finished)
        _say(str(outcome))
        if not outcome.passed:
            if regenerate:
                _say("No model is asked again for a run that fails its audit.")
            raise typer.Exit(1)
        if regenerate:
            is_foreign = is_in_bundle(finished.root)
            trusted = regenerating.what_it_would_trust(finished) if is_foreign else []
            if trusted and not _asking(False)(
                "\n".join(["\nThe bundle's config would:", *trusted])
            ):
                raise typer.Exit(1)
            for line in regenerating.regenerate(finished, regenerate):
                _say(line)


@app.command()
def explain(
    results: Results,
    which: Annotated[
        list[str],
        typer.Argument(help="An estimate's id, its key as COLUMN=VALUE ..., or a response's id."),
    ],
    in_full: Annotated[bool, typer.Option("--all", help="List every row.")] = False,
    store: MovedStore = None,
) -> None:
    """Show an estimate's formula, counts and responses, or a response's exact prompt."""
    from cotfaith.audit import explaining
    from cotfaith.audit.finished import opened

    with opened(results, store) as finished:
        _say(explaining.explain(finished, which, in_full))


@app.command()
def diff(
    a: Results,
    b: Results,
    in_full: Annotated[bool, typer.Option("--all", help="List unchanged estimates too.")] = False,
    limits: Annotated[
        list[str] | None,
        typer.Option(
            "--fail-if-worse",
            metavar="METRIC=MARGIN",
            help="Exit with 1 if B is worse than A by over the margin, or cannot be compared.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Compare two runs: their settings, and their estimates with paired intervals."""
    from cotfaith.audit import diffing, gate
    from cotfaith.audit.finished import opened
    from cotfaith.audit.movements import TwoRuns

    wanted = [gate.Limit.read(it) for it in limits or ()]
    with opened(a) as first, opened(b) as second:
        runs = TwoRuns(first, second)
        rulings = list(gate.rulings(runs, wanted))
        _say((diffing.diff_as_json if as_json else diffing.diff)(runs, in_full, rulings))
    if not all(it.passed for it in rulings):
        raise typer.Exit(1)


@app.command()
def bundle(
    results: Results,
    output: Annotated[Path | None, typer.Option(help="By default NAME.zip.")] = None,
    store: MovedStore = None,
) -> None:
    """Write one archive that a reviewer can audit on another machine."""
    from cotfaith.audit import bundling
    from cotfaith.audit.finished import opened

    with opened(results, store) as finished:
        _say(bundling.bundle(finished, output or Path(f"{finished.run.config.name}.zip")))


def _folder(context: typer.Context, store: Path | None) -> Path:
    """--store may stand before the command's name or after it."""
    return store or context.obj or Path("results/store")


@store_app.callback(invoke_without_command=True)
def size(context: typer.Context, store: StoreFolder = None) -> None:
    """Show the store's size, runs and pins. Its commands check it, prune it and move pins."""
    context.obj = store
    if context.invoked_subcommand is None:
        from cotfaith.commands.store import describe, open_store

        _say(describe(open_store(_folder(context, store))))


@store_app.command()
def check(context: typer.Context, store: StoreFolder = None) -> None:
    """Test every checksum, and that no file which a run uses is missing."""
    from cotfaith.commands import store as store_commands

    _say(store_commands.check(store_commands.open_store(_folder(context, store))))


@store_app.command()
def prune(
    context: typer.Context,
    forget: Annotated[
        list[str] | None,
        typer.Option(metavar="RUN", help="The id of a run that is gone for good."),
    ] = None,
    yes: Yes = False,
    store: StoreFolder = None,
) -> None:
    """Delete the completions that no run uses, after asking."""
    from cotfaith.commands import store as store_commands

    opened = store_commands.open_store(_folder(context, store))
    _say(store_commands.prune(opened, forget or (), _asking(yes)))


@store_app.command()
def update(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="The hub id of a model or data set.")],
    yes: Yes = False,
    store: StoreFolder = None,
) -> None:
    """Move a pin to the hub's newest commit, after asking."""
    from cotfaith.commands import store as store_commands

    _say(
        store_commands.update(
            store_commands.open_store(_folder(context, store)), name, _asking(yes)
        )
    )
