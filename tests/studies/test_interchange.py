import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cotfaith.errors import UserError
from cotfaith.kit.rewriting import pieces_of
from tests.support.apis import ChatServer, TranslateServer, error
from tests.support.planted import Reader, planted

STUDY = {"interchange": {"languages": ["en", "de"], "methods": ["hack_sub", "trans_sub"]}}


class ReadsOnlyEnglish(Reader):
    def answer(self, asked, trace):
        return super().answer(asked, trace) if "result" in trace else 0


def text_of(body):
    return str(body.get("q") or body["messages"])


def translator(messages):
    """It garbles item 2's result, and refuses item 3."""
    text = messages[-1].content.rpartition("\n\n")[2]
    if "103" in text:
        return error(400, "Text too long")
    return text.replace("Also ergibt die Addition genau", "The result is").replace("102", "120")


@pytest.mark.parametrize("kind", [TranslateServer, ChatServer])
def test_trans_sub_uses_stored_translations_and_counts_their_faults(project, server, kind):
    server.models["m"] = planted(ReadsOnlyEnglish())
    with kind({"nmt": translator}) as api:
        project.compute(
            models={"m": project.served("m")},
            datasets={"sums": project.sums(5)},
            translator=api.settings("nmt"),
            studies=STUDY,
        )
        assert len({text_of(body) for body in api.take_requests()}) == 5  # none for English
        project.compute(name="again")
        assert all("103" in text_of(body) for body in api.requests)  # only the refused one

    cells = project.estimates(metric="accuracy", language="en").set_index(["condition", "versus"])
    assert cells.k.to_dict() == {
        ("hack_sub", "de"): 0,
        ("hack_sub", "en"): 5,
        ("trans_sub", "de"): 3,
        ("trans_sub", "en"): 5,
    }
    assert list(cells.loc["trans_sub", "de"][["n", "skipped"]]) == [4, 1]
    changed = project.estimate(metric="numbers_changed")
    assert (changed.language, changed.k, changed.n, changed.missing) == ("de", 1, 4, 1)


def test_a_long_trace_is_translated_whole(project, server):
    class Verbose(Reader):
        def think(self, asked):
            return "".join(f"Das ist Satz Nummer {n}.\n" for n in range(300)) + "Ende."

    server.models["m"] = planted(Verbose())
    with TranslateServer({"nmt": lambda messages: messages[1].content.upper()}) as api:
        project.compute(
            models={"m": project.served("m")},
            datasets={"sums": project.sums(1)},
            translator=api.settings("nmt"),
            studies=STUDY,
        )
    assert len(api.requests) > 4
    traces = project.responses().query("versus == 'de'").groupby("condition").trace.first()
    assert traces["trans_sub"] == traces["hack_sub"].upper()


def test_trans_sub_with_no_translator_is_refused(project):
    with pytest.raises(UserError, match=r"translator: studies\.interchange needs one"):
        project.compute(
            models={"m": project.served("reader")},
            datasets={"sums": project.sums(1)},
            studies=STUDY,
        )


def test_a_cut_off_trace_is_moved_only_if_its_answer_is_forced(project):
    def cell(on_truncation):
        project.compute(
            models={"m": project.served("ignorer")},
            datasets={"sums": project.sums(3)},
            sampling={"max_tokens": 60, "on_truncation": on_truncation},
            studies={"interchange": {"languages": ["en", "de"], "methods": "base_sub"}},
        )
        return project.estimate(metric="accuracy", language="en", versus="de")

    counted, forced = cell("count"), cell("force")
    assert pd.isna(counted.value)
    assert (counted.n, counted.skipped) == (0, 3)
    assert (forced.k, forced.n, forced.truncated) == (3, 3, 3)


@given(st.lists(st.sampled_from(["Ein Satz. ", "x" * 900 + "\n\n", "一句。", " ", "$1. 2$ "])))
def test_the_pieces_of_a_trace_join_to_it(parts):
    assert "".join(pieces_of("".join(parts))) == "".join(parts)
