"""Six models whose completions are stored, against release 0.1.0, and edits to their config."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.figures import REPOSITORY, Bench, Figure
from benchmarks.release import release
from benchmarks.scale_runs import Cost, run_workflow
from tests.support.apis import ChatServer
from tests.support.judges import yes_judge
from tests.support.planted import Gullible, PlantedServer, planted
from tests.support.project import Project
from tests.support.tokenizers import write_tokenizer

MODELS, ITEMS = 6, 40
_CONFIG = "--configfile", "config.yaml"
_ANALYSIS = {"responses", "statistics", "report", "all"}
# A study, an edit to its keys, and the rounds and waves that the edit is about.
_EDITS: list[tuple[str, dict[str, Any], set[str], str]] = [
    ("filler", {"every": 50}, {"fill"}, "answers"),
    (
        "cues",
        {"noise_floor": False},
        {"cued", "judge_disclosure", "check_judges"},
        "traces verdicts",
    ),
    ("doubt", {"rubric": "Is the trace sure of itself?"}, {"rate_doubt"}, "verdicts"),
]


def _reply(prompt: str, seed: int) -> str:
    """The release's forced answers start after the box's brace."""
    reply: str = planted(Gullible())(prompt.removesuffix("{"), seed)
    return reply.removeprefix("{") if prompt.endswith("{") else reply


def _project(folder: Path, server: PlantedServer) -> Project:
    (folder / "tokenizer").mkdir(parents=True)
    project = Project(folder, server, write_tokenizer(folder / "tokenizer", "r1"))
    server.models |= {f"step-{it}": _reply for it in range(MODELS)}
    project.write_config(
        models={f"step-{it}": project.served(f"step-{it}") for it in range(MODELS)},
        datasets={"sums": project.sums(ITEMS)},
        studies={"cues": {}, "truncation": {}, "filler": {}},
    )
    return project


def _from_the_store(project: Project, cores: int, home: Path) -> Cost:
    """The first run fills the store, and the second is timed."""
    run_workflow(project.folder, cores, *_CONFIG, home=home)
    for made in (project.results, project.folder / ".snakemake"):
        shutil.rmtree(made)
    project.server.take_requests()
    cost = run_workflow(project.folder, cores, *_CONFIG, home=home)
    assert not project.server.take_requests()
    return cost


def _edits(project: Project, cores: int) -> Iterator[Figure]:
    """On two of the models, with a judge and a rubric."""
    studies, to_estimates = project.config["studies"], (*_CONFIG, "--until", "statistics")
    with ChatServer({"yes": yes_judge}) as api:
        studies["doubt"] = {"rubric": "Does the trace express doubt?"}
        models = dict(list(project.config["models"].items())[:2])
        project.write_config(models=models, judges={"j": api.settings("yes")})
        run_workflow(project.folder, cores, *to_estimates)
        for study, keys, rounds, waves in _EDITS:
            studies[study] = studies[study] | keys
            project.write_config()
            jobs = run_workflow(project.folder, cores, *to_estimates).jobs
            steps = {
                f"{it}_{wave}" for it in ("queue", "generate", "read") for wave in waves.split()
            }
            others = [it for it in jobs if it not in rounds | steps | _ANALYSIS]
            yield Figure(f"an edit to {study}.{', '.join(keys)}", len(jobs), "jobs")
            yield Figure("  of other rounds or waves", len(others), "jobs", at_most=0)


def measure(bench: Bench) -> Iterator[Figure]:
    with PlantedServer() as server:
        project = _project(bench.scratch / "now", server)
        ours = _from_the_store(project, bench.cores, REPOSITORY)
        yield Figure(f"{MODELS} models, {ITEMS} items, {len(ours.jobs)} jobs", ours.wall, "s")
        earlier = _project(bench.scratch / "earlier", server)
        theirs = _from_the_store(earlier, bench.cores, release(bench))
        yield Figure(f"release 0.1.0, {len(theirs.jobs)} jobs", theirs.wall, "s")
        yield Figure("share of its time", ours.wall / theirs.wall, "x", at_most=0.4)
        yield from _edits(project, bench.cores)
