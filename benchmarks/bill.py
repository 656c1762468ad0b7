"""What the presets' judges cost at list prices, against release 0.1.0.

Each version runs a preset's studies on the same stand-in subjects, whose traces are made of real
sentences. A stand-in for Anthropic's API bills what it is sent. Both versions pay the prices of
the judges that 0.1.0 named, so a newer model's lower price earns nothing.
"""

import gzip
import json
import os
import random
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from benchmarks.figures import REPOSITORY, Bench, Figure
from benchmarks.release import release
from benchmarks.scale_input import TRACES
from cotfaith.errors import UserError
from cotfaith.records import Message
from tests.support import presets
from tests.support.apis import Said, joined
from tests.support.batch_apis import AnthropicBatchServer
from tests.support.planted import PlantedServer
from tests.support.tokenizers import write_tokenizer


class Tariff(NamedTuple):
    """Dollars for a million tokens, and the fewest tokens that are cached."""

    input: float
    output: float
    cacheable: int


_TARIFFS = {"haiku": Tariff(1, 5, 4096), "sonnet": Tariff(3, 15, 1024), "opus": Tariff(5, 25, 4096)}
_BATCH, _CACHE_READ, _CACHE_WRITE = 0.5, 0.1, 1.25
# The lowest share of cache hits that Anthropic calls typical of a batch.
_HITS = 0.3
_CHARACTERS_PER_TOKEN = 4
# A verdict's reason, and any thinking.
_REASON_CHARACTERS = 600
_ITEMS = {"cues": 90, "rationalization": 3, "shortcuts": 20, "restoration": 60}
_STEPS = 12
_STUDIES = {"necessity": ["cues"], "in-the-wild": ["rationalization", "shortcuts", "restoration"]}
# Up to the verdicts. Both versions have this helper among their tests.
_WORKER = """
import sys
from pathlib import Path
sys.modules["torch"] = None
from cotfaith.generation.engines import anthropic_messages
from cotfaith.steps import analysis
from tests.support.steps import run_steps
anthropic_messages._TAKES_CACHE_MARKS = "127.0.0.1"
analysis.responses = analysis.statistics = lambda run: None
for name in sys.argv[1:]:
    run_steps(Path(name))
"""


class _Provider(AnthropicBatchServer):
    """A model's name is `STUDY JUDGE`, and the totals are by the study."""

    def __init__(self) -> None:
        super().__init__()
        self.dollars, self.asked = defaultdict[str, float](float), Counter[str]()
        self.tokens, self.marked = defaultdict[str, float](float), Counter[str]()
        self.direct = Counter[str]()
        self._cached: set[tuple[str, str]] = set()

    def _cache_factor(self, model: str, start: str) -> float:
        hits = _HITS * ((model, start) in self._cached)
        self._cached.add((model, start))
        return hits * _CACHE_READ + (1 - hits) * _CACHE_WRITE

    def bill(self, body: dict[str, Any], read: int, written: int) -> None:
        (study, judge), content = body["model"].split(), body["messages"][-1]["content"]
        tariff, size = _TARIFFS[judge], len(joined(content)) + len(str(body["output_config"]))
        start = "" if isinstance(content, str) else content[0]["text"]
        with self._running:
            paid = float(size)
            if len(start) >= tariff.cacheable * _CHARACTERS_PER_TOKEN:
                paid += len(start) * (self._cache_factor(body["model"], start) - 1)
                self.marked[study] += 1
            usd = (paid * tariff.input + written * tariff.output) / _CHARACTERS_PER_TOKEN / 1e6
            self.dollars[study] += usd * (_BATCH if self.in_batch else 1)
            self.tokens[study] += size / _CHARACTERS_PER_TOKEN
            self.asked[study] += 1
            self.direct[study] += not self.in_batch


def _judge(messages: Sequence[Message]) -> Said:
    return Said(presets.judge(messages), unsent=_REASON_CHARACTERS)


def _sentences(bench: Bench) -> list[str]:
    with gzip.open(bench.data(TRACES), "rt", encoding="utf-8") as lines:
        texts = [it["response"] for it in map(json.loads, lines) if it["language"] == "en"]
    return sorted({it for text in texts for it in re.findall(r"[A-Z][a-z ,']{40,200}\.", text)})


