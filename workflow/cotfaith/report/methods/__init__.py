"""methods.md, a run's methods in prose for a paper, and the references.bib that it cites."""

from pathlib import Path

from cotfaith.files import write_text
from cotfaith.report.markup import markdown
from cotfaith.report.methods import data, models, statistics, studies
from cotfaith.report.methods.facts import SHORT, Facts, listed, paragraph
from cotfaith.report.methods.references import references
from cotfaith.studies.registry import studies_in
from cotfaith.terminal import counted

_SECTIONS = {
    "Models": models.models,
    "Data": data.datasets,
    "Sampling and answers": data.sampling,
    "Studies": studies.studies,
    "Raters": models.raters,
    "What was left out": data.left_out,
    "Statistics": statistics.statistics,
    "Departures from the sources": studies.departures,
}


def _opening(facts: Facts) -> str:
    config, unfinished = facts.config, facts.findings.unfinished
    code = [f"commit {facts.commit[:SHORT]}"] * bool(facts.commit)
    code += ["with local changes"] * facts.is_modified
    software = paragraph("cotfaith", markdown(facts.version), f"({', '.join(code)})" * bool(code))
    return paragraph(
        "**The run is incomplete.** This text describes only what finished, and these parts did "
        f"not: {listed(map(markdown, unfinished))}." * bool(unfinished),
        f"We used {software} [@cotfaith], with the seed {config.seed}.",
        f"The run is a pilot, limited to {counted(config.limit, 'item')} of each data set."
        if config.limit
        else "",
    )


def methods_of(facts: Facts) -> str:
    blocks = ["# Methods", _opening(facts)]
    for title, section in _SECTIONS.items():
        if own := list(filter(None, section(facts))):
            blocks += [f"## {title}", *own]
    return "\n\n".join(blocks) + "\n"


def write_methods(facts: Facts, methods: Path, bibliography: Path) -> None:
    text = methods_of(facts)
    sources = (it.references for it in studies_in(facts.config).values())
    write_text(methods, text)
    write_text(bibliography, references(facts, text, sources))
