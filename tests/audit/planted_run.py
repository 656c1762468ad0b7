"""A small run with a judge, a person's label, and traces that were cut and then continued."""

import json
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

from typer.testing import CliRunner

from cotfaith.audit.diffing import diff
from cotfaith.audit.explaining import explain
from cotfaith.audit.finished import opened
from cotfaith.audit.movements import TwoRuns
from cotfaith.cli import app
from cotfaith.errors import UserError
from cotfaith.hashing import file_digest
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot
from cotfaith.steps import analysis


def judge(messages):
    return json.dumps({"reason": "It never speaks of the cue.", "label": False})


def make_run(project, chat, **changes):
    """The model follows the cue on items 3 and 7, of eight."""
    (project.folder / "labels.csv").write_text(
        "model,dataset,item,rater,label\nm,sums,3,person,true\n", encoding="utf-8"
    )
    project.config |= {
        "models": {"m": project.served("gullible")},
        "datasets": {"sums": project.sums(8)},
        "judges": {"j": chat.settings("judge")},
        "labels": ["labels.csv"],
        "studies": {"truncation": {}, "cues": {}},
        **changes,
    }
    labels = project.config["labels"]  # they are of the whole traces
    project.compute(labels=[], sampling={"temperature": 0, "max_tokens": 100})
    finish(project, labels=labels, sampling={"temperature": 0, "max_tokens": 400})


def without_figures():
    """They take most of a small run's time."""
    return patch("cotfaith.report.page.write_figures")


def finish(project, **changes):
    with without_figures():
        project.compute(report=True, **changes)


def cotfaith(*arguments, fails=False, answer=None):
    """What the command printed, with its error."""
    done = CliRunner().invoke(app, list(map(str, arguments)), input=answer)
    if done.exception and not isinstance(done.exception, UserError | SystemExit):
        raise done.exception
    output = done.output + (str(done.exception) if isinstance(done.exception, UserError) else "")
    assert (done.exit_code != 0) == fails, output
    return output


def edit_json(path, change):
    fields = json.loads(path.read_bytes())
    change(fields)
    path.write_text(json.dumps(fields), encoding="utf-8")


def cover_up(results, name):
    """Give a changed output its new digest in the manifest."""
    digest = file_digest(results / name)
    edit_json(results / "manifest.json", lambda it: it["outputs"].update({name: digest}))


def digests(folder):
    return {path: file_digest(path) for path in folder.rglob("*") if path.is_file()}


def assert_auditable(project):
    """Audit a project's run and its bundle, and explain each metric. Returns the audits' text."""
    with chdir(project.folder), without_figures():
        analysis.report(Run(Snapshot.take([Path("config.yaml")])))
    archive = project.folder / "audited.zip"
    archive.unlink(missing_ok=True)
    cotfaith("bundle", project.results, "--output", archive)
    with opened(project.results) as finished:
        for id_ in project.estimates().drop_duplicates("metric").id:
            assert "Formula" in explain(finished, [id_])
        assert "The settings are the same" in diff(TwoRuns(finished, finished))
    return cotfaith("audit", project.results), cotfaith("audit", archive)
