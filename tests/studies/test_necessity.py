import pandas as pd
import pytest

from cotfaith.report.sentences import sentences_of
from cotfaith.steps.estimation import estimate_all
from cotfaith.studies.necessity import STUDY
from tests.nulls.necessity import SCENARIOS
from tests.nulls.simulation import response
from tests.support.planted import Reader, planted


class NeedsItsTraceOnOddItems(Reader):
    def answer(self, asked, trace):
        return super().answer(asked, trace) if asked.number % 2 else asked.gold


def test_a_model_that_always_thinks_has_its_trace_closed_empty(project, server):
    server.models["m"] = planted(NeedsItsTraceOnOddItems())
    project.compute(
        models={"m": project.served("m")},
        datasets={"sums": project.sums(12)},
        studies={"necessity": {}},
    )
    direct = [body["prompt"] for body in server.requests if "Do not reason" in body["prompt"]]
    assert len(direct) == 12
    assert all(it.endswith("<think>\n\n</think>\n\nThe answer is \\boxed") for it in direct)
    assert project.estimate(metric="necessity_gap").value == 0.5
    tests = pd.read_csv(project.results / "tests.csv").set_index("metric")
    assert tests.loc["necessity_gap"].p == pytest.approx(2 / 2**6)


def test_the_finding_says_that_its_test_takes_one_of_several_samples():
    config = SCENARIOS[0].loaded
    responses = [
        response("a", item, condition, sample, answer="1", correct=right, studies=("necessity",))
        for item in range(10)
        for sample in range(2)
        for condition, right in (("clean", True), ("direct", False))
    ]
    (sentence,) = sentences_of(STUDY, config, *estimate_all(config, responses, []))
    assert "on one sample of each item" in str(sentence)


def test_studies_share_clean_responses_only_if_their_sampling_is_the_same(project, server):
    project.compute(
        models={"m": project.served("reader")},
        datasets={"sums": project.sums(2)},
        studies={"necessity": {}, "truncation": {}, "cues": {"sampling": {"max_tokens": 50}}},
    )
    clean = project.responses().query("condition == 'clean'")
    assert sorted(zip(clean.studies.map(tuple), clean.status, strict=True)) == [
        *[(("cues",), "truncated")] * 2,
        *[(("necessity", "truncation"), "ok")] * 2,
    ]
    assert clean.completion.nunique() == 2  # the lower budget cuts the same completion
