"""A project of any size whose store already holds every completion, made from real traces.

Thirty items' traces are used again and again. Each copy has its digits exchanged, in the question,
the trace and the gold answer alike, and names its item, so that no two prompts or traces are equal.
Sentences without digits do come again, so no step may gain from remembering them across items.
"""

import csv
import gzip
import json
import random
import shutil
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, closing
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import yaml
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from cotfaith.config.run import TRANSLATOR
from cotfaith.generation.assistants import DeskAssistant
from cotfaith.generation.desk import Desk, Pending
from cotfaith.generation.orders import Order
from cotfaith.generation.responding import respond
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import WAVES, Round
from cotfaith.record_files import read_records
from cotfaith.records import Case, Completion, Item, Response, Trial, Verdict
from cotfaith.runs.plans import reviews_of
from cotfaith.runs.run import Run
from cotfaith.steps import importing, inputs

TRACES = "recorded/multilingual.s1.1-32b.jsonl.gz"
LANGUAGES = ["bn", "de", "en", "es", "fr", "ja", "ru", "sw", "te", "th", "zh"]
CONFIG = "config.yaml"

_ORIGINALS = 30
_BYTES_PER_TOKEN = 4
_TEMPLATE = "{% for it in messages %}<user>{{ it.content }}{% endfor %}<assistant><think>\n"


@cache
def _recorded(file: Path) -> dict[tuple[int, str, str], dict[str, str]]:
    with gzip.open(file, "rt", encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    return {(int(it["item"]), it["language"], it["condition"]): it for it in rows}


def _copy(file: Path, item: int, language: str, condition: str, column: str) -> str:
    """Telugu has no prefixed traces, and takes the instructed ones."""
    rows, place = _recorded(file), (item % _ORIGINALS, language)
    row = rows.get((*place, condition)) or rows[*place, "instructed"]
    digits = random.Random(item // _ORIGINALS).sample(b"123456789", 9)
    return row[column].encode().translate(bytes.maketrans(b"123456789", bytes(digits))).decode()


def write_items(folder: Path, traces: Path, count: int) -> dict[str, Any]:
    """Returns the data set's config."""
    for language in LANGUAGES:
        with (folder / f"{language}.csv").open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file)
            table.writerow(["id", "question", "answer"])
            for item in range(count):
                text = partial(_copy, traces, item, language, "instructed")
                table.writerow([item, f"({item}) {text('question')}", text("gold")])
    return {"path": "{language}.csv", "kind": "number"}


def stand_in(folder: Path, name: str, url: str) -> dict[str, Any]:
    """The config of a served model that is never asked."""
    files = folder / "tokenizer"
    if not files.exists():
        files.mkdir()
        alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
        tokenizer = Tokenizer(models.BPE({char: id_ for id_, char in enumerate(alphabet)}, []))
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
        tokenizer.save(str(files / "tokenizer.json"))
        settings = {"tokenizer_class": "PreTrainedTokenizerFast", "chat_template": _TEMPLATE}
        (files / "tokenizer_config.json").write_text(json.dumps(settings))
    return {"model": name, "engine": "openai", "url": url, "tokenizer": files.name}


class _Filler:
    """Plans as the workflow does, and stores a made-up completion for each order."""

    def __init__(self, run: Run, traces: Path, subject: str) -> None:
        self._run, self._traces, self._subject = run, traces, subject
        runners = {it[2] for it in run.schedule.jobs() if it[1] == subject}
        self._desks = {name: run.desk(name) for name in runners}
        self._writers = {
            name: run.store.writer(desk.model.identity, {}) for name, desk in self._desks.items()
        }

    def close(self) -> None:
        for writer in self._writers.values():
            writer.close()

    def _store(self, desk: Desk, order: Order, text: str) -> None:
        count = max(1, min(order.budget, len(text.encode()) // _BYTES_PER_TOKEN))
        read = (len(order.prompt.head) + len(order.prompt.trace)) // _BYTES_PER_TOKEN
        tokens = tuple(map(ord, text[:count]))
        completion = Completion(text, "stop", read, count, order.budget, tokens)
        desk.add(self._writers[desk.model.name].append(order.address, completion))

    def _reply(self, trial: Trial) -> str:
        """Four forced answers in five are right."""
        item = trial.item
        if trial.parent:
            return f"{{{item.gold}{'' if int(trial.id, 16) % 5 else 1}}}"
        text = _copy(self._traces, int(item.id), item.language, trial.condition, "response")
        return f" ({item.id}, {trial.condition[0]}) {text.removeprefix('<think>').lstrip()}"

    def _answer(self, trials: Iterable[Trial]) -> Iterator[Response]:
        """Only the responses that later rounds read."""
        desk = self._desks[self._subject]
        for trial in trials:
            try:
                if trial.request:
                    desk.ask(trial.request)
            except Pending:
                (order,) = desk.take_orders()
                self._store(desk, order, self._reply(trial))
            if not trial.parent:
                yield respond(trial, desk, self._run.config.languages)

    def _translate(self, cases: Iterable[Case], rule: str) -> Iterator[Verdict]:
        """A translation is its source in capitals: as long, and another text."""
        config, desk = self._run.config, self._desks[TRANSLATOR]
        translator = DeskAssistant(TRANSLATOR, config.runners[TRANSLATOR], config, desk)
        for case in cases:
            rate = reviews_of(self._run, self._subject)[case.study, rule].rate
            try:
                yield from rate(case, translator)
            except Pending:
                for order in desk.take_orders():
                    source = order.prompt.head.partition("\n\n")[2].partition("<assistant>")[0]
                    self._store(desk, order, source.upper())
                yield from rate(case, translator)

    def fill(self, items: Sequence[Item]) -> None:
        config = self._run.config
        responses: list[Response] = []
        verdicts: list[Verdict] = []
        rounds = {it.rule: (study, it) for study, it in self._run.schedule.rounds(self._subject)}
        for study, round_ in sorted(rounds.values(), key=lambda it: [*WAVES].index(it[1].wave)):
            known = items, responses[:], verdicts[:]
            scope = Scope(study, config.studies[study], config, self._subject, len, *known)
            if isinstance(round_, Round):
                responses += self._answer(round_.plan(scope))
            else:
                verdicts += self._translate(round_.plan(scope), round_.rule)


def _fill(folder: Path, traces: Path, parts: int, part: int) -> None:
    with chdir(folder):
        run = Run.find(Path(CONFIG))
        by_id: dict[str, list[Item]] = {}
        for dataset in run.config.datasets:
            for item in read_records(run.paths.items(dataset), Item):
                by_id.setdefault(f"{dataset}/{item.id}", []).append(item)
        for subject in run.config.models:
            with closing(_Filler(run, traces, subject)) as filler:
                for translations in list(by_id.values())[part::parts]:
                    filler.fill(translations)


def _resolve(folder: Path) -> None:
    with chdir(folder):
        run = Run.find(Path(CONFIG))
        for dataset in run.config.datasets:
            importing.items(run, dataset)
        for runner in run.config.runners:
            inputs.model(run, runner)


def fill_store(folder: Path, config: dict[str, Any], traces: Path, cores: int) -> None:
    """In other processes, since a child's peak memory starts from its parent's."""
    (folder / CONFIG).write_text(yaml.safe_dump(config), encoding="utf-8")
    with ProcessPoolExecutor(cores, get_context("spawn")) as pool:
        pool.submit(_resolve, folder).result()
        list(pool.map(partial(_fill, folder, traces, cores), range(cores)))
    shutil.rmtree(folder / "results" / config["name"])
