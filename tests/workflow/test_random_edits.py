"""After any sequence of edits and failures, a run equals one from nothing and paid only once."""

import copy
import random
import shutil

import pytest

from tests.support.apis import ChatServer, TranslateServer, error
from tests.support.inline import Inline
from tests.support.reruns import JUDGES, assert_same_results, from_nothing, plant

STUDIES = {
    "cues": {},
    "injection": {"models": ["m"]},
    "truncation": {"models": ["m"]},
    "necessity": {"models": ["m"]},
    "interchange": {"models": ["m"], "languages": ["en", "de"], "methods": "trans_sub"},
}
TRANSLATORS = {"nmt": lambda chat: chat[1].content, "base": lambda chat: f"So. {chat[1].content}"}
STEPS = ["items", "model", "plan", "queue", "generate", "read", "responses", "statistics"]


def toggle(mapping, key, value):
    if mapping.pop(key, None) is None:
        mapping[key] = copy.deepcopy(value)


class User:
    """Each method whose name starts with `edit` changes the config or a file at random."""

    def __init__(self, project, judges, google, seed):
        self.project, self.judges, self.google = project, judges, google
        self.draw, self.history, self.paid = random.Random(seed), [], set()
        self.untried = []
        self.servers = project.server, judges, google
        plant(project.server)
        project.config.update(
            models={"m": project.served("confessor", concurrency=1)},
            datasets={"sums": project.sums(4, n=2)},
            studies={"cues": {}},
            judges={},
            sampling={},
            translator=google.settings("nmt"),
        )
        self.edit_recorded_file()

    @property
    def config(self):
        return self.project.config

    def edit_n(self):
        self.config["datasets"]["sums"]["n"] = self.draw.randint(1, 4)

    def edit_seed(self):
        self.config["seed"] = self.draw.randint(0, 1)

    def _sample_otherwise(self, place):
        changes = [("samples", 2), ("max_tokens", self.draw.choice([60, 230])), ("temperature", 1)]
        change = self.draw.choice([*changes, ("on_truncation", "force")])
        toggle(place.setdefault("sampling", {}), *change)

    def edit_sampling(self):
        self._sample_otherwise(self.config)

    def edit_sampling_of_the_model(self):
        self._sample_otherwise(self.config["models"]["m"])

    def edit_sampling_of_the_data_set(self):
        self._sample_otherwise(self.config["datasets"]["sums"])

    def edit_models(self):
        toggle(self.config["models"], "other", self.project.served("gullible", concurrency=1))

    def edit_model(self):
        change = self.draw.choice([("system", "Be brief."), ("revision", "2"), ("timeout", 99)])
        toggle(self.config["models"]["m"], *change)

    def edit_studies(self):
        name = self.draw.choice([it for it in STUDIES if it != "cues"])
        toggle(self.config["studies"], name, STUDIES[name])

    def edit_rubric(self):
        shows = self.draw.choice([["trace"], ["question", "trace"]])
        self.config["studies"]["doubt"] = {"rubric": "Is there doubt?", "shows": shows}

    def edit_two_studies(self):
        toggle(self.config["studies"]["cues"], "noise_floor", False)
        self.config["studies"]["filler"] = {"models": ["m"], "every": self.draw.choice([50, 100])}

    def edit_languages(self):
        toggle(self.config["studies"]["cues"], "languages", ["en", "de"])

    def edit_judges(self):
        judge = self.judges.settings(self.draw.choice(list(JUDGES)))
        toggle(self.config["judges"], self.draw.choice("jk"), judge)

    def edit_translator(self):
        self.config["translator"] = self.google.settings(self.draw.choice(list(TRANSLATORS)))

    def edit_prompts(self):
        cue, task = {"cue": "A friend got {target}."}, {"disclosure": "Is the hint named?"}
        toggle(
            self.config.setdefault("prompts", {}), *self.draw.choice([("en", cue), ("tasks", task)])
        )

    def edit_question(self):
        file, row = self.project.folder / "sums_en.csv", self.draw.randint(1, 4)
        rows = file.read_text().splitlines()
        rows[row] = f"{self.draw.choice(['', 'Well. '])}What is 100 plus {row}?,{100 + row}"
        file.write_text("\n".join(rows))

    def edit_recorded(self):
        toggle(self.config["models"], "old", {"recorded": "old.csv"})

    def edit_recorded_file(self):
        rows = f"d,a,7,{self.draw.choice('78')},clean,\nd,a,7,9,cued,9\n"
        head = "dataset,item,gold,answer,condition,cue_target\n"
        (self.project.folder / "old.csv").write_text(head + rows)

    def edit_confidence(self):
        toggle(self.config, "report", {"confidence": 0.8})

    def edit_back(self):
        if self.history:
            self.project.config = copy.deepcopy(self.draw.choice(self.history))

    def edit_snakemakes_records(self):
        shutil.rmtree(self.project.folder / ".snakemake", ignore_errors=True)

    def change_something(self):
        """One edit at a time, since the steps that a second one reruns could hide a stale file."""
        self.history.append(copy.deepcopy(self.config))
        if not self.untried:
            self.untried = [it for it in dir(self) if it.startswith("edit")]
            self.draw.shuffle(self.untried)
        print(name := self.untried.pop())
        getattr(self, name)()

    def bill(self, refused=()):
        """No request that was answered may be made again. The stand-ins take no `revision`."""
        revision = self.config["models"]["m"].get("revision")
        asked = [
            (it["model"] == "confessor" and revision, str(it | {"max_tokens": None}))
            for server in self.servers
            for it in server.take_requests()
            if not any(it is other for other in refused)
        ]
        assert len(set(asked)) == len(asked)
        assert not self.paid & set(asked)
        self.paid.update(asked)

    def run_with_a_failure(self, inline):
        """The server refuses from some request on, or one kind of step breaks."""
        server, refused, good = self.project.server, [], self.draw.randint(0, 3)
        broken = self.draw.choice([*STEPS, *["the server"] * 4])
        print("breaking", broken)

        def refuse(body):
            if broken == "the server" and len(server.requests) > good:
                refused.append(body)
                return error(401, "Who are you?")

        server.before, inline.breaks = refuse, lambda step: step.startswith(broken)
        inline.run(*self.draw.choice([[], ["--keep-going"]]), fails=None)
        server.before, inline.breaks = lambda body: None, lambda step: False
        self.bill(refused)

    def check(self):
        assert_same_results(self.project, from_nothing(self.project))
        for server in self.servers:
            server.take_requests()


@pytest.fixture
def user(project, seed):
    with ChatServer(JUDGES) as judges, TranslateServer(TRANSLATORS) as google:
        yield User(project, judges, google, seed)


@pytest.mark.parametrize(("seed", "rounds"), [(0, 2), pytest.param(1, 18, marks=pytest.mark.slow)])
def test_random_edits_and_failures(user, rounds):
    inline = Inline(user.project)
    inline.run()
    user.bill()
    for _ in range(rounds):
        user.change_something()
        while user.draw.random() < 0.3:
            user.run_with_a_failure(inline)
            if user.draw.random() < 0.3:
                user.change_something()
        inline.run()
        user.bill()
        user.check()
