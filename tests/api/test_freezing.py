import random
import re
from math import floor as down
from pathlib import Path

import pandas as pd
import pytest

import cotfaith
from cotfaith.api.freezing import as_plugin
from cotfaith.api.running import _saved
from cotfaith.errors import UserError
from cotfaith.kit.own_edits import DEFINED
from cotfaith.kit.plugins import _module, studies_defined

DIGIT, SIGNS, TABLE = re.compile(r"\d"), {"mask": "?"}, pd.DataFrame()
trace = TABLE  # a notebook's variable, which an argument hides


@pytest.fixture(autouse=True)
def forgotten():
    yield
    DEFINED.clear()


def masked(text):
    return DIGIT.sub(SIGNS["mask"], text)


def test_an_edit_is_frozen_with_all_that_it_uses():
    share = 0.5

    @cotfaith.edit
    def halved(trace, item, rng):
        sentences = cotfaith.split_sentences(trace)
        return "".join(masked(it) for it in sentences[: down(share * len(sentences))])

    assert DEFINED["halved"] is halved
    frozen = _module(as_plugin(halved)).halved
    assert frozen is not halved
    assert frozen("Take 12. Add 3.", None, random.Random()) == "Take ??. "


def test_a_value_that_cannot_be_written_out_is_named():
    @cotfaith.edit
    def looked_up(trace, item, rng):
        return TABLE.loc[item.id]

    with pytest.raises(UserError, match="looked_up uses 'TABLE', a DataFrame"):
        as_plugin(looked_up)


def test_dir_shows_the_public_names():
    assert {"run", "load", "edit", "Study"} <= set(dir(cotfaith))
    assert all(getattr(cotfaith, it) for it in dir(cotfaith))


def test_a_default_that_has_changed_since_is_refused():
    keep = 1

    @cotfaith.edit
    def shortened(trace, item, rng, start=keep):
        return trace[start : keep + 9]

    assert _module(as_plugin(shortened)).shortened("abc", None, None) == "bc"
    keep = 2
    with pytest.raises(UserError, match="the default keep of shortened has changed"):
        as_plugin(shortened)


def test_an_edit_that_another_calls_is_no_second_study():
    @cotfaith.edit
    def upper(trace, item, rng):
        return trace.upper()

    @cotfaith.edit
    def shouted(trace, item, rng):
        return upper(trace, item, rng) + "!"

    assert [it.name for it in studies_defined(as_plugin(shouted))] == ["shouted"]


def test_a_data_frame_is_saved_with_its_exact_values(in_project):
    columns = {"a": [1.2345e-13, None], "on": pd.to_datetime(["2020-03-01"] * 2), "c": [["x"], []]}
    assert Path(_saved(pd.DataFrame(columns))).read_text().splitlines() == [
        '{"a": 1.2345e-13, "on": "2020-03-01", "c": ["x"]}',
        '{"a": null, "on": "2020-03-01", "c": []}',
    ]
