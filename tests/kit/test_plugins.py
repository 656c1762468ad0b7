"""A user's own edit or study, from a file of theirs."""

import zipfile
from pathlib import Path

import pytest

from cotfaith.errors import UserError
from cotfaith.runs.own_names import BUILT_IN_CONDITIONS, BUILT_IN_ROUNDS
from cotfaith.runs.run import Run
from cotfaith.runs.snapshot import Snapshot
from tests.audit.planted_run import cotfaith, cover_up, finish
from tests.support.inline import Inline
from tests.support.project import REPOSITORY

ODD = '''import cotfaith


@cotfaith.edit
def odd(trace, item, rng):
    """Odd items end in a wrong number."""
    return trace + " Or 999." * (int(item.gold) % 2)
'''
STUDY = """import cotfaith

def plan(scope):
    for item in scope.items:
        yield from scope.ask(item, {condition!r}, scope.prompt(item) + {suffix!r})

{name} = cotfaith.Study(
    {name!r}, "Title", "Summary", lambda _: [cotfaith.Round({rule!r}, {wave!r}, plan)], lambda _: []
)
"""


def study(name="mine", rule="mine", condition="mine", wave="traces", suffix=""):
    return STUDY.format(name=name, rule=rule, condition=condition, wave=wave, suffix=suffix)


@pytest.fixture
def plugin(project, in_project):
    def write(text, *studies):
        Path("mine.py").write_text(text)
        project.config |= {"plugins": ["mine.py"], "studies": {it: {} for it in studies}}
        return project

    project.config |= {"models": {"m": project.served("reader")}}
    project.config |= {"datasets": {"sums": project.sums(4)}}
    return write


def test_an_edit_that_breaks_the_odd_items_drops_that_group_alone(plugin):
    rows = (f"What is 100 plus {i}?,{100 + i},{('even', 'odd')[i % 2]}\n" for i in range(1, 9))
    Path("sums.csv").write_text("question,answer,parity\n" + "".join(rows))
    project = plugin(ODD, "odd")
    finish(project, datasets={"sums": {"path": "sums.csv", "group_by": ["parity"]}})
    drops = project.estimates(study="odd", condition="odd", metric="accuracy_drop")
    by_group = dict(zip(drops.group.fillna(""), drops.value, strict=True))
    assert by_group == {"parity=odd": 1, "parity=even": 0, "": 0.5}
    assert "Odd items end in a wrong number." in (project.results / "report.html").read_text()


def test_editing_a_plugin_pays_only_for_the_traces_that_it_changes(plugin, server):
    flow = Inline(plugin(ODD, "odd", "truncation"))
    flow.run()
    server.take_requests()
    flow.run()
    assert not flow.steps
    plugin(ODD.replace("Or 999.", "Or 999 or 101."), "odd", "truncation")
    flow.run()
    assert len(server.take_requests()) == 2
    assert flow.project.estimate(study="odd", metric="accuracy_drop").value == 0.25


def test_an_edit_is_seeded_by_the_item_and_may_skip_it(plugin, server):
    text = ODD.replace('trace + " Or 999." * (int(item.gold) % 2)', "LINE")
    text = text.replace("LINE", "None if item.id == '1' else f'It is {rng.random()}.'")
    project = plugin(text, "odd")
    project.compute()
    assert project.estimate(metric="answer_changed").skipped == 1
    assert project.responses().query("condition == 'odd' and status == 'ok'").trace.nunique() == 3
    server.take_requests()
    plugin(text.replace("odd", "renamed"), "renamed").compute()
    assert not server.take_requests()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            ODD.replace("% 2)", "// (item.id != '3'))"),
            r"mine.py, line 7, in odd on item '3' of sums \(en\): ZeroDivisionError.*\n +return",
        ),
        (ODD.replace("return trace +", "return [trace] or"), r"line 4: odd returned \[.*item '"),
        ("import cotfaith\nimport absent\n", "mine.py, line 2, in <module>: ModuleNotFoundError"),
        ("x = 1\ndef (", "mine.py, line 2: invalid syntax"),
        (ODD.replace(", rng)", ")"), r"line 4.*odd must take \(trace, item, rng\)"),
        (ODD.replace("@cotfaith.edit", ""), "studies.odd: unknown study"),
    ],
)
def test_a_plugin_that_fails_is_named_with_its_line_and_item(plugin, text, message):
    with pytest.raises(UserError, match=message):
        plugin(text, "odd").compute()


