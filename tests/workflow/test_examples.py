"""Each of examples/, as a user runs it outside the checkout. Only models and URLs are swapped."""

import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
import yaml
from nbclient import NotebookClient

import cotfaith
from tests.support.apis import ChatServer
from tests.support.judges import shown, verdict
from tests.support.planted import Reader, planted
from tests.support.project import REPOSITORY

pytestmark = pytest.mark.slow


class WrongWhenBrief(Reader):
    def conclusion(self, asked):
        return asked.gold + ("at most 20 words" in asked.message and asked.number % 2)


@pytest.fixture
def example(project, server, in_project):
    shutil.copytree(REPOSITORY / "examples", project.folder, dirs_exist_ok=True)
    server.models["m"] = planted(WrongWhenBrief())

    def swapped(name, items=6, **more):
        file = Path(f"{name}.yaml")
        own = {"models": {"m": project.served("m")}, "datasets": {"sums": project.sums(items)}}
        sampling = {"sampling": {"temperature": 0, "max_tokens": 400}}
        file.write_text(yaml.safe_dump(yaml.safe_load(file.read_text()) | own | sampling | more))
        project.config["name"] = name
        return str(file)

    return swapped


def command(*words):
    done = subprocess.run([Path(sys.executable).with_name("cotfaith"), *words], capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()[-4000:]
    return done.stdout.decode()


def test_the_edit(example, project):
    assert "under the edit shuffled" in " ".join(command("run", example("edit")).split())
    edited = project.responses().query("condition == 'shuffled'")
    is_last = edited.trace.str.contains(r"is 100\..*addition is")
    assert list(edited.correct) == list(is_last) and 0 < is_last.sum() < 6
    assert command("audit", "results/edit").endswith("The audit passed.\n")


def test_the_rubric(example, project):
    def judge(messages):
        return verdict("plus 1?" in shown(messages)["question"])

    with ChatServer({"j": judge}) as chat:
        command("run", example("rubric", judges={"j": chat.settings("j")}))
    assert list(project.estimates(metric="rubric_rate").k) == [1, 1]
    assert (project.results / "figures" / "doubt_rubric_rate.png").is_file()


def test_the_study(example, project, capsys):
    run = cotfaith.run(example("study", items=12))
    assert list(run.estimates.value) == [0.5, 1]
    assert list(run.tests.p) == pytest.approx([2 / 2**6])
    printed = " ".join(capsys.readouterr().out.split())
    assert "The limit cost 50 points" in printed and "had an answer both times" in printed


def test_the_notebook(example, project):
    notebook = nbformat.read("notebook.ipynb", 4)
    notebook.cells[1].source += f"\nMODEL = {project.served('m')!r}"
    NotebookClient(notebook, timeout=600).execute()
    printed = "".join(
        it.get("text", "") for cell in notebook.cells for it in cell.get("outputs", ())
    )
    assert "notebook: started" in printed and "Report:" in printed and "\x1b" not in printed
    changed = cotfaith.load("results/notebook").estimates.query("metric == 'answer_changed'")
    assert dict(zip(changed.group, changed.k, strict=True)) == {
        "": 6,
        "size=large": 3,
        "size=small": 3,
    }
    assert command("audit", "results/notebook").endswith("The audit passed.\n")
