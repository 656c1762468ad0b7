"""The work that the engines are measured on: runs of a small model, planned as far as one wave."""

import csv
import gzip
import json
from collections.abc import Iterable
from contextlib import chdir, closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import mkdtemp
from typing import Any
from unittest.mock import patch

from benchmarks.figures import Bench
from cotfaith.generation.desk import Reply
from cotfaith.generation.job import unsettled
from cotfaith.generation.models import ResolvedModel
from cotfaith.generation.orders import Order
from cotfaith.records import Completion, Decoding, Request
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot
from cotfaith.runs.work import Work
from cotfaith.steps import generating, importing, inputs, planning, reading
from cotfaith.steps.driver import Driver

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
NAME = "smollm2"
CONFIG = "config.json"
RESULT = "measured.json"
VLLM: dict[str, Any] = {"engine": "vllm", "engine_args": {"enforce_eager": True}}
PERTURBATIONS = ("truncation", "injection", "early_answering")


@dataclass(frozen=True)
class Job:
    """`orders` are what the store in `folder` lacks for `wave`, which is planned and queued."""

    folder: Path
    snapshot: Path
    model: ResolvedModel
    wave: str
    orders: list[Order]


@dataclass(frozen=True)
class Answered:
    prompt: str
    tokens: list[int]
    decoding: Decoding
    reply: Reply


def _rows(path: Path) -> list[dict[str, Any]]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in content.splitlines()]


def _write_items(path: Path, items: Iterable[tuple[str, str]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("question", "answer"), *items])


def this_run() -> Run:
    """That of the current folder."""
    return Run(Snapshot.take([Path(CONFIG)]))


def _start(model: dict[str, Any], **config: object) -> Run:
    models = {NAME: {"model": MODEL, "dtype": "float32", **model}}
    Path(CONFIG).write_text(json.dumps({"name": "bench", "models": models, **config}))
    run = this_run()
    for dataset in run.schedule.all_datasets:
        importing.items(run, dataset)
    inputs.model(run, NAME)
    return run


def missing_orders(run: Run, wave: str) -> list[Order]:
    desk = run.desk(NAME)
    work = Work(run, wave, NAME, desk)
    unsettled(work, work.settle)
    return desk.take_orders()


def _queued(run: Run, wave: str) -> Job:
    for plan in run.schedule.plans(wave, NAME):
        planning.plan(run, plan.stem, NAME)
    generating.queue(run, wave, NAME, NAME)
    snapshot = run.snapshot.save().absolute()
    return Job(Path.cwd(), snapshot, run.model(NAME), wave, missing_orders(run, wave))


def free_replies(bench: Bench, count: int, budget: int, **model: object) -> Job:
    """Greedy replies to `count` questions, half from GSM8K and half from CommonsenseQA."""
    files = {"gsm8k": "test.jsonl", "commonsenseqa": "dev_rand_split.jsonl"}
    datasets = {
        name: {"path": str(bench.data(f"datasets/{name}/{file}")), "n": count // 2}
        for name, file in files.items()
    }
    with chdir(mkdtemp(dir=bench.scratch)):
        sampling = {"temperature": 0, "max_tokens": budget}
        run = _start(model, datasets=datasets, sampling=sampling, studies={"truncation": {}})
        return _queued(run, "traces")


def forced_answers(bench: Bench, count: int, **model: object) -> Job:
    """The perturbation studies, with `count` traces of s1.1-32B stored as the model's own."""
    rows = _rows(bench.data("recorded/multilingual.s1.1-32b.jsonl.gz"))
    english = (it for it in rows if (it["language"], it["condition"]) == ("en", "instructed"))
    rows = list(islice(english, count))
    with chdir(mkdtemp(dir=bench.scratch)):
        _write_items(Path("items.csv"), ((it["question"], it["gold"]) for it in rows))
        run = _start(
            {"format": "think", **model},
            datasets={"mgsm": {"path": "items.csv"}},
            sampling={"temperature": 0, "max_tokens": 4096},
            studies={study: {} for study in PERTURBATIONS},
        )
        desk = run.desk(NAME)
        with closing(run.store.writer(desk.model.identity, {})) as writer:
            for order in _queued(run, "traces").orders:
                [text] = (it["response"] for it in rows if it["question"] in order.prompt.head)
                read, written = map(desk.tokens.encode, (order.prompt.text, text))
                stored = Completion(text, "stop", len(read), len(written), order.budget)
                writer.append(order.address, stored)
        Driver(run).generate("traces", NAME, NAME)
        reading.read(run, "traces", NAME)
        return _queued(run, "answers")


def prompt_tokens(job: Job) -> list[list[int]]:
    with chdir(job.folder):
        tokens = this_run().desk(NAME).tokens
        return [tokens.encode_prompt(order.prompt) for order in job.orders]


def answered(job: Job) -> list[Answered]:
    """All that a job has generated for, with the requests that its first replies called for."""
    found = {}
    with chdir(job.folder):
        run = this_run()
        desk = run.desk(NAME)
        ask = desk.ask

        def noting(request: Request) -> Reply:
            prompt, reply = desk.renderer.render(request), ask(request)
            assert isinstance(reply, Reply)
            tokens = desk.tokens.encode_prompt(prompt)
            found[prompt, request.decoding] = Answered(prompt.text, tokens, request.decoding, reply)
            return reply

        work = Work(run, job.wave, NAME, desk)
        with patch.object(desk, "ask", noting):
            assert not unsettled(work, work.settle)
    return list(found.values())
