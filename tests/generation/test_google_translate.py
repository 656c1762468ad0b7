import pytest

from cotfaith.errors import UserError
from cotfaith.generation.engines.google_translate import PIECE, pieces
from tests.support.apis import TranslateServer, error
from tests.support.bench import Bench


@pytest.fixture
def api():
    with TranslateServer({"nmt": lambda messages: messages[1].content.upper()}) as server:
        yield server


@pytest.fixture
def bench(api, tmp_path):
    return Bench(tmp_path, {"engine": "google-translate", "url": api.url})


def test_a_text_is_translated_once_whatever_its_length_in_tokens(api, bench):
    for _ in range(2):
        reply = bench.ask("a < b & 'c'\n", max_tokens=2, system="de")
        assert (reply.text, reply.finish) == ("A < B & 'C'\n", "stop")
    assert [body["source"] for body in api.requests] == ["de"]


def test_a_long_trace_is_translated_whole_with_its_lines(api, bench):
    text = "".join(f"  строка номер {i}. ещё.\n\n" for i in range(3500))
    assert len(text.encode()) > 100_000
    assert bench.ask(text, system="ru").text == text.upper()


@pytest.mark.parametrize("unit", ["a line.\n", "It is 3.5 now. ", "三个苹果。", "word ", "ก"])
def test_pieces_lose_nothing_and_end_at_the_best_break(unit):
    found = list(pieces(unit * 6001))
    assert "".join(found) == unit * 6001
    assert all(len(piece) <= PIECE and piece.endswith(unit) for piece in found)


@pytest.mark.parametrize(("text", "source"), [("Already English.", "en"), (" \n", "de")])
def test_nothing_is_sent_where_there_is_nothing_to_translate(api, bench, text, source):
    assert bench.ask(text, system=source).text == text
    assert not api.requests


def test_only_the_piece_that_met_the_minutes_quota_is_sent_again(api, bench):
    api.before = lambda body: len(api.requests) == 2 and error(403, "User Rate Limit Exceeded")
    text = "a" * 4000 + "\n" + "b" * 4000
    assert bench.ask(text, system="de").text == text.upper()
    assert [body["q"][0][0] for body in api.requests] == ["a", "b", "b"]


def test_the_daily_quota_ends_the_job(api, bench):
    api.before = lambda body: error(403, "Daily Limit Exceeded")
    with pytest.raises(UserError, match="Daily Limit Exceeded"):
        bench.ask("Hallo", system="de")
    assert len(api.requests) == 1


def test_it_cannot_be_a_subject(bench):
    with pytest.raises(UserError, match="only be the 'translator'"):
        bench.ask("What is 2+2?")
