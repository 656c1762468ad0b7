"""`measured.py MEASUREMENT SNAPSHOT WAVE`: one job's work, watched from inside its process."""

import json
import shutil
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.workloads import NAME, RESULT, missing_orders
from cotfaith.generation import job
from cotfaith.generation.engines import open_engine
from cotfaith.generation.orders import Order
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot
from cotfaith.steps import generating


def _generate(run: Run, wave: str, engine: Any) -> None:
    """The whole step, from its queue to the store, but for loading the model."""
    with patch.object(job, "open_engine", return_value=engine):
        generating.generate(run, wave, NAME, NAME, "0")


def tokens_fed(run: Run, wave: str, engine: Any) -> dict[str, float]:
    """Every token that goes through the network, counted below our own code."""
    fed = 0
    if run.model(NAME).settings.engine == "vllm":
        executor = engine._engine.engine_core.engine_core.model_executor
        execute = executor.execute_model

        def counted(scheduled: Any, *arguments: Any, **options: Any) -> Any:
            nonlocal fed
            fed += scheduled.total_num_scheduled_tokens
            return execute(scheduled, *arguments, **options)

        executor.execute_model = counted
    else:

        def count(_: object, inputs: Any) -> None:
            nonlocal fed
            fed += inputs[0].numel()

        engine._network.get_input_embeddings().register_forward_pre_hook(count)
    _generate(run, wave, engine)
    return {"fed": fed}


def _bare(engine: Any, orders: Sequence[Order]) -> int:
    from vllm import SamplingParams

    settings = [SamplingParams(temperature=0, max_tokens=order.budget) for order in orders]
    outputs = engine._llm.generate([it.prompt.text for it in orders], settings, use_tqdm=False)
    return sum(len(it.outputs[0].token_ids) for it in outputs)


def against_bare_vllm(run: Run, wave: str, engine: Any) -> dict[str, float]:
    """The two take turns on one loaded model, and each keeps its best round."""
    orders, identity, inside = missing_orders(run, wave), run.model(NAME).identity, Counter[str]()

    def timed(call: Callable[..., Any]) -> Callable[..., Any]:
        def inner(*arguments: Any, **options: Any) -> Any:
            started = time.perf_counter_ns()
            try:
                return call(*arguments, **options)
            finally:
                inside["ns"] += time.perf_counter_ns() - started

        return inner

    def ours() -> int:
        _generate(run, wave, engine)
        entries = run.store.index(identity).values()
        return sum(it.load().completion_tokens for [it] in entries)

    for name in ("add_request", "step"):
        setattr(engine._engine, name, timed(getattr(engine._engine, name)))
    _bare(engine, orders[:1])
    rounds: dict[str, list[tuple[float, int, float]]] = {"bare": [], "ours": []}
    for side in ("bare", "ours", "ours", "bare"):
        shutil.rmtree(run.store.folder(identity), ignore_errors=True)
        assert engine._llm.reset_prefix_cache()
        inside.clear()
        started = time.perf_counter()
        tokens = ours() if side == "ours" else _bare(engine, orders)
        seconds = time.perf_counter() - started
        rounds[side].append((tokens / seconds, tokens, seconds - inside["ns"] / 1e9))
    names = ("speed", "tokens", "outside")
    return {
        f"{side}_{name}": value
        for side, own in rounds.items()
        for name, value in zip(names, max(own), strict=True)
    }


if __name__ == "__main__":
    measurement, snapshot, wave = sys.argv[1:]
    run = Run(Snapshot.read(Path(snapshot)))
    desk = run.desk(NAME)
    measure = {"tokens_fed": tokens_fed, "against_bare_vllm": against_bare_vllm}[measurement]
    Path(RESULT).write_text(json.dumps(measure(run, wave, open_engine(desk.model, desk.tokens))))
