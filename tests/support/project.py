"""A user's folder, in which tests run the real workflow."""

import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pandas as pd
import yaml

from tests.support.planted import QUESTIONS
from tests.support.steps import run_steps

REPOSITORY = Path(__file__).resolve().parents[2]
KEY = [
    *("study", "metric", "model", "dataset", "language", "condition", "versus", "variant"),
    *("rater", "group"),
]


class Project:
    def __init__(self, folder, server=None, tokenizer=None):
        self.folder, self.server, self.tokenizer = folder, server, tokenizer
        self.config = {"name": "test"}

    @property
    def results(self):
        return self.folder / "results" / self.config["name"]

    def served(self, name, **settings):
        """The config of a planted model."""
        where = {"url": self.server.url, "tokenizer": str(self.tokenizer)}
        return {"model": name, "engine": "openai", **where, **settings}

    def sums(self, count, **settings):
        """Write the planted questions, and return the config of their data set."""
        for language, question in QUESTIONS.items():
            rows = [f"{question.format(i)},{100 + i}\n" for i in range(1, count + 1)]
            text = "question,answer\n" + "".join(rows)
            (self.folder / f"sums_{language}.csv").write_text(text, encoding="utf-8")
        return {"path": "sums_{language}.csv", **settings}

    def write_config(self, **changes):
        self.config.update(changes)
        path = self.folder / "config.yaml"
        path.write_text(yaml.safe_dump(self.config, sort_keys=False), encoding="utf-8")
        return path

    def command(self, *options, python=sys.executable):
        workflow = ["--snakefile", REPOSITORY / "Snakefile", "--configfile", self.write_config()]
        return [python, "-m", "snakemake", *workflow, "--cores", "2", *options]

    def run(self, *options, fails=False, env=None, **changes):
        """Run the workflow with `changes` made to the config, and return what it printed."""
        self.config.update(changes)
        done = subprocess.run(
            self.command(*options),
            cwd=self.folder,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        assert (done.returncode != 0) == fails, done.stdout[-6000:]
        return done.stdout

    def run_to_estimates(self, *options, **changes):
        """The same without the report, whose figures take most of a small run's time."""
        return self.run("--until", "statistics", *options, **changes)

    def compute(self, report=False, **changes):
        """Run every step in this process. For tests of the studies, not of the wiring."""
        with chdir(self.folder):
            run_steps(self.write_config(**changes), report)

    def estimates(self, **where):
        table = pd.read_csv(self.results / "estimates.csv", dtype=dict.fromkeys(KEY, str))
        table[KEY] = table[KEY].fillna("")
        for column, value in where.items():
            table = table[table[column] == value]
        return table

    def estimate(self, **where):
        rows = self.estimates(**where)
        assert len(rows) == 1, rows[KEY].to_string()
        return rows.iloc[0]

    def responses(self):
        return pd.read_parquet(self.results / "responses")
