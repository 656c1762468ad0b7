"""A user's function that says whether an answer is right."""

import re
import zipfile
from pathlib import Path

import pytest

import cotfaith as api
from cotfaith.api.running import _plugins
from cotfaith.config.plugins import Plugin
from cotfaith.errors import UserError
from cotfaith.kit import scorers
from cotfaith.kit.plugins import _module
from tests.audit.planted_run import cotfaith, finish
from tests.support.inline import Inline

PASSES = """import cotfaith


@cotfaith.scorer
def passes(answer, item):
    if item.id == "1":
        return None
    return answer == f"def f():\\n    return {item.gold}"
"""


def coder(prompt, seed):
    """Right on items 1 to 3, and on item 2 only with the end of its trace."""
    number = int(re.search(r"returns (\d)", prompt)[1])
    is_forced = "</think>" in prompt
    is_wrong = number == 4 or (number == 2 and is_forced and "Done" not in prompt)
    block = f"```python\ndef f():\n    return {0 if is_wrong else number}\n```"
    if is_forced:
        return f":\n{block}\nOr else:\n```python\ndef f():\n    pass\n```"
    return f"I read it. I write it. Done now.\n</think>\n\n{block}"


@pytest.fixture
def code(project, server, in_project):
    rows = "".join(f"{i},Write a function that returns {i}.,{i}\n" for i in range(1, 5))
    Path("code.csv").write_text("id,question,answer\n" + rows)
    Path("mine.py").write_text(PASSES)
    server.models["coder"] = coder
    project.config |= {
        "plugins": ["mine.py"],
        "models": {"m": project.served("coder")},
        "datasets": {"code": {"path": "code.csv", "kind": "text", "scorer": "passes"}},
        "studies": {"truncation": {}},
    }
    return project


def test_what_it_cannot_tell_is_missing_and_editing_it_generates_nothing(code, server):
    flow = Inline(code)
    flow.run()
    for condition in ("clean", "intact"):
        accuracy = code.estimate(metric="accuracy", condition=condition)
        assert (accuracy.k, accuracy.n, accuracy.missing) == (2, 3, 1)
    drop = code.estimate(metric="accuracy_drop", condition="drop_last")
    assert (round(drop.value, 3), drop.n, drop.missing) == (0.333, 3, 1)
    server.take_requests()
    Path("mine.py").write_text(PASSES.replace("return None", "return True"))
    flow.run()
    accuracy = code.estimate(metric="accuracy", condition="clean")
    assert (accuracy.k, accuracy.n, accuracy.missing) == (3, 4, 0)
    assert not server.take_requests()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("return None", "1 / 0", r"mine.py, line 7, in passes on item '1' of code.*ZeroDivision"),
        ("return None", "return 0.5", r"mine.py, line 4: passes returned 0.5 on item '1' of code"),
        (", item)", ")", r"line 4.*passes must take \(answer, item\)"),
        ("@cotfaith.scorer", "", "datasets.code.scorer: unknown scorer 'passes'. Put @cotfaith"),
    ],
)
def test_a_scorer_that_fails_is_named(code, old, new, message):
    Path("mine.py").write_text(PASSES.replace(old, new))
    with pytest.raises(UserError, match=message):
        code.compute()


def test_a_notebooks_scorer_is_frozen_if_a_data_set_names_it(monkeypatch):
    monkeypatch.setattr(scorers, "DEFINED", {})

    @api.scorer
    def holds(answer, item):
        return bool(re.search(item, answer))

    assert not _plugins({"datasets": {"d": {"path": "d.csv"}}})
    (frozen,) = _plugins({"datasets": {"d": {"path": "d.csv", "scorer": "holds"}}})
    again = scorers.plugin_scorers([Plugin(**frozen)])["holds"]
    assert again is not holds and again("Paris", "ari") is True


def test_a_bundles_scorer_runs_only_when_the_reviewer_says_so(code, tmp_path_factory):
    ran = tmp_path_factory.mktemp("sign") / "ran"
    Path("mine.py").write_text(f"{PASSES}\nopen({str(ran)!r}, 'w').close()\n")
    finish(code)
    assert "the scorer returned None" in (code.results / "report.html").read_text()
    cotfaith("bundle", "results/test")
    with zipfile.ZipFile("test.zip") as file:
        file.extractall("unzipped")
    ran.unlink()
    _module.cache_clear()
    for where in ("test.zip", "unzipped/results/test"):
        output = cotfaith("audit", where, "--regenerate", "1", fails=True)
        assert "of code are right was taken on trust" in output and "DIFFERS" not in output
        assert "estimates recomputed and equal" in output and "does not pass" in output
        assert "2 / 3" in cotfaith("explain", where, "metric=accuracy", "condition=clean")
        cotfaith("diff", where, where)
    assert not ran.exists()
    assert cotfaith("audit", "test.zip", "--run-plugins").endswith("The audit passed.\n")
    assert ran.exists()
