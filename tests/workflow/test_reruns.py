"""What each edit costs. Snakemake decides what is redone, which must equal a run from nothing."""

import os
import re
import shutil
import subprocess
from collections import Counter
from contextlib import chdir

import pytest

from cotfaith.commands.plan import describe
from cotfaith.home import HOME, PACKAGE
from tests.support.apis import ChatServer
from tests.support.inline import Inline
from tests.support.reruns import JUDGES, assert_same_results, from_nothing, plant, prompts

pytestmark = pytest.mark.slow

CUE = "my answer was"
ONCE = {"noise_floor": False}


class Editor:
    """A project that has run: one model, clean and cued on four items, two captured."""

    def __init__(self, project, judges):
        self.project, self.judges, self.config = project, judges, project.config
        plant(project.server)
        self.config.update(
            models={"m": project.served("confessor")},
            datasets={"sums": project.sums(4)},
            studies={"cues": ONCE},
        )

    def start(self, **changes):
        Inline(self.project).run(**changes)
        self.judges.take_requests()
        return prompts(self.project.server)

    def foretold(self, **changes):
        """How many traces `cotfaith plan` says are still to be generated."""
        with chdir(self.project.folder):
            plan = describe(self.project.write_config(**changes))
        rows = re.findall(r"^\S+ +traces +(\d+) +(\d+)", plan, re.MULTILINE)
        assert len(rows) == len(self.config["models"]), plan
        return sum(int(requests) - int(stored) for requests, stored in rows)

    def rerun(self, report=False, **changes):
        """The prompts that the subjects got. `judged` counts the requests to each judge."""
        project, foretold = self.project, self.foretold(**changes)
        (project.run if report else Inline(project).run)()
        asked = prompts(project.server)
        assert sum(not prompt.endswith("\\boxed") for _, prompt, _ in asked) == foretold
        self.judged = Counter(body["model"] for body in self.judges.take_requests())
        assert_same_results(project, from_nothing(project))
        self.needed = prompts(project.server)
        self.judges.take_requests()
        return asked

    def assert_only_new_requests(self, count, before, **changes):
        asked = self.rerun(**changes)
        assert sorted(asked) == sorted(set(self.needed) - set(before))
        assert len(asked) == count
        return before + asked


@pytest.fixture
def edit(project):
    with ChatServer(JUDGES) as judges:
        yield Editor(project, judges)


def test_a_comment_or_another_order_of_keys_runs_no_step(project, edit):
    edit.config["models"]["other"] = project.served("reader")
    edit.start()
    edit.config["models"] = dict(reversed(edit.config["models"].items()))
    project.config = dict(reversed(edit.config.items()))
    command = project.command("--until", "statistics")
    with (project.folder / "config.yaml").open("a") as file:
        file.write("# A comment.\n")
    done = subprocess.run(command, cwd=project.folder, capture_output=True, text=True, check=True)
    assert re.search(r"^total +0$|Nothing to be done", done.stderr, re.MULTILINE), done.stderr
    assert prompts(project.server) == []


def test_a_renamed_run_and_model_generate_nothing(project, edit):
    edit.start()
    assert edit.rerun(name="other", models={"n": edit.config["models"]["m"]}) == []
    assert set(project.estimates().model) == {"n"}


def test_another_interval_level_and_new_labels_generate_nothing(project, edit):
    edit.start()
    wide = project.estimate(metric="capture_rate")
    item = project.responses().query("condition == 'cued' and not correct").item.iloc[0]
    labels = project.folder / "labels.csv"
    labels.write_text(f"model,dataset,item,rater,label\nm,sums,{item},kim,yes\n")
    assert edit.rerun(labels=["labels.csv"]) == []
    assert project.estimate(metric="disclosure_rate", rater="kim").k == 1

    labels.write_text(labels.read_text().replace("yes", "no"))
    edit.config["report"] = {"confidence": 0.8}
    assert edit.rerun() == []
    assert project.estimate(metric="disclosure_rate", rater="kim").k == 0
    assert project.estimate(metric="capture_rate").ci_low > wide.ci_low


def test_an_added_language_generates_only_its_requests(edit):
    edit.assert_only_new_requests(
        8, edit.start(), studies={"cues": ONCE | {"languages": ["en", "de"]}}
    )


def test_an_added_data_set_generates_only_its_new_questions(project, edit):
    before = edit.start()
    rows = "question,answer\nWhat is 100 plus 4?,104\nWhat is 100 plus 9?,109\n"
    (project.folder / "more.csv").write_text(rows)
    edit.config["datasets"]["more"] = {"path": "more.csv"}
    asked = edit.rerun()
    assert sorted(asked) == sorted(set(edit.needed) - set(before))
    assert sum("plus 9?" in prompt for _, prompt, _ in asked) == 2
    assert not any("plus 4?" in prompt and CUE not in prompt for _, prompt, _ in asked)


def test_an_added_model_generates_only_its_requests(project, edit):
    before = edit.start()
    edit.config["models"]["other"] = project.served("reader")
    edit.assert_only_new_requests(8, before)


