"""Which orders a job gives an engine, and when."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from cotfaith.generation import job
from cotfaith.records import Completion, Decoding
from tests.support.bench import Bench, CompletionsServer, request
from tests.support.tokenizers import write_tokenizer


class Engine:
    def __init__(self, takes_sequels):
        self.takes_sequels, self.passes = takes_sequels, []

    def generate(self, orders):
        waiting = list(orders)
        self.passes.append([])
        while waiting:
            order = waiting.pop(0)
            self.passes[-1].append(order.prompt.tail.split()[-1])
            yield order, Completion("{}", "stop", 1, 1, order.budget)
            if self.takes_sequels:
                waiting[:0] = order.sequels()


@pytest.mark.parametrize(
    ("takes_sequels", "passes"),
    [(True, [["a", "x", "b", "c", "d"]]), (False, [["a", "b", "c", "d"], ["x"]])],
)
def test_a_second_request_is_offered_at_once_and_none_is_made_twice(
    tmp_path, monkeypatch, takes_sequels, passes
):
    folder = write_tokenizer(tmp_path / "model", "gemma")
    with CompletionsServer({}) as server:
        bench = Bench(tmp_path, server.settings("m", tokenizer=str(folder)))
    engine, expected = Engine(takes_sequels), []
    monkeypatch.setattr(job, "open_engine", lambda *_: engine)
    monkeypatch.setattr(type(bench.model.settings), "is_local", True)
    desk = bench.desk()

    def settle(openers):
        first = request(trace="So.", opener=openers[0], until_box_closes=True)
        desk.ask(first)
        second = replace(first, opener=openers[1])
        desk.ask(replace(second, decoding=Decoding()) if openers[1] == "x" else second)

    progress = SimpleNamespace(expect=expected.append, advance=lambda _: None)
    work = ["ax", "ax", "bx", "cd", "dd"]
    effort = job.run_job(work, settle, desk, bench.writer(), progress)
    assert engine.passes == passes
    assert effort.requests == sum(expected) == len(bench.stored()) == 5
