"""report.html, which opens from disk with no network."""

import shutil
from collections.abc import Iterable, Iterator
from dataclasses import asdict, astuple, fields
from itertools import chain
from pathlib import Path

from cotfaith.config.run import Config
from cotfaith.files import write_text
from cotfaith.kit.numerals import number
from cotfaith.kit.quality import kind_id
from cotfaith.kit.rows import AXES
from cotfaith.kit.sentences import Value
from cotfaith.records import Estimate, Key
from cotfaith.report import anchor_charts, svg
from cotfaith.report.anchors import followed_traces, write_sentences
from cotfaith.report.breakdowns import breakdowns_of
from cotfaith.report.checkpoints import checkpoints_of
from cotfaith.report.drawing import Chart
from cotfaith.report.exhibits import exhibits_of, for_paper, write_tables
from cotfaith.report.figures import write_figures
from cotfaith.report.findings import Findings
from cotfaith.report.overview import overview_of
from cotfaith.report.sentences import sentences_of
from cotfaith.report.sheets import write_sheet
from cotfaith.report.tables import bracket
from cotfaith.report.templating import render
from cotfaith.report.traces import Sources, Traces, pack_traces
from cotfaith.report.warnings import warnings_of
from cotfaith.studies.registry import studies_in
from cotfaith.studies.resampling.settings import NAME as RESAMPLING

TRACES_FOLDER = "traces"
# Beyond this the page would be slow to open and too large to mail.
MOST_INLINE_BYTES = 8_000_000


def _counts(estimate: Estimate) -> str:
    size = f"n = {estimate.n}" if estimate.k is None else f"{estimate.k} of {estimate.n}"
    faults = [f"{count} {name}" for name, count in asdict(estimate.counts).items() if count]
    return ", ".join([size, *faults]).replace("_", " ")


def _descriptions(findings: Findings, shown: Iterable[Estimate]) -> Iterator[tuple[str, list[str]]]:
    """What the page says of a number: its key columns, its value, its counts and its note."""
    for it in shown:
        value = f"{number(it.value)} {bracket(it.ci_low, it.ci_high)}".strip()
        counts = "; ".join(filter(None, (_counts(it), it.method)))
        yield it.id, [*(getattr(it.key, axis) for axis in AXES), value, counts, it.note]
    for kind in findings.quality:
        key = {"metric": "responses"} | asdict(kind)
        named = [key.get(axis, "") for axis in AXES]
        yield kind_id(kind.model, kind.dataset, kind.condition), [*named, "", f"n = {kind.n}", ""]


def _write_beside(traces: Traces, folder: Path) -> bool:
    """Whether the pieces are too large for the page, and so lie in `folder`."""
    shutil.rmtree(folder, ignore_errors=True)
    is_large = sum(map(len, traces.pieces.values())) > MOST_INLINE_BYTES
    for name, script in traces.pieces.items() if is_large else ():
        write_text(folder / f"{name}.js", script)
    return is_large


def write_report(
    config: Config,
    findings: Findings,
    sources: Sources,
    page: Path,
    figures: Path,
    tables: Path,
    kept: Path,
) -> None:
    """`kept` is the archive in which figures wait for the next report."""
    if findings.disagreements:
        header = [field.name for field in fields(findings.disagreements[0])]
        write_sheet(tables / "disagreements.csv", header, map(astuple, findings.disagreements))
    studies = list(studies_in(config).values())
    exhibits = {
        it.name: [
            *checkpoints_of(it, config, findings),
            *exhibits_of(it, config, findings),
            *breakdowns_of(it, config, findings),
        ]
        for it in studies
    }
    estimates = [*findings.estimates, *findings.grouped]
    overview = overview_of(studies, config, findings.estimates)
    warnings = list(warnings_of(findings, studies))
    keys: set[Key] = set()
    charts = {}
    for exhibit in chain(filter(None, [overview]), *exhibits.values()):
        for part in for_paper(exhibit, estimates):
            write_tables(part, tables)
            if part.chart:
                charts[part.name] = part.chart
        keys.update(it.key for it in exhibit.table.estimates)
    sentences = {
        it.name: sentences_of(it, config, findings.estimates, findings.comparisons)
        for it in studies
    }
    values = (value for own in sentences.values() for it in own for value in it.values)
    linked = {link.of for it in warnings for link in it.links} | {
        it.estimate.id for it in values if it.estimate
    }
    followed = []
    if RESAMPLING in config.studies:
        followed = followed_traces(sources.responses, findings.estimates)
        write_sentences(tables / "sentences.csv", followed)
    charts |= {it.name: Chart([anchor_charts.figure_of(it)]) for it in followed}
    write_figures(charts, figures, kept)
    linked.update(it.id for trace in followed for it in trace.linked)
    shown = [it for it in estimates if it.key in keys or it.id in linked]
    traces = pack_traces(sources, {it.id for it in shown}, config.report.traces_mb)
    is_beside = _write_beside(traces, page.parent / TRACES_FOLDER)
    codes = {it.key.language for it in findings.estimates} | {"en"}
    data = {
        "axes": AXES,
        "numbers": dict(_descriptions(findings, shown)),
        "index": traces.index,
        "folder": TRACES_FOLDER,
        "languages": {code: it.name for code, it in sorted(config.languages.items())},
    }
    text = render(
        "report.html",
        config=config,
        findings=findings,
        studies=studies,
        sentences=sentences,
        overview=overview,
        exhibits=exhibits,
        warnings=warnings,
        languages=sorted(codes & config.languages.keys()),
        traces=traces,
        is_beside=is_beside,
        data=data,
        svg=svg,
        followed=followed,
        anchor_charts=anchor_charts,
        kind_id=kind_id,
        is_value=lambda part: isinstance(part, Value),
    )
    write_text(page, text)
