import math
import random

import pytest

from cotfaith.audit.finished import opened
from cotfaith.audit.paired import paired
from cotfaith.stats.estimators import Precision
from cotfaith.stats.intervals import tango
from cotfaith.terminal import printable
from tests.audit.planted_run import cotfaith, finish


def test_an_estimate_is_explained_by_formula_counts_and_the_items_that_count(planted):
    output = cotfaith("explain", "results/test", "metric=capture_rate")
    assert output == cotfaith("explain", "results/test", planted.estimate(metric="capture_rate").id)
    assert "k / n = 2 / 8" in output and "Wilson" in output and "truncated 0" in output
    rows = [line.split() for line in output.splitlines() if " cued " in line]
    assert len(rows) == 8
    assert [row[3] for row in rows if row[-1] == "1"] == ["3", "7"]


def test_the_terms_of_every_estimate_add_up_to_its_value(planted):
    with opened(planted.results) as finished:
        estimates = [it for it in finished.estimates() if it.terms and it.value is not None]
    assert len({it.formula for it in estimates}) >= 3
    for it in estimates:
        assert len(it.terms) == len(it.responses)
        below = math.fsum(filter(None, it.weights)) if it.weights else it.n
        assert math.fsum(filter(None, it.terms)) / below == pytest.approx(it.value)


def test_a_response_is_shown_with_the_prompt_that_the_server_got(project):
    models, studies = {"m": project.served("reader")}, {"truncation": {}}
    finish(project, models=models, datasets={"sums": project.sums(1)}, studies=studies)
    decode = project.server.tokenizer.decode
    prompts = [it["prompt"] for it in project.server.take_requests()]
    sent = {it if isinstance(it, str) else decode(it, skip_special_tokens=False) for it in prompts}
    outputs = [cotfaith("explain", project.results, id_) for id_ in project.responses().id]
    shown = {it.partition(")\n")[2].partition("\n===== Completion")[0] for it in outputs}
    assert shown == sent and len(sent) == 6


def test_a_judged_response_is_shown_with_its_verdicts_and_the_judges_prompt(planted):
    (id_,) = planted.responses().query("condition == 'cued' and item == '3'").id
    output = cotfaith("explain", "results/test", id_)
    assert "person on disclosure: true" in output and "Prompt to judge.j" in output


def test_a_vague_or_wrong_choice_gets_the_candidates(planted):
    assert "estimates match" in cotfaith("explain", "results/test", "study=cues", fails=True)
    assert "Did you mean 'accuracy'" in cotfaith(
        "explain", "results/test", "metric=acuracy", fails=True
    )
    assert "id of no estimate" in cotfaith("explain", "results/test", "zzz", fails=True)


def test_a_models_text_cannot_steer_the_terminal():
    assert printable("a\x1b[2J\r\x9b\nß\t") == "a\\x1b[2J\\r\\x9b\nß\t"


def test_two_runs_differ_in_settings_and_by_paired_intervals(planted):
    same = cotfaith("diff", "results/test", "results/test")
    assert "The settings are the same" in same and "B - A" not in same
    models = {"tuned": planted.served("reader")}
    finish(planted, name="new", models=models, judges={}, labels=[], studies={"cues": {}})
    output = cotfaith("diff", "results/test", "results/new")
    rows = {line.split()[1]: line for line in output.splitlines() if line.startswith("cues")}
    low, high = tango(0, 2, 8)
    assert f"-0.25 [{low:.4g}, {high:.4g}]" in rows["capture_rate"]
    assert "paired, tango" in rows["capture_rate"]
    assert ["models.m.model", '"gullible"', '"reader"'] in map(str.split, output.splitlines())
    assert "Only in A" in output and "truncation of m" in output


def test_a_paired_difference_uses_shared_items_and_is_narrow_when_runs_move_together():
    draw = random.Random(0)
    shares = [draw.uniform(0, 0.8) for _ in range(100)]
    a = {("d", str(i)): {(0,): (it, 1.0)} for i, it in enumerate(shares)}
    b = {item: {(0,): (it[0,][0] + draw.uniform(0.09, 0.11), 1.0)} for item, it in a.items()}
    change = paired(a, b | {("d", "new"): {(0,): (0.0, 1.0)}}, Precision())
    assert change.items == 100 and change.method == "paired, bootstrap"
    assert 0.097 < change.interval[0] < change.value < change.interval[1] < 0.103
    assert paired(a, {("other", "1"): {(0,): (1.0, 1.0)}}, Precision()) is None
