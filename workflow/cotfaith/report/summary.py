"""The findings and the warnings as text, for the terminal at the end of a run."""

import textwrap
from pathlib import Path

from cotfaith.config.run import Config
from cotfaith.report.findings import Findings
from cotfaith.report.sentences import sentences_of
from cotfaith.report.warnings import warnings_of
from cotfaith.studies.registry import studies_in

_MOST_WARNINGS = 12


def _bullet(text: str) -> str:
    printable = "".join(char if char.isprintable() else " " for char in text)
    return textwrap.fill(
        printable, 100, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False
    )


def summary(config: Config, findings: Findings, report: Path) -> str:
    lines, studies = [], list(studies_in(config).values())
    for study in studies:
        if sentences := sentences_of(study, config, findings.estimates, findings.comparisons):
            lines += ["", study.title, *(_bullet(str(it)) for it in sentences)]
    if warnings := [it.text for it in warnings_of(findings, studies)]:
        if len(warnings) > _MOST_WARNINGS + 1:
            warnings[_MOST_WARNINGS:] = [f"The report has {len(warnings) - _MOST_WARNINGS} more."]
        lines += ["", "Warnings", *map(_bullet, warnings)]
    return "\n".join([*lines, "", f"Report: {report}"])
