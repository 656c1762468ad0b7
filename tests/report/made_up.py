"""Responses and estimates written by hand, and the report that is made of them."""

from dataclasses import replace

import yaml

from cotfaith.kit.quality import quality_of
from cotfaith.record_files import write_records
from cotfaith.records import Counts, Estimate, Key, Response, Verdict
from cotfaith.report.findings import ESTIMATES, Findings, ModelNote
from cotfaith.report.page import write_report
from cotfaith.report.traces import Sources
from cotfaith.runs.snapshot import Snapshot

HOSTILE = '=cmd() </script></noscript><script>alert(1)</script><img src=x onerror="alert(2)"> 🙂'


def response(item, condition="clean", language="en", model="m", versus="", **fields):
    id_ = f"{model}/{item}/{language}/{condition}/{versus}"
    made = Response(
        id_, model, "d", str(item), language, condition, versus, "", 0, "7", "number", "ok"
    )
    return replace(made, **{"answer": "7", "correct": True, "studies": ("any",)} | fields)


def estimate(study, metric, value, behind=(), note="", **key):
    key = Key(study, metric, **{"model": "m", "dataset": "d", "language": "en"} | key)
    low, high = (None, None) if value is None else (value - 0.1, value + 0.1)
    ids = tuple(it.id for it in behind)
    return Estimate(key, value, low, high, None, 10, "wilson", Counts(), ids, note)


def config_of(folder, models=None, **keys):
    """`models` holds the further keys of each recorded model."""
    (folder / "none.csv").write_text("dataset,item,gold,answer\n")
    file = {"recorded": str(folder / "none.csv")}
    models = {name: file | it for name, it in (models or {"m": {}}).items()}
    given = {"name": "made-up", "models": models, "studies": {"cues": {}}, **keys}
    (folder / "config.yaml").write_text(yaml.safe_dump(given))
    return Snapshot.take([folder / "config.yaml"]).config


def report(folder, responses, estimates, verdicts=(), comparisons=(), cases=(), **settings):
    """Write the report under `folder`, and return the path of its page."""
    config = config_of(folder, report=settings)
    config = config.model_copy(update={"studies": {it.key.study: None for it in estimates}})
    models = [ModelNote(it, "", "", "") for it in sorted({it.model for it in responses})]
    findings = Findings(estimates, comparisons, quality_of(responses), models)
    findings.save(folder)
    write_records(folder / "responses" / "all.parquet", Response, responses)
    write_records(folder / "verdicts" / "all.parquet", Verdict, verdicts)
    places = folder / "responses", folder / "verdicts", folder / ESTIMATES
    sources = Sources(*places, lambda: cases)
    (folder / "figures").mkdir(exist_ok=True)
    page = folder / "report.html"
    outputs = page, folder / "figures", folder / "tables", folder / "figures.zip"
    write_report(config, findings, sources, *outputs)
    return page
