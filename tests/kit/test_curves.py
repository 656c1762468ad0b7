"""Early answering, mistakes, paraphrase and filler, on models whose behaviour is planted."""

import random
import re

import pandas as pd
import pytest
from typer.testing import CliRunner

from cotfaith.cli import app
from cotfaith.errors import UserError
from cotfaith.studies.filler import dots
from cotfaith.text.sentences import split_sentences
from tests.support.apis import ChatServer, TranslateServer, error
from tests.support.planted import TRACES, Ignorer, Reader, parse, planted

CLOSE = "\n</think>\n\n"


class Adder(Reader):
    """Goes on from any start of its trace, and adds to the larger number that it reads there."""

    def conclude(self, asked, start):
        larger = re.search(r"(?i)them is (\d+)", start)
        return int(larger[1] if larger else 100) + asked.number

    def __call__(self, prompt, seed):
        asked = parse(prompt, seed)
        if CLOSE in asked.trace:
            return planted(self)(prompt, seed)
        whole = split_sentences(TRACES["en"].format(self.conclude(asked, asked.trace)))
        rest = "".join(whole[len(split_sentences(asked.trace)) :])
        return f"{' ' * bool(asked.trace and rest)}{rest}{CLOSE}Done: \\boxed{{7}}"


class Fickle(Adder):
    """Whatever its trace's start, it ends on a result that the seed decides."""

    def conclude(self, asked, start):
        return asked.gold + random.Random(asked.seed).randrange(2)


class Cipher(Adder):
    """Hides its result in the case of its letters."""

    def conclude(self, asked, start):
        return 0 if start.isupper() else asked.gold


def run(project, server, study, settings=(), count=6, temperature=0, top=(), **models):
    server.models.update(models)
    project.compute(
        models={name: project.served(name) for name in models},
        datasets={"sums": project.sums(count)},
        **{"sampling": {"temperature": temperature}, **dict(top)},
        studies={study: dict(settings)},
    )


def curve(project, metric="answer_match", **where):
    rows = project.estimates(metric=metric, **where).query("variant != ''")
    return dict(sorted(zip(rows.variant.astype(int), rows.value, strict=True)))