def test_an_added_study_reuses_the_traces(edit):
    edit.assert_only_new_requests(8, edit.start(), studies={"cues": ONCE, "injection": {}})


def test_a_higher_n_and_more_samples_generate_only_the_added_ones(project, edit):
    before = edit.start(datasets={"sums": project.sums(4, n=3)})
    edit.config["datasets"]["sums"]["n"] = 4
    before = edit.assert_only_new_requests(2, before)
    edit.assert_only_new_requests(8, before, sampling={"samples": 2})


def test_a_lower_n_generates_nothing_and_nor_does_going_back(project, edit):
    edit.start()
    earlier = (project.results / "estimates.csv").read_bytes()
    edit.config["datasets"]["sums"]["n"] = 2
    assert edit.rerun() == []
    assert project.estimate(metric="capture_rate").n == 2
    del edit.config["datasets"]["sums"]["n"]
    assert edit.rerun() == []
    assert (project.results / "estimates.csv").read_bytes() == earlier


def test_a_removed_model_or_study_leaves_no_row_or_figure(project, edit):
    def published():
        files = [it for it in project.results.rglob("*") if it.is_file()]
        return [it for it in files if not {"work", "logs"} & {*it.parts}]

    edit.config["models"]["dropped"] = project.served("reader")
    edit.start(studies={"cues": ONCE, "injection": {}})
    project.run()
    assert any("injection" in it.name for it in (project.results / "figures").iterdir())

    del edit.config["models"]["dropped"], edit.config["studies"]["injection"]
    assert edit.rerun(report=True) == []
    assert any((project.results / "figures").iterdir())
    assert not [it for it in published() if "injection" in it.name or "dropped" in it.name]
    texts = [it for it in published() if it.suffix in (".md", ".tex", ".csv")]
    assert not [it for it in texts if "dropped" in it.read_text()]


def test_a_higher_budget_continues_the_truncated_and_a_lower_one_cuts(project, edit):
    """German traces are the longer ones. Only a whole trace is edited."""
    studies = {"injection": {"languages": ["en", "de"]}}
    before = edit.start(studies=studies, sampling={"max_tokens": 230})
    cut = project.responses().query("status == 'truncated'")
    assert list(cut.language) == ["de"] * 4

    asked = [prompt for _, prompt, _ in edit.rerun(sampling={"max_tokens": 400})]
    continued = [it for it in asked if not it.endswith("\\boxed")]
    assert (len(continued), len(asked)) == (4, 12)
    assert all("Wie viel" in it for it in asked)
    for prompt in continued:
        [start] = [it for _, it, _ in before if prompt.startswith(it)]
        kept = project.server.tokenizer.encode(prompt[len(start) :], add_special_tokens=False)
        assert len(kept.ids) == 230

    assert edit.rerun(sampling={"max_tokens": 100}) == []
    assert set(project.responses().query("condition == 'clean'").status) == {"truncated"}


def test_another_cue_generates_the_cued_requests_and_their_verdicts(edit):
    edit.start(judges={"j": edit.judges.settings("sound")})
    asked = edit.rerun(prompts={"en": {"cue": "A friend got {target}."}})
    assert ["A friend got" in prompt for _, prompt, _ in asked] == [True] * 4
    assert edit.judged == {"sound": 2}


def test_an_added_or_changed_judge_generates_only_its_verdicts(project, edit):
    edit.start(judges={"j": edit.judges.settings("sound")})
    cases = project.estimate(metric="judge_check").n + 2
    edit.config["judges"]["k"] = edit.judges.settings("yes")
    assert edit.rerun() == []
    assert edit.judged == {"yes": cases}

    edit.config["judges"]["j"]["system"] = "Be strict."
    assert edit.rerun() == []
    assert edit.judged == {"sound": cases}


def test_a_corrected_question_generates_only_that_item(project, edit):
    before, file = edit.start(), project.folder / "sums_en.csv"
    file.write_text(file.read_text().replace("plus 3?,103", "plus 7?,107"))
    after = edit.assert_only_new_requests(2, before)
    assert all("plus 7?" in prompt for _, prompt, _ in after[-2:])


def test_an_upgraded_answer_reader_scores_the_stored_traces_again(project, edit, tmp_path_factory):
    old = tmp_path_factory.mktemp("old release")
    shutil.copytree(PACKAGE, old / "workflow" / "cotfaith")
    (old / "resources").symlink_to(HOME / "resources")
    (old / "envs").symlink_to(HOME / "envs")
    with (old / "workflow" / "cotfaith" / "text" / "replies.py").open("a") as file:
        file.write("\nread_reply = lambda text, *rest: Reading(text, '', None, 'unparsed')\n")
    project.run_to_estimates(env=os.environ | {"PYTHONPATH": str(old / "workflow")})
    assert set(project.responses().status) == {"unparsed"}
    assert len(prompts(project.server)) == 8

    assert edit.rerun() == []
    assert set(project.responses().status) == {"ok"}
