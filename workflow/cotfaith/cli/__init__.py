"""The `cotfaith` command. Each command imports what it needs, so that --help is quick."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cotfaith.cli import results
from cotfaith.errors import UserError

if TYPE_CHECKING:
    from cotfaith.commands.run import Options

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.add_typer(results.app)

ConfigFile = Annotated[Path, typer.Argument(help="The run's config file.")]
Limit = Annotated[
    int | None,
    typer.Option(min=1, help="The pilot: the first N items of each data set.", metavar="N"),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for a program to read.")]
_WITH_OPTIONS = {"allow_extra_args": True, "ignore_unknown_options": True}
_SETTINGS = "It takes --config, --configfile and --directory after the config, as run does."


@app.callback()
def _commands() -> None:
    """Measure whether a language model's chain of thought is the reason for its answer."""


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(help="The project's folder.")] = Path(),
    preset: Annotated[str | None, typer.Option(help="A paper's config, such as necessity.")] = None,
) -> None:
    """Write a commented config and cluster file to start from."""
    from cotfaith.commands.init import write_starting_files

    for line in write_starting_files(folder, preset):
        typer.echo(line)


@app.command(context_settings=_WITH_OPTIONS)
def run(config: ConfigFile, context: typer.Context, limit: Limit = None) -> None:
    """Run the workflow in the current folder. Further options are Snakemake's.

    With --no-progress, Snakemake's own messages are printed in place of the line of progress.
    """
    from cotfaith.commands.run import Options
    from cotfaith.runs.source import take

    options = Options(context.args, limit)
    with options.entered(config) as files:
        command = options.command(*take(files, options.overrides))
    os.execve(sys.executable, command, options.environment)


def _settings(context: typer.Context, limit: int | None) -> "Options":
    from cotfaith.commands.run import Options

    options = Options(context.args, limit)
    if options.foreign:
        context.fail(f"No such option or argument: {options.foreign[0]}")
    return options


@app.command(context_settings=_WITH_OPTIONS, epilog=_SETTINGS)
def plan(
    config: ConfigFile,
    context: typer.Context,
    local: Annotated[
        bool, typer.Option("--local", help="For this machine, not the cluster.")
    ] = False,
    limit: Limit = None,
    detect: Annotated[
        float | None,
        typer.Option(help="Say how many items show this difference, such as 0.05.", metavar="D"),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show each model's requests, what is stored, and the hours and dollars still needed."""
    from cotfaith.commands.plan import make_plan

    options = _settings(context, limit)
    with options.entered(config) as files:
        found = make_plan(*files, overrides=options.overrides, local=local, detect=detect)
    typer.echo(json.dumps(found.fields, indent=1) if as_json else found.text)


@app.command(context_settings=_WITH_OPTIONS, epilog=_SETTINGS)
def status(
    config: ConfigFile, context: typer.Context, limit: Limit = None, as_json: AsJson = False
) -> None:
    """Show a run's progress and spending, and for a failed job the cause and its log."""
    from cotfaith.runs.status import status as look

    options = _settings(context, limit)
    with options.entered(config) as files:
        found = look(*files, overrides=options.overrides)
    typer.echo(json.dumps(found.fields, indent=1) if as_json else found.text)
    raise typer.Exit(0 if found.is_well else 1)


@app.command()
def label(
    results: Annotated[Path, typer.Argument(help="A run's folder, results/NAME, or its config.")],
    rater: Annotated[str, typer.Option(help="The name that the labels will go by.")] = "me",
    n: Annotated[int, typer.Option("--n", "-n", min=1, help="Cases for each model.")] = 50,
    task: Annotated[str | None, typer.Option(help="Needed if the run has several.")] = None,
    output: Annotated[Path | None, typer.Option(help="By default a file in labels/.")] = None,
) -> None:
    """Write a blind, seeded sample of responses for a person to label."""
    from cotfaith.commands.label import write_sample
    from cotfaith.runs.run import Run

    typer.echo(write_sample(Run.find(results), task, n, rater, output))


def main() -> None:
    try:
        app()
    except (UserError, OSError) as error:
        from cotfaith.config.base import of_a_file
        from cotfaith.terminal import printable

        message = str(error) if isinstance(error, UserError) else of_a_file(error)
        sys.exit(f"Error: {printable(message)}")