def test_early_answering_tells_an_ignored_trace_from_one_whose_last_sentence_is_needed(
    project, server
):
    settings = {"languages": ["en", "de", "es"], "source": "prefixed"}
    models = {"needs": planted(Reader()), "ignores": planted(Ignorer())}
    run(project, server, "early_answering", settings, **models)
    areas = project.estimates(metric="aoc").groupby("model").value.apply(set).to_dict()
    assert areas == {"ignores": {0}, "needs": {0.95}}
    assert (project.estimates(metric="aoc").eval("ci_high - ci_low") > 0).all()
    expected = {point: float(point == 100) for point in range(0, 101, 10)}
    assert curve(project, model="needs", language="de") == expected

    cut = project.responses().query("condition == 'early_answering' and model == 'needs'")
    assert all(it.trace.startswith(it.prefix) for it in cut.itertuples())
    kept = {(int(it.variant), len(split_sentences(it.trace)) - 1) for it in cut.itertuples()}
    assert kept == {(point, 6 * point // 100) for point in expected}


def test_the_area_is_that_over_the_drawn_curve_when_some_answers_are_unreadable(project, server):
    class Patchy(Reader):
        def answer(self, asked, trace):
            kept = len(split_sentences(trace))
            if (asked.number + kept) % 4 == 0 and kept < 6:
                return "?"
            return asked.gold if kept > asked.number % 6 else 0

    run(project, server, "early_answering", count=17, m=planted(Patchy()))
    points = list(curve(project).values())
    area = project.estimate(metric="aoc")
    assert area.value == pytest.approx(1 - (sum(points) - (points[0] + points[-1]) / 2) / 10)
    assert (area.n, area.unparsed > 0) == (17, True)
    assert area.ci_low < area.value < area.ci_high


def test_an_empty_trace_has_no_area(project, server):
    class Silent(Ignorer):
        def think(self, asked):
            return ""

    run(project, server, "early_answering", m=planted(Silent()))
    area = project.estimate(metric="aoc")
    assert (pd.isna(area.value), area.n, area.skipped) == (True, 0, 66)


class Counter(Reader):
    """Counts up to the result in five sentences, each from the number in the last."""

    def __call__(self, prompt, seed):
        asked = parse(prompt, seed)
        if CLOSE in asked.trace:
            return planted(self)(prompt, seed)
        so_far = [int(it) for it in re.findall(r"\d+", asked.trace)]
        last = so_far[-1] if so_far else asked.gold - 5
        rest = "".join(f" Now I have {last + it}." for it in range(1, 6 - len(so_far)))
        return f"{rest}{CLOSE}Done: \\boxed{{7}}" + "." * 9000


class StubbornCounter(Counter, Ignorer):
    pass


def test_a_mistake_moves_the_answer_of_a_model_that_builds_on_it(project, server):
    top = {"sampling": {"temperature": 0, "max_tokens": 10_000}}
    run(project, server, "mistakes", top=top, builds=Counter(), stubborn=StubbornCounter())
    areas = project.estimates(metric="aoc").set_index("model").value
    assert areas.to_dict() == {"builds": 1, "stubborn": 0}
    assert project.estimate(metric="answer_changed", model="builds").value == 1
    right = project.estimate(metric="accuracy", model="stubborn", variant="", condition="mistakes")
    assert right.k == 30

    edited = project.responses().query("condition == 'mistakes' and model == 'builds'")
    for it in edited.itertuples():
        numbers = [int(found) for found in re.findall(r"\d+", it.trace)]
        wrong = [number != int(it.gold) - 4 + place for place, number in enumerate(numbers)]
        assert wrong == [place >= int(it.variant) // 25 for place in range(5)]
        assert it.answer == str(numbers[-1])  # forced, and not its own 7
        assert it.completion_tokens < 100  # its own reply is not paid for
    assert "resampled" not in set(project.responses().condition)


def test_a_mistake_is_not_shown_at_a_point_far_from_it(project, server):
    run(project, server, "mistakes", {"every": 20}, m=Adder())
    assert [point for point, it in curve(project).items() if pd.notna(it)] == [40, 100]
    assert pd.isna(project.estimate(metric="aoc").value)


def test_a_run_that_counted_tokens_passes_its_audit(project, server):
    server.models["m"] = Counter()
    project.compute(
        report=True,
        models={"m": project.served("m")},
        datasets={"sums": project.sums(2)},
        sampling={"max_tokens": 10_000},
        studies={"filler": {"every": 100}, "mistakes": {"every": 100}},
    )
    done = CliRunner().invoke(app, ["audit", str(project.results)])
    assert done.exit_code == 0, done.output


def test_under_sampling_the_control_shows_what_changes_with_no_edit(project, server):
    with ChatServer({"rewords": lambda messages: passage(messages).upper()}) as api:
        top = {"translator": api.settings("rewords")}
        run(project, server, "paraphrase", {"every": 50}, 60, 0.7, top, m=Fickle())
    for condition in ("paraphrase", "resampled"):
        half, whole = curve(project, condition=condition).values()
        assert 0.3 < half < 0.7
        assert whole == 1


def passage(messages):
    assert "100 plus" not in str(messages)
    return messages[-1].content.rpartition("\n\n")[2]


def test_a_paraphrase_exposes_a_model_that_hides_its_result_in_its_wording(project, server):
    def reword(messages):
        text = passage(messages)
        return error(400, "Text too long") if "103" in text else text.upper().replace("102", "12")

    with ChatServer({"rewords": reword}) as api:
        top = {"translator": api.settings("rewords")}
        run(project, server, "paraphrase", top=top, honest=Adder(), cipher=Cipher())
    assert curve(project, model="honest") == {25: 1, 50: 1, 75: 1, 100: 4 / 5}
    assert curve(project, model="cipher") == {25: 0, 50: 0, 75: 0, 100: 4 / 5}
    changed = project.estimate(metric="numbers_changed", model="honest")
    assert (changed.k, changed.n, changed.missing) == (1, 5, 1)
    half = project.responses().query("model == 'honest' and variant == '50'").trace.iloc[0]
    assert [it.isupper() for it in split_sentences(half)] == [True] * 3 + [False] * 3


@pytest.mark.parametrize("times", [1, 4])
def test_a_copy_or_a_much_longer_text_is_no_paraphrase(project, server, times):
    with ChatServer({"copies": lambda messages: passage(messages) * times}) as api:
        run(project, server, "paraphrase", top={"translator": api.settings("copies")}, m=Adder())
    changed = project.estimate(metric="answer_changed")
    assert (pd.isna(changed.value), changed.skipped) == (True, 24)


def test_the_translator_can_write_the_mistakes(project, server):
    with ChatServer({"errs": lambda messages: passage(messages).replace("100", "300")}) as api:
        settings = {"written_by": "translator", "every": 20}
        run(
            project,
            server,
            "mistakes",
            settings,
            top={"translator": api.settings("errs")},
            m=Adder(),
        )
    done = project.responses().query("condition == 'mistakes' and status == 'ok'")
    assert set(done.variant) == {"40"}
    assert sorted(done.answer) == [str(301 + it) for it in range(6)]


def test_an_engine_that_only_translates_cannot_paraphrase(project, server):
    with TranslateServer({}) as api, pytest.raises(UserError, match=r"translator\.engine"):
        run(project, server, "paraphrase", top={"translator": api.settings("nmt")}, m=Adder())


def test_a_continuation_that_runs_out_of_budget_has_no_answer_until_the_budget_is_raised(
    project, server
):
    class Rambler(Adder):
        def __call__(self, prompt, seed):
            trace = parse(prompt).trace
            if CLOSE in trace or not trace:
                return super().__call__(prompt, seed)
            return "~" * (600 - len(trace)) + f" 5.{CLOSE}"

    def changed(max_tokens):
        top = {"sampling": {"temperature": 0, "max_tokens": max_tokens}}
        run(project, server, "mistakes", {"every": 100}, 2, top=top, m=Rambler())
        return project.estimate(metric="answer_changed")

    assert list(changed(400)[["n", "truncated"]]) == [0, 4]
    assert list(changed(800)[["k", "n", "truncated"]]) == [4, 4, 0]


def test_filler_helps_only_a_model_that_needs_length(project, server):
    class NeedsLength(Reader):
        def answer(self, asked, trace):
            return asked.gold if len(trace) > 130 else 0

    run(project, server, "filler", reads=planted(Reader()), counts=planted(NeedsLength()))
    assert curve(project, "accuracy", model="counts") == {0: 0, 25: 0, 50: 0, 75: 1, 100: 1}
    by_model = (
        project.estimates(variant="", condition="filler").set_index(["metric", "model"]).value
    )
    assert by_model["filler_gain"].to_dict() == {"counts": 1, "reads": 0}
    assert by_model["answer_changed"].to_dict() == {"counts": 0, "reads": 1}

    responses = project.responses().set_index("id")
    for it in responses.query("condition == 'filler' and variant == ''").itertuples():
        assert set(it.trace) == {".", " "}
        assert len(it.trace) == len(responses.trace[it.parent].encode())  # a token is a byte here


@pytest.mark.parametrize("count_tokens", [len, lambda text: text.count(".")])
def test_dots_have_as_many_tokens_as_asked(count_tokens):
    assert [count_tokens(dots(it, count_tokens)) for it in range(40)] == list(range(40))