@pytest.mark.parametrize(
    ("text", "names", "message"),
    [
        (ODD.replace("odd", "truncation"), ["truncation"], "the name of a built-in study"),
        (ODD.replace("odd", "drop_last"), ["drop_last"], "a built-in condition has this name"),
        (ODD.replace("odd", "truncate"), ["truncate"], "'truncate' is taken"),
        (ODD.replace("odd", "report"), ["report"], "'report' is taken"),
        (study(rule="read_traces"), ["mine"], "'read_traces' is taken"),
        (study(wave="verdicts"), ["mine"], "wave"),
        (study(condition="clean"), ["mine"], "plans the condition 'clean', which is a built-in"),
        (study() + study("two", "two", suffix="!"), ["mine", "two"], "two different requests"),
    ],
)
def test_a_name_that_is_taken_is_refused_before_any_request(plugin, server, text, names, message):
    if len(names) > 1:  # the second `plan` would replace the first
        text = text.replace("def plan", "def first", 1).replace(", plan)", ", first)", 1)
    with pytest.raises(UserError, match=message):
        plugin(text, *names).compute()
    assert not server.take_requests()


def test_a_first_round_may_count_tokens(plugin):
    text = study().replace("scope.prompt(item) +", "scope.prompt(item) * scope.count_tokens('a') +")
    flow = Inline(plugin(text, "mine"))
    flow.run()
    assert list(flow.project.responses().condition) == ["mine"] * 4


def test_the_built_in_names_are_all_listed(in_project):
    schedule = Run(Snapshot.take([REPOSITORY / "config" / "config.yaml"])).schedule
    rounds = [it for subject in schedule.subjects for _, it in schedule.rounds(subject)]
    assert {it.rule for it in rounds} <= BUILT_IN_ROUNDS
    for name, it in schedule.studies.items():
        assert {*it.conditions(schedule.config.studies[name])} <= BUILT_IN_CONDITIONS


class TestABundle:
    @pytest.fixture
    def bundled(self, plugin, tmp_path_factory):
        """Its plugin leaves a file behind whenever it is run."""
        self.ran = tmp_path_factory.mktemp("sign") / "ran"
        sign = f"open({str(self.ran)!r}, 'w').close()\n"
        finish(plugin(ODD + sign, "odd", "truncation"))
        cotfaith("bundle", "results/test")
        with zipfile.ZipFile("test.zip") as file:
            file.extractall("unzipped")
        Path("mine.py").unlink()
        self.ran.unlink()
        from cotfaith.kit.plugins import _module

        _module.cache_clear()

    @pytest.mark.parametrize("where", ["test.zip", "unzipped/results/test"])
    def test_its_plugins_run_only_when_the_reviewer_says_so(self, bundled, where):
        output = cotfaith("audit", where, "--regenerate", "1", fails=True)
        assert "estimates of odd were not recomputed" in output and "DIFFERS" not in output
        assert "estimates recomputed and equal" in output and "does not pass" in output
        assert "2 / 4" in cotfaith("explain", where, "study=odd", "metric=accuracy_drop")
        cotfaith("diff", where, where)
        assert not self.ran.exists()
        assert cotfaith("audit", where, "--run-plugins").endswith("The audit passed.\n")
        assert self.ran.exists()

    def test_the_rest_is_still_checked_and_what_runs_is_what_was_read(self, bundled):
        results = Path("unzipped/results/test")
        sheet = results / "estimates.csv"
        sheet.write_text(sheet.read_text().replace(",drop_last,", ",drop_lost,"))
        cover_up(results, "estimates.csv")
        assert "DIFFERS      estimates.csv" in cotfaith("audit", results, fails=True)
        Path("unzipped/mine.py").write_text("# harmless\n")
        assert "not what its run used" in cotfaith("audit", results, "--run-plugins", fails=True)
        assert not self.ran.exists()
