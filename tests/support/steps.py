"""A config's run, without a process for each step."""

from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot
from cotfaith.steps import analysis
from cotfaith.steps.driver import Driver


def run_steps(config_file, report=False):
    run = Run(Snapshot.read(Snapshot.take([config_file]).save()))
    Driver(run).estimates()
    if report:
        analysis.report(run)
