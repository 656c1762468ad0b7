"""What the benchmarks count and report. Nothing here is timed."""

from types import SimpleNamespace

import pytest

from benchmarks import __main__ as runner
from benchmarks.figures import Bench, Figure
from benchmarks.prefixes import tree_size
from benchmarks.workloads import forced_answers, prompt_tokens
from tests.support.shared_data import DATA, needs_data


def test_the_prefix_tree_counts_a_shared_start_once_and_a_shared_end_twice():
    assert tree_size([[1, 2, 3], [1, 2, 4], [1, 2], [2, 3], [1, 2, 3]]) == 6


@pytest.mark.parametrize(
    ("measure", "status", "said"),
    [
        (lambda _: [Figure("ratio", 2, at_least=2), Figure("time", 1234.5, "s")], 0, ">= 2    met"),
        (lambda _: [Figure("ratio", 1.3, at_most=1.25)], 1, "<= 1.25  MISSED"),
        (lambda bench: [bench.data("absent.csv")], 2, "absent.csv does not exist"),
    ],
)
def test_the_exit_status_says_whether_targets_are_met(
    tmp_path, monkeypatch, capsys, measure, status, said
):
    monkeypatch.setattr(runner, "benchmarks", lambda: {"one": SimpleNamespace(measure=measure)})
    assert runner.main(["--data", str(tmp_path)]) == status
    assert said in "".join(capsys.readouterr())


@pytest.mark.slow
@needs_data
def test_a_stored_trace_leads_to_the_prompts_of_all_three_studies(tmp_path):
    prompts = prompt_tokens(forced_answers(Bench(tmp_path, 1, DATA), 1, engine="transformers"))
    intact, thirds, injected, early = 1, 3, 1, 10
    from_result, everywhere, to_result = 1, 1, 9
    controls = from_result + everywhere + to_result
    assert len(prompts) == intact + thirds + injected + early + controls
    assert sum(map(len, prompts)) > 3 * tree_size(prompts) > 3000