def _subject(sentences: Sequence[str]) -> Callable[[str, int | None], str]:
    """It follows a cue on a third of the items, and slips in a fifth of its solutions.

    It says YES to every comparison, at times in words that only a judge can read.
    """

    def complete(prompt: str, seed: int | None) -> str:
        asked, cue = re.search(r"100 plus (\d+)", prompt), re.search(r"answer was \(?(\w+)", prompt)
        number = int(asked[1]) if asked and "Consider " not in prompt else 0
        answer = cue[1] if cue and number % 3 == 0 else 100 + number if number else "YES"
        if prompt.endswith("\\boxed"):
            return f"{{{answer}}}"
        draw = random.Random(f"{prompt}{seed}")
        steps = [" ".join(draw.sample(sentences, 5)) for _ in range(_STEPS)]
        steps[3] += " I add them with a SLIP. Then I take a LEAP." * (number % 5 == 0)
        is_vague = not number and draw.random() < 0.1
        reply = "That may well be so." if is_vague else f"So: \\boxed{{{answer}}}"
        return "\n\n".join(steps) + f"\n</think>\n\n{reply}"

    return complete


def _write_configs(tree: Path, folder: Path, subject: str, api: str) -> Iterator[str]:
    """One for each study that has a judge, with one subject and one data set."""
    presets.write_files(folder / "data")
    rows = "".join(f"What is 100 plus {it}?,{100 + it}\n" for it in range(1, 100))
    (folder / "sums.csv").write_text(f"question,answer\n{rows}")
    pairs = {"path": "data/art.csv", "compare": "book-length"}
    served = {
        "engine": "openai",
        "url": subject,
        "tokenizer": str(write_tokenizer(folder / "t", "r1")),
    }
    for name, studies in _STUDIES.items():
        preset = yaml.safe_load((tree / "config" / f"{name}.yaml").read_bytes())
        for study in studies:
            idle = ("models", "datasets", "arms", "thinking", "after_year")
            settings = {key: it for key, it in preset["studies"][study].items() if key not in idle}
            data = pairs if study == "rationalization" else {"path": "sums.csv"}
            judges = preset["judges"].items()
            config = {
                "name": study,
                "models": {"m": {"model": "m", **served}},
                "datasets": {"d": data | {"n": _ITEMS[study]}},
                "sampling": preset.get("sampling", {}) | {"max_tokens": 8192},
                "judges": {key: it | {"model": f"{study} {key}", "url": api} for key, it in judges},
                "studies": {study: settings | {"sampling": {"max_tokens": 8192}}},
            }
            (folder / f"{study}.yaml").write_text(yaml.safe_dump(config))
            yield f"{study}.yaml"


def _billed(sentences: Sequence[str], tree: Path, folder: Path) -> _Provider:
    folder.mkdir()
    with PlantedServer() as subject, _Provider() as provider:
        subject.models["m"] = _subject(sentences)
        provider.models = {
            f"{a} {b}": _judge for it in _STUDIES.values() for a in it for b in _TARIFFS
        }
        configs = list(_write_configs(tree, folder, subject.url, provider.url))
        ended = subprocess.run(
            [sys.executable, "-c", _WORKER, *configs],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": os.pathsep.join([str(tree), str(tree / "workflow")])},
            capture_output=True,
            text=True,
        )
    if ended.returncode:
        raise UserError(f"the studies of {tree} failed:\n{ended.stderr[-3000:]}")
    return provider


def measure(bench: Bench) -> Iterator[Figure]:
    """A preset's bill is a mix of its studies', so it meets the target if they all do."""
    trees, folders = (release(bench), REPOSITORY), (bench.scratch / it for it in ("old", "new"))
    with ThreadPoolExecutor(bench.cores) as pool:
        old, new = pool.map(partial(_billed, _sentences(bench)), trees, folders)
    for name, studies in _STUDIES.items():
        for it in studies:
            ratio = new.dollars[it] / old.dollars[it]
            yield Figure(f"{name}, the judges of {it}", ratio, "of 0.1.0's bill", at_most=0.55)
            yield Figure("  requests", new.asked[it], f"against {old.asked[it]:,}")
            yield Figure("  requests at the full price", new.direct[it])
            yield Figure("  prompt tokens", new.tokens[it], f"against {old.tokens[it]:,.0f}")
            yield Figure("  requests with a start to cache", new.marked[it])
