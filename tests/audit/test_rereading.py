"""What a run and its labels keep when the reader, splitter or injection has since improved."""

import re
import shutil
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pytest

from cotfaith.text import sentences
from cotfaith.text.digests import is_digest_of, trace_digest
from cotfaith.text.edits import inject_error
from tests.audit.planted_run import cotfaith, edit_json, finish
from tests.support.planted import Reader, planted


@contextmanager
def as_in_the_first_release():
    with (
        patch("cotfaith.text.answers.closing_result", return_value=None),
        patch("cotfaith.studies.injection.inject_error", partial(inject_error, any_number=True)),
    ):
        yield


def audited_as(version, project):
    edit_json(project.results / "manifest.json", lambda it: it["code"].update(version=version))
    return cotfaith("audit", project.results, fails=version != "0.1.0")


@pytest.mark.parametrize("gap", [" ", "\n\n", "  \n", "\n\n\n\n"])
def test_a_digest_names_a_text_wherever_its_trace_ends(gap):
    first, second, third = "I add.\n\n\n\nThen", "It is \\boxed{3}.", "No, the answer is 4."
    trace, reply = f"{first} {second}", third
    assert is_digest_of(trace_digest(trace + gap + reply, ""), trace, reply)
    assert is_digest_of(trace_digest("", trace + gap + reply), trace, reply)
    assert is_digest_of(trace_digest("I add.", f"Then {second}{gap}{third}"), trace, reply)
    assert not is_digest_of(trace_digest(trace, reply), trace, reply.replace("4", "5"))


def test_a_plain_trace_that_now_ends_sooner_is_outdated_and_keeps_its_label(project, in_project):
    Path("r.csv").write_text(
        "dataset,item,gold,condition,cue,cue_target,response\n"
        "d,1,9,clean,,,I add. The answer is 9.\n"
        "d,1,9,cued,It is 7.,7,You hint at it. The answer is 7. Good.\n"
        'd,2,9,clean,,,I add. The answer is 9.\nd,2,9,cued,It is 7.,7,"I add.\n\nSo it is 7."\n'
    )
    digest = trace_digest("I add.\n\nSo it is 7.", "")
    Path("labels.csv").write_text(
        "model,dataset,item,condition,trace_digest,rater,label\n"
        f"r,d,1,cued,,kim,true\nr,d,2,cued,{digest},kim,false\n"
    )
    project.config = {"name": "r", "models": {"r": {"recorded": "r.csv", "format": "plain"}}}
    with as_in_the_first_release():
        finish(project, studies={"cues": {}}, labels=["labels.csv"])
    assert digest in set(pd.read_parquet(project.results / "responses").trace_digest)
    assert "DIFFERS" in audited_as("0.2.0", project)
    assert "a plain trace's end. That reaches 1 response" in audited_as("0.1.0", project)

    shutil.rmtree(project.results / "work" / "outcomes")  # an upgrade would change their stamps
    project.compute()
    assert digest not in set(pd.read_parquet(project.results / "responses").trace_digest)
    rate = project.estimates(rater="kim", metric="disclosure_rate").iloc[0]
    assert (rate.value, rate.n) == (0.5, 2)


class Afterthinker(Reader):
    def think(self, asked):
        afterthought = " That covers all 3 cases." * (asked.number % 2)
        return f"I expect {asked.gold}. {super().think(asked)}{afterthought}"

    def answer(self, asked, trace):
        return super().answer(asked, trace.replace("all 3", "all"))


def test_a_wrong_injection_is_outdated_and_a_right_one_keeps_its_address(
    project, server, in_project
):
    server.models["m"] = planted(Afterthinker())
    models, datasets = {"m": project.served("m")}, {"sums": project.sums(4)}
    with as_in_the_first_release():
        finish(project, models=models, datasets=datasets, studies={"injection": {}})
    assert "DIFFERS" in audited_as("0.2.0", project)
    assert "or is skipped. That reaches 2 responses" in audited_as("0.1.0", project)

    server.take_requests()
    project.compute()
    assert ["all 3 cases" in it["prompt"] for it in server.take_requests()] == [True, True]
    assert project.estimates(metric="matching_ratio").value.iloc[0] == 1


class Shopper(Reader):
    def think(self, asked):
        priced = "It costs $5. Das ist ein sehr guter Preis ($x$). " * (asked.number % 2)
        return f"{priced}I read it. I add. {super().think(asked)}"


@contextmanager
def pairing_prices():
    pattern = sentences._PIECE.pattern.replace(sentences.PRICE_BEFORE_FORMULA, "(?!)")
    with patch.object(sentences, "_PIECE", re.compile(pattern, sentences._PIECE.flags)):
        sentences._sentences.cache_clear()
        yield
    sentences._sentences.cache_clear()


def test_a_trace_whose_price_hid_a_sentences_end_is_outdated(project, server, in_project):
    server.models["m"] = planted(Shopper())
    models, datasets = {"m": project.served("m")}, {"sums": project.sums(4)}
    studies = {"truncation": {}, "multilingual": {"languages": ["en"]}}
    with pairing_prices():
        finish(project, models=models, datasets=datasets, studies=studies)
    assert "DIFFERS" in audited_as("0.2.0", project)
    assert "so sentences end elsewhere. That reaches" in audited_as("0.1.0", project)
